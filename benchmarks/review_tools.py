"""Whether the editor's tools keep widths, on the trunks and the thinnest vessels of photographs.

    python benchmarks/review_tools.py FOLDER

Each trunk of CRAE and CRVE is swapped with its branches and measured again. Then its stretch is
dropped, and added again from clicks that are a disc diameter apart and miss its middle by about a
pixel. So are the six thinnest vessels of each kind that are longer than the disc's radius.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import venule
from venule.errors import UsageError
from venule.geometry import Point
from venule.io.images import read_rgb
from venule.labels import ARTERY, BACKGROUND, CROSSING, VEIN
from venule.review.edits import course_through
from venule.review.following import add_vessel
from venule.review.selecting import relabel, select

THIN_VESSELS = 6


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


def corrected(eye, labels):
    return venule.with_corrections(eye, venule.Corrections(labels))


def added_again(eye, rgb, stretch, middle: complex, random: np.random.Generator):
    """The trees after a selected stretch is dropped and clicked in; None if that is refused."""
    dropped = corrected(eye, relabel(eye.labels, stretch, BACKGROUND))
    segment = min(
        segments_of(eye.measurements.trees, stretch.code),
        key=lambda each: abs(each.points - middle).min(),
    )
    count = 2 + int(segment.length_px / (2 * eye.landmarks.disc.radius))
    clicks = segment.xy[np.linspace(2, len(segment.xy) - 3, count, dtype=int)]
    try:
        course = course_through(dropped, clicks + random.normal(0, 1, clicks.shape), rgb)
    except UsageError:
        return None
    return corrected(eye, add_vessel(dropped.labels, course, stretch.code)).measurements.trees


def vessels(eye):
    """The group, the points and the width of each vessel that is edited."""
    for trunk in eye.measurements.trunks:
        yield "trunks", trunk.points, trunk.width_px
    for code in (ARTERY, VEIN):
        segments = segments_of(eye.measurements.trees, code)
        long = [each for each in segments if each.length_px > eye.landmarks.disc.radius]
        for segment in sorted(long, key=lambda each: np.median(each.widths_px))[:THIN_VESSELS]:
            yield "thin", segment.points, np.median(segment.widths_px)


def changes(path: Path, random: np.random.Generator):
    """For each edit, its name and the vessel's width after it, over that before."""
    eye, rgb = venule.analyze(path), read_rgb(path)
    if not eye.measurements or not eye.landmarks.disc:
        return
    trees = eye.measurements.trees
    for group, points, width_px in vessels(eye):
        middle, reach_px = points[len(points) // 2], width_px / 2
        click = Point(middle.real, middle.imag)
        if not (stretch := select(eye.labels, trees, click, 2 * width_px, "stretch")):
            continue
        code, other = stretch.code, CROSSING ^ stretch.code
        before_px = width_along(trees, code, points, reach_px)
        if group == "trunks":
            branches = select(eye.labels, trees, click, 2 * width_px)
            swapped = corrected(eye, relabel(eye.labels, branches, other)).measurements.trees
            yield "trunks swapped", width_along(swapped, other, points, reach_px) / before_px
        added = added_again(eye, rgb, stretch, middle, random)
        added_px = width_along(added, code, points, reach_px) if added else np.nan
        yield f"{group} added again", added_px / before_px


def main(folder: str) -> None:
    random, ratios = np.random.default_rng(0), defaultdict(list)
    for path in sorted(Path(folder).iterdir()):
        for name, ratio in changes(path, random):
            ratios[name].append(ratio)
    for name, each in ratios.items():
        percent = 100 * (np.array(each)[np.isfinite(each)] - 1)
        middle, worst_tenth = np.percentile(abs(percent), (50, 90))
        print(
            f"{name}: {len(percent)} of {len(each)} measured in the same place; "
            f"width {np.median(percent):+.1f} % in the median; half within {middle:.1f} %, "
            f"nine in ten within {worst_tenth:.1f} %, the worst {abs(percent).max():.0f} %"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
