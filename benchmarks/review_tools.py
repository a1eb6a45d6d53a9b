"""Whether the editor's tools keep widths, on every trunk of CRAE and CRVE in some photographs.

    python benchmarks/review_tools.py FOLDER

Each trunk is swapped with its branches and measured again. Then its stretch is dropped, and added
again from clicks that are a disc diameter apart and miss its middle by about a pixel.
"""

import sys
from pathlib import Path

import numpy as np

import venule
from venule.errors import UsageError
from venule.geometry import Point
from venule.io.images import read_rgb
from venule.labels import ARTERY, BACKGROUND, CROSSING
from venule.review.edits import course_through
from venule.review.following import add_vessel
from venule.review.selecting import relabel, select


def segments_of(trees, code: int):
    return (trees.artery if code == ARTERY else trees.vein).segments


def width_along(trees, code: int, points: np.ndarray, reach_px: float) -> float:
    """The mean traced width at these complex points; NaN if that kind is not measured there."""
    segments = segments_of(trees, code)
    places = np.concatenate([each.points[each.clear] for each in segments])
    widths_px = np.concatenate([each.widths_px[each.clear] for each in segments])
    away_px = abs(points[:, None] - places)
    near = away_px.min(axis=1) < reach_px
    return widths_px[away_px.argmin(axis=1)[near]].mean() if near.mean() > 1 / 3 else np.nan


def changes(path: Path, random: np.random.Generator):
    """For each trunk, its width after a swap and after being added again, over that before."""
    eye, rgb = venule.analyze(path), read_rgb(path)

    def corrected(labels):
        return venule.with_corrections(eye, venule.Corrections(labels))

    for trunk in eye.measurements.trunks if eye.measurements else ():
        trees, middle = eye.measurements.trees, trunk.points[len(trunk.points) // 2]
        click, reach_px = Point(middle.real, middle.imag), trunk.width_px / 2

        if not (branches := select(eye.labels, trees, click, 2 * trunk.width_px)):
            continue
        code, other = branches.code, CROSSING ^ branches.code
        before_px = width_along(trees, code, trunk.points, reach_px)
        swapped = corrected(relabel(eye.labels, branches, other)).measurements.trees

        stretch = select(eye.labels, trees, click, 2 * trunk.width_px, "stretch")
        dropped = corrected(relabel(eye.labels, stretch, BACKGROUND))
        segment = min(
            segments_of(trees, code),
            key=lambda each: abs(each.points - middle).min(),
        )
        count = 2 + int(segment.length_px / (2 * eye.landmarks.disc.radius))
        clicks = segment.xy[np.linspace(2, len(segment.xy) - 3, count, dtype=int)]
        try:
            course = course_through(dropped, clicks + random.normal(0, 1, clicks.shape), rgb)
            added = corrected(add_vessel(dropped.labels, course, code)).measurements.trees
            added_px = width_along(added, code, trunk.points, reach_px)
        except UsageError:
            added_px = np.nan
        yield width_along(swapped, other, trunk.points, reach_px) / before_px, added_px / before_px


def main(folder: str) -> None:
    random = np.random.default_rng(0)
    paths = sorted(Path(folder).iterdir())
    ratios = np.array([each for path in paths for each in changes(path, random)])
    print(f"{len(ratios)} trunks of {len(paths)} photographs")
    for name, each in zip(("swapped", "added again"), ratios.T, strict=True):
        percent = 100 * (each[~np.isnan(each)] - 1)
        middle, worst_tenth = np.percentile(abs(percent), (50, 90))
        print(
            f"{name}: {len(percent)} measured in the same place; width {np.median(percent):+.1f} % "
            f"in the median; half within {middle:.1f} %, nine in ten within {worst_tenth:.1f} %, "
            f"the worst {abs(percent).max():.0f} %"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
