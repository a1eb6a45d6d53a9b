"""Where vessels meet: a bifurcation within one tree, a crossing between the two."""

from dataclasses import dataclass

import numpy as np

from venule.tracing.trees import Segment, Tree

ARM = 0.75  # disc radii of each arm that give its direction and width
ARM_WIDTHS = 5  # or this many of its own widths, if that is more
SHORTEST_ARM = 0.1
WIDEST_FORK_DEG = 160
FLATTEST_CROSSING_DEG = 10  # below this, two centrelines run along one vessel


@dataclass(frozen=True)
class Bifurcation:
    """Angle and widths are None where an arm is too short to be clear of its junctions."""

    point: complex
    parent: int
    angle_deg: float | None  # between the daughters
    widths_px: tuple[float, float, float] | None  # the parent's, then the daughters'


def typical_width(widths_px: np.ndarray) -> float:
    """The mean, with bumps and nicks capped. A plain median would stick to whole pixels."""
    middle = np.sort(widths_px)[len(widths_px) // 2]
    leeway = max(0.2 * middle, 1.1)
    return float(widths_px.clip(middle - leeway, middle + leeway).mean())


def find_bifurcations(tree: Tree, radius_px: float) -> list[Bifurcation]:
    """The nodes at which one vessel arrives and two leave."""
    merges = np.array([segment.points[-1] for segment in tree.segments if segment.closes_loop])
    found = []
    for index, children in enumerate(tree.children):
        parent = tree.segments[index]
        point = complex(parent.points[-1])
        # Two vessels that have just run together and part again have crossed.
        upstream = parent.points[parent.along_px > parent.length_px - radius_px]
        if len(children) != 2 or (abs(merges[:, None] - upstream) < 0.1 * radius_px).any():
            continue
        stem = _arm(parent, radius_px, from_end=True)
        one, other = (_arm(tree.segments[child], radius_px, from_end=False) for child in children)
        angle_deg = abs(float(np.angle(one[0] / other[0], deg=True))) if one and other else None
        if angle_deg is None or angle_deg < WIDEST_FORK_DEG:
            widths_px = (stem[1], one[1], other[1]) if stem and one and other else None
            found.append(Bifurcation(point, index, angle_deg, widths_px))
    return found


def _arm(segment: Segment, radius_px: float, from_end: bool) -> tuple[complex, float] | None:
    """The direction away from a junction and the width, over the first clear stretch."""
    clear = np.flatnonzero(segment.clear)[:: -1 if from_end else 1]
    if len(clear) < 3:
        return None
    along_px = abs(segment.along_px[clear] - segment.along_px[clear[0]])
    near = along_px <= max(ARM * radius_px, ARM_WIDTHS * segment.widths_px[clear[0]])
    clear, along_px = clear[near], along_px[near]
    if along_px[-1] < SHORTEST_ARM * radius_px:
        return None
    points = segment.points[clear]
    slope = (along_px - along_px.mean()) @ (points - points[0])  # of the least-squares line
    return complex(slope), typical_width(segment.widths_px[clear])


def find_crossings(arteries: Tree, veins: Tree, radius_px: float) -> list[complex]:
    """Where an artery's centreline passes from one side of a vein's to the other."""
    if not veins.segments:
        return []
    vein_starts = np.concatenate([segment.points[:-1] for segment in veins.segments])
    vein_steps = np.concatenate([np.diff(segment.points) for segment in veins.segments])
    x, y, margin_px = vein_starts.real.copy(), vein_starts.imag.copy(), abs(vein_steps).max()
    found: list[complex] = []
    for segment in arteries.segments:
        for first in range(0, len(segment.points) - 1, 64):  # short runs have small boxes
            points = segment.points[first : first + 65]
            left, right = points.real.min() - margin_px, points.real.max() + margin_px
            top, bottom = points.imag.min() - margin_px, points.imag.max() + margin_px
            near = np.flatnonzero((x > left) & (x < right) & (y > top) & (y < bottom))
            if len(near):
                for point in _intersections(points, vein_starts[near], vein_steps[near]):
                    if all(abs(point - other) > 0.1 * radius_px for other in found):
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
    return (starts[step] + along * steps[step])[steep & (abs(along - 0.5) <= 0.501)].tolist()
