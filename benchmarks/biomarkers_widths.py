"""How wide each data set, and venule, draws a vessel, against the photograph's own profile.

python benchmarks/biomarkers_widths.py DATA
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import venule
from venule.datasets.folders import list_images, match_masks
from venule.io.images import read_rgb
from venule.tracing.trees import KINDS

FOLDERS = ("drive/train", "hrf/train", "gave/train", "les/test")
PHOTOGRAPHS = 6  # of each, evenly spread
WIDEST = 4  # trunks of each kind
OUTWARDS = np.linspace(0, 1, 41)


def half_maximum_width(green, trunk, radius_px):
    """Between the points at which the trunk's median profile is half way up to its surround."""
    offsets = OUTWARDS * (0.6 * trunk.width_px + 0.08 * radius_px)
    width_px = 0
    for xy in np.float32(trunk.across(offsets)):
        profile = np.median(cv2.remap(green, xy, None, cv2.INTER_CUBIC), axis=0)
        darkest = profile[:25].argmin()  # off centre where there is a reflex
        rising = np.maximum.accumulate(profile[darkest:])
        width_px += np.interp((rising[0] + rising[-1]) / 2, rising, offsets[darkest:])
    return width_px


def main(data):
    print("| Width over half-maximum width, arteries / veins | Manual labels | venule |")
    print("|---|---|---|")
    for name in FOLDERS:
        photos = list_images(data / "av" / name / "images")
        photos = photos[:: len(photos) // PHOTOGRAPHS][:PHOTOGRAPHS]
        ratios = [{kind: [] for kind in KINDS} for _ in range(2)]
        for photo, label in zip(
            photos, match_masks(photos, data / "av" / name / "labels"), strict=True
        ):
            eye = venule.analyze(photo)
            if not (disc := eye.landmarks.disc):
                continue
            green = read_rgb(photo)[..., 1].astype(np.float32)
            for found, by_kind in zip(
                (venule.measure(label, disc), eye.measurements), ratios, strict=True
            ):
                for kind, each in by_kind.items():
                    trunks = [trunk for trunk in found.trunks if trunk.kind == kind][:WIDEST]
                    each += [
                        trunk.width_px / half_maximum_width(green, trunk, disc.radius)
                        for trunk in trunks
                        if len(trunk.points) > 10
                    ]
        cells = (
            " / ".join(f"{np.median(by_kind[kind]):.2f}" for kind in KINDS) for by_kind in ratios
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
