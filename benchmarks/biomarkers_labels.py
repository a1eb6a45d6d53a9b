"""Biomarkers from manual labels: under mirroring, turning and scaling, and on RET-TORT.

python benchmarks/biomarkers_labels.py DATA
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from biomarkers_photographs import manual_labels, turned, values
from scipy.interpolate import CubicSpline
from scipy.stats import spearmanr

from venule import measure
from venule.tracing.centrelines import distances_along
from venule.tracing.phantoms import alone

NAMES = ("crae_px", "crve_px", "avr", "artery_tortuosity", "vein_tortuosity", "fractal_dimension")
TORTUOSITIES = ("tortuosity", "local_tortuosity", "squared_curvature", "tortuosity_density")
# RET-TORT marks no disc. The first is assumed from its vessels' length; the others test that.
DISC_RADII_PX = (80, 50, 120)


def moved(rgb, disc):
    """Copies of a label image, each with its disc and zoom."""
    x, y, radius = disc
    yield "mirrored", rgb[:, ::-1], (rgb.shape[1] - 1 - x, y, radius), 1
    image, matrix = turned(rgb, 30, cv2.INTER_NEAREST)
    yield "turned 30°", image, (*matrix @ (x, y, 1), radius), 1
    for zoom in (0.7, 2):
        image = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST_EXACT)
        yield (
            f"scaled by {zoom}",
            image,
            ((x + 0.5) * zoom - 0.5, (y + 0.5) * zoom - 0.5, radius * zoom),
            zoom,
        )


def invariance(data):
    changes = {}
    for rgb, disc, _ in manual_labels(data / "av/les/test"):
        before = values(measure(rgb, disc), NAMES)
        for how, image, circle, zoom in moved(rgb, disc):
            after = values(measure(image, circle), NAMES, zoom)
            changes.setdefault(how, []).append(100 * abs(np.divide(after, before) - 1))
    print(
        f"| Change in %, mean / worst | {' | '.join(changes)} |\n"
        + "|---" * (len(changes) + 1)
        + "|"
    )
    for index, name in enumerate(NAMES):
        columns = (np.array(each)[:, index] for each in changes.values())
        cells = (f"{np.nanmean(each):.2f} / {np.nanmax(each):.2f}" for each in columns)
        print(f"| `{name}` | {' | '.join(cells)} |")


def clinical_order(data):
    """Each centreline is splined through its marked points, drawn as a mask, and measured."""
    vessels = [
        json.loads(line) for line in (data / "tortuosity/ret-tort.jsonl").read_text().splitlines()
    ]
    found = {radius: [] for radius in DISC_RADII_PX}
    for vessel in vessels:
        points = np.array(vessel["x"]) + 1j * np.array(vessel["y"])
        points = points[np.append(True, np.diff(points) != 0)]
        along = distances_along(points)
        curve = CubicSpline(along, points)(np.linspace(0, along[-1], int(along[-1] / 4)))
        rgb, _ = alone(curve, width=7)
        for radius in DISC_RADII_PX:
            measured = measure(rgb, (-10 * radius, 0, radius))
            found[radius].append([measured[f"artery_{name}"] for name in TORTUOSITIES])
    kinds, ranks = (np.array([vessel[key] for vessel in vessels]) for key in ("kind", "rank"))
    radii = " | ".join(f"Disc radius {radius} px" for radius in DISC_RADII_PX)
    print(f"\n| Spearman, arteries / veins | {radii} |\n" + "|---" * (len(DISC_RADII_PX) + 1) + "|")
    for index, name in enumerate(TORTUOSITIES):
        cells = (
            " / ".join(
                f"{spearmanr(np.array(rows)[kinds == kind, index], ranks[kinds == kind])[0]:.3f}"
                for kind in ("artery", "vein")
            )
            for rows in found.values()
        )
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    invariance(Path(sys.argv[1]))
    clinical_order(Path(sys.argv[1]))
