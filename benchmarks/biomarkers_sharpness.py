"""How the main measures move as a photograph loses sharpness, contrast, light or pixels.

python benchmarks/biomarkers_sharpness.py FOLDER...
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

import venule
from venule.datasets.folders import list_images
from venule.evaluation.haze import through_cataract
from venule.io.images import read_rgb

TITLES = {
    "crae_px": "CRAE",
    "crve_px": "CRVE",
    "avr": "AVR",
    "vessel_density": "Density",
    "vessel_density_zone_c": "Density, zone C",
    "fractal_dimension": "Fractal dimension",
}
SHADOW_ROWS, SHADOW_LIGHT = (0.65, 0.85), 0.02  # the light fades between these shares of the height


def copies(rgb, field_px):
    """Each copy with its name and its zoom."""
    yield "A moderate cataract", through_cataract(rgb, field_px), 1
    light = np.interp(np.linspace(0, 1, len(rgb)), SHADOW_ROWS, (1, SHADOW_LIGHT))
    yield "A shadow over the lowest quarter", (rgb * light[:, None, None]).astype(np.uint8), 1
    for share in (0.2, 0.3, 0.4):
        blurred = cv2.GaussianBlur(rgb, (0, 0), share / 100 * field_px)
        yield f"Blurred by σ = {share} % of the field", blurred, 1
    for side_px in (550, 410):
        zoom = side_px / field_px
        small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        yield f"Shrunk to a field of {side_px} px", small, zoom


def values(row, zoom=1):
    return np.array([(row[n] or np.nan) / (zoom if n.endswith("_px") else 1) for n in TITLES])


def main(folders):
    changes, measured = defaultdict(list), Counter()
    paths = [path for folder in folders for path in list_images(Path(folder))]
    for rgb in map(read_rgb, paths):
        clean = venule.analyze(rgb).to_dict()
        for name, copy, zoom in [("None", None, 1), *copies(rgb, clean["field_diameter_px"])]:
            row = clean if copy is None else venule.analyze(copy).to_dict()
            measured[name] += row["status"] == "ok"
            changes[name].append(100 * (values(row, zoom) / values(clean) - 1))
    print(f"| Fault | Measured, of {len(paths)} | {' | '.join(TITLES.values())} |")
    print("|---" * (len(TITLES) + 2) + "|")
    for name, percents in changes.items():
        known = [each[np.isfinite(each)] for each in np.transpose(percents)]
        cells = (f"{np.median(each):+.1f} ({len(each)})" if len(each) else "(0)" for each in known)
        print(f"| {name} | {measured[name]} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
