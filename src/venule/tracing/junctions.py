"""Where vessels meet: a bifurcation within one tree, a crossing between the two."""

from cmath import phase
from dataclasses import dataclass
from math import degrees
from typing import NamedTuple

import numpy as np

from venule.tracing.trees import Segment, Tree

# Lengths are in disc radii. All were chosen on drawn forks and the masks of training photographs.
ARM = 0.75  # the stretch of each arm that gives its direction and width
ARM_WIDTHS = 5  # or this many of its own widths, if that is more
SHORTEST_ARM = 0.1
FEWEST_CLEAR_POINTS = 3
WIDEST_FORK_DEG = 160  # wider daughters are one vessel, which a third runs into
SAME_PLACE = 0.1  # two junctions this near are one
FLATTEST_CROSSING_DEG = 10  # below this, two centrelines run along one vessel
# How far a width may stray from the median: a share of it, but a little over one pixel at least.
LEEWAY, LEAST_LEEWAY_PX = 0.2, 1.1
RUN_POINTS = 64  # of an artery at a time: a short run has a small box, with few veins in it
STEP_OVERLAP = 0.001  # of a step's length, so that rounding loses no crossing between two


@dataclass(frozen=True)
class Bifurcation:
    """A node at which one vessel arrives and two leave.

    Attributes:
        point: Where it is, as x + iy in the photograph's pixels.
        parent: The index of the segment that arrives.
        angle_deg: Between the daughters. None if one is too short to be clear of its junctions.
        widths_px: The parent's, then the daughters'. None likewise.
    """

    point: complex
    parent: int
    angle_deg: float | None
    widths_px: tuple[float, float, float] | None


class _Arm(NamedTuple):
    direction: complex  # away from the junction
    width_px: float


def typical_width(widths_px: np.ndarray) -> float:
    """The mean, with bumps and nicks capped. A plain median would stick to whole pixels."""
    middle = np.sort(widths_px).item(len(widths_px) // 2)
    leeway = max(LEEWAY * middle, LEAST_LEEWAY_PX)
    capped = np.minimum(np.maximum(widths_px, middle - leeway), middle + leeway)
    return float(capped.sum()) / len(capped)


def find_bifurcations(tree: Tree, radius_px: float) -> list[Bifurcation]:
    """The nodes at which one vessel arrives and two leave."""
    merges = np.array([segment.points[-1] for segment in tree.segments if segment.closes_loop])
    found = []
    for index, children in enumerate(tree.children):
        parent = tree.segments[index]
        if len(children) != 2 or _has_just_merged(parent, merges, radius_px):
            continue
        stem = _arm(parent, radius_px, from_end=True)
        one, other = (_arm(tree.segments[child], radius_px, from_end=False) for child in children)
        angle_deg = widths_px = None
        if one and other:
            angle_deg = abs(degrees(phase(one.direction / other.direction)))
            widths_px = (stem.width_px, one.width_px, other.width_px) if stem else None
        if angle_deg is None or angle_deg < WIDEST_FORK_DEG:
            found.append(Bifurcation(complex(parent.points[-1]), index, angle_deg, widths_px))
    return found


def _has_just_merged(segment: Segment, merges: np.ndarray, radius_px: float) -> bool:
    """Two vessels that run together and part again within a disc radius have crossed."""
    if not len(merges):
        return False
    last_stretch = segment.points[segment.along_px > segment.length_px - radius_px]
    return bool((abs(merges[:, None] - last_stretch) < SAME_PLACE * radius_px).any())


def _arm(segment: Segment, radius_px: float, from_end: bool) -> _Arm | None:
    """The first clear stretch from one of a segment's ends."""
    clear = segment.clear.nonzero()[0][:: -1 if from_end else 1]
    if len(clear) < FEWEST_CLEAR_POINTS:
        return None
    along_px = abs(segment.along_px[clear] - segment.along_px.item(clear[0]))
    longest_px = max(ARM * radius_px, ARM_WIDTHS * segment.widths_px.item(clear[0]))
    count = along_px.searchsorted(longest_px, side="right")
    clear, along_px = clear[:count], along_px[:count]
    if along_px[-1] < SHORTEST_ARM * radius_px:
        return None
    points = segment.points[clear]
    slope = (along_px - along_px.sum() / count) @ (points - points[0])  # of the least-squares line
    return _Arm(complex(slope), typical_width(segment.widths_px[clear]))


def find_crossings(arteries: Tree, veins: Tree, radius_px: float) -> list[complex]:
    """Where an artery's centreline passes from one side of a vein's to the other."""
    if not veins.segments:
        return []
    vein_starts = np.concatenate([segment.points[:-1] for segment in veins.segments])
    vein_steps = np.concatenate([np.diff(segment.points) for segment in veins.segments])
    x, y, margin_px = vein_starts.real.copy(), vein_starts.imag.copy(), abs(vein_steps).max()
    found: list[complex] = []
    for segment in arteries.segments:
        for first in range(0, len(segment.points) - 1, RUN_POINTS):
            points = segment.points[first : first + RUN_POINTS + 1]
            left, right = points.real.min() - margin_px, points.real.max() + margin_px
            top, bottom = points.imag.min() - margin_px, points.imag.max() + margin_px
            near = np.flatnonzero((x > left) & (x < right) & (y > top) & (y < bottom))
            if len(near):
                for point in _intersections(points, vein_starts[near], vein_steps[near]):
                    if all(abs(point - other) > SAME_PLACE * radius_px for other in found):
                        found.append(point)
    return found


def _intersections(points: np.ndarray, starts: np.ndarray, steps: np.ndarray) -> list[complex]:
    """Where a line through `points` cuts any of the given steps, other than at a glance."""
    seen = (points[:, None] - starts) * steps.conj()  # each step along the real axis
    line, step = np.nonzero((seen[:-1].imag > 0) != (seen[1:].imag > 0))
    before, after = seen[line, step], seen[line + 1, step]
    share = before.imag / (before.imag - after.imag)
    along = (before + share * (after - before)).real / abs(steps[step]) ** 2
    steep = abs(np.sin(np.angle(after - before))) > np.sin(np.radians(FLATTEST_CROSSING_DEG))
    on_step = (along >= -STEP_OVERLAP) & (along <= 1 + STEP_OVERLAP)
    return (starts[step] + along * steps[step])[steep & on_step].tolist()
