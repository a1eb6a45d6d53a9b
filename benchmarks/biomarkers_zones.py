"""What the field's edge costs CRAE, CRVE and AVR: whole zones of manual labels, cut down.

python benchmarks/biomarkers_zones.py DATA

It takes every second training label of GAVE and HRF, with the bundled model's landmarks.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from venule.anatomy.landmarks import find_landmarks
from venule.biomarkers.equivalents import VESSELS, widest_trunks
from venule.biomarkers.formulas import knudtson
from venule.biomarkers.measuring import make_eye, measure_eye
from venule.biomarkers.regions import ZONE_B
from venule.datasets.folders import list_images, match_masks
from venule.field import crop_to_field
from venule.io.images import read_rgb
from venule.models import load_model

# The side that is cut off, as degrees from nasal, and the edge's distance in disc radii.
CUTS = {
    "nasal": (0, (2.2, 1.8, 1.5, 1.2, 0.8, 0.4)),
    "oblique": (45, (2.2, 1.8, 1.2)),
    "top or bottom": (90, (2.4, 2.1, 1.5)),
}
NAMES = ("crae_px", "crve_px", "avr")
CROP = 4  # disc radii about the disc


def whole_zones(data):
    """The labels around the disc, with the disc and the fovea in that crop."""
    model = load_model("landmarks")
    for name in ("gave", "hrf"):
        photos = list_images(data / "av" / name / "train/images")[::2]
        for photo, label in zip(
            photos, match_masks(photos, data / "av" / name / "train/labels"), strict=True
        ):
            retina = crop_to_field(read_rgb(photo))
            found = find_landmarks(retina, model)
            if found.disc and found.fovea:
                x, y, radius = found.disc
                ring = complex(x, y) + 3 * radius * np.exp(1j * np.arange(0, 6.3, 0.1))
                if retina.field.contains(ring.real, ring.imag).all():
                    left, top = (max(0, int(centre - CROP * radius)) for centre in (x, y))
                    rgb = read_rgb(label)[
                        top : int(y + CROP * radius), left : int(x + CROP * radius)
                    ]
                    yield rgb, (x - left, y - top, radius), np.subtract(found.fovea, (left, top))


def measured(rgb, disc, fovea, field=None):
    """The three values whatever their bias, whether each is given, and the share in view."""
    eye = make_eye(rgb, disc, field, fovea)
    trunks = {kind: widest_trunks(eye, kind, ZONE_B) for kind in ("artery", "vein")}
    values = measure_eye(eye)
    widths = {kind: [trunk.width_px for trunk in each] or [np.nan] for kind, each in trunks.items()}
    count = min(map(len, widths.values()))
    crae, crve, matched_crae, matched_crve = (
        knudtson(each[:most], kind) for most in (VESSELS, count) for kind, each in widths.items()
    )
    given = [values[name] is not None for name in NAMES]
    return np.array([crae, crve, matched_crae / matched_crve]), given, values["zone_b_in_view"]


def main(data):
    rows = defaultdict(list)
    for index, (rgb, disc, fovea) in enumerate(whole_zones(data)):
        whole = measured(rgb, disc, fovea)[0]
        y, x = np.indices(rgb.shape[:2])
        nasal = complex(*(disc[:2] - fovea))
        for side, (degrees, distances) in CUTS.items():
            way = np.exp(1j * (np.angle(nasal) + np.radians(degrees) * (-1) ** index))
            beyond = ((x - disc[0]) * way.real + (y - disc[1]) * way.imag) / disc[2]
            for distance in distances:
                values, given, share = measured(rgb, disc, fovea, beyond < distance)
                rows[side, distance].append([share, *(values / whole - 1), *given])
    print(f"{index + 1} eyes\n")
    print("| Side cut | Zone B in view | CRAE | CRVE | AVR | CRAE and CRVE given | AVR given |")
    print("|---" * 7 + "|")
    for (side, _), each in rows.items():
        share, *biases, crae, crve, avr = 100 * np.nanmean(each, axis=0)
        cells = " | ".join(f"{bias:+.1f} %" for bias in biases)
        print(f"| {side} | {share:.0f} % | {cells} | {(crae + crve) / 2:.0f} % | {avr:.0f} % |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
