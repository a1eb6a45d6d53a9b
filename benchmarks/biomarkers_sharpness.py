"""How calibres move as a photograph loses sharpness or pixels, while the gate may still keep it.

python benchmarks/biomarkers_sharpness.py FOLDER...
"""

import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import venule
from venule.datasets.folders import list_images
from venule.io.images import read_rgb

NAMES = ("crae_dd", "crve_dd", "avr")


def copies(rgb, field_px):
    for share in (0.1, 0.2, 0.3, 0.4, 0.6):
        yield (
            f"Blurred by σ = {share} % of the field",
            cv2.GaussianBlur(rgb, (0, 0), share / 100 * field_px),
        )
    for side_px in (800, 550, 410):
        zoom = side_px / field_px
        small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        yield f"Shrunk to a field of {side_px} px", small


def main(folders):
    changes, kept = defaultdict(list), defaultdict(int)
    paths = [path for folder in folders for path in list_images(Path(folder))]
    for rgb in map(read_rgb, paths):
        clean = venule.analyze(rgb, measure_rejected=True).to_dict()
        for name, copy in copies(rgb, clean["field_diameter_px"]):
            row = venule.analyze(copy, measure_rejected=True).to_dict()
            kept[name] += row["status"] == "ok"
            changes[name].append([(row[key] or np.nan) / (clean[key] or np.nan) for key in NAMES])
    print(
        "| Median change | CRAE | CRVE | AVR | Kept by the gate | AVR given |\n" + "|---" * 6 + "|"
    )
    for name, ratios in changes.items():
        known = [each[np.isfinite(each)] for each in 100 * (np.transpose(ratios) - 1)]
        cells = " | ".join(f"{np.median(each):+.1f} %" if len(each) else "" for each in known)
        given = np.isfinite(ratios)[:, -1].sum()
        print(f"| {name} | {cells} | {kept[name]} of {len(paths)} | {given} |")


if __name__ == "__main__":
    main(sys.argv[1:])
