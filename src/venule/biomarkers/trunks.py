"""Which vessels cross a zone, and how wide they are there."""

from dataclasses import dataclass

import numpy as np

from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.regions import Zone
from venule.tracing.junctions import typical_width
from venule.tracing.trees import Segment, Tree

# All in disc radii, and chosen on training photographs.
SHORTEST_TRUNK = 0.75  # one that is clear for less of the zone is measured from before it
SHORTEST_ENDING = 1.5  # likewise, if it forks or leaves the field there: its end is the least sure
LEAST_SPAN = 0.6  # outwards, in zone B: a shorter piece does not cross it
LATEST_ENTRY = 2.4  # a vessel that is first seen farther out does not count,
FAR, LATEST_ENTRY_IF_FAR = 4, 2.9  # unless it runs on so far that it must have come from the disc
AT_EDGE = 0.2  # a vessel that ends this near the field's edge runs on unseen
NEAREST_EXIT = 1.4  # and it counts, even short of the zone, if it has come this far
THINNEST_PARENT = 0.9  # times the width of its widest daughter
FEWEST_CLEAR_POINTS = 6  # over fewer, a width is too rough

Span = tuple[float, float]  # the least and the greatest distance from the disc's centre


@dataclass(frozen=True, eq=False)
class Trunk:
    """A vessel that crosses a zone.

    Attributes:
        kind: "artery" or "vein".
        points: Where it was measured, as complex points in the photograph's pixels.
        width_px: Its typical width there.
    """

    kind: str
    points: np.ndarray
    width_px: float

    def across(self, offsets_px: np.ndarray) -> np.ndarray:
        """Places at these distances to either side of each point, as (2, points, offsets, xy)."""
        normals = np.exp(1j * (np.angle(np.gradient(self.points)) + np.pi / 2))
        at = self.points[:, None] + np.stack([normals, -normals])[..., None] * offsets_px
        return np.stack([at.real, at.imag], axis=-1)


@once_per_eye
def find_trunks(eye: Eye, kind: str, zone: Zone) -> list[Trunk]:
    """The vessels of a kind that cross a zone, each once and before it forks there.

    One that leaves the field just short of the zone is measured up to the field's edge.

    Returns:
        All of them, the widest first.
    """
    eye.need_disc()
    tree = eye.tree(kind)
    radii, spans, leaves_view = _courses(eye, kind)
    reaches = _reaches(tree, spans, leaves_view, zone)
    trunks = []
    counted: set[int] = set()  # the trunks, and all that comes from them
    for index, segment in enumerate(tree.segments):
        nearest, farthest = spans[index]
        arrives = farthest >= zone.inner or leaves_view[index]
        if segment.parent in counted:
            counted.add(index)
        elif arrives and _crosses(zone, nearest, reaches[index]):
            used = _measured_points(segment, radii[index], zone, eye.radius_px)
            width_px = typical_width(segment.widths_px[used]) if len(used) else 0
            # One that is thinner than a daughter is half hidden, as under a vein.
            forks_early = farthest <= LATEST_ENTRY
            least_px = THINNEST_PARENT * _widest_daughter_px(tree, index) if forks_early else 0
            if width_px > least_px:  # or else its daughters stand in for it
                counted.add(index)
                trunks.append(Trunk(kind, segment.points[used], width_px))
    return sorted(trunks, key=lambda trunk: -trunk.width_px)


def _widest_daughter_px(tree: Tree, index: int) -> float:
    return max((_first_width_px(tree, child) for child in tree.children[index]), default=0)


def _first_width_px(tree: Tree, index: int) -> float:
    """A segment's own, or that of what follows if it is too short to be clear of its junctions."""
    segment = tree.segments[index]
    if segment.clear.sum() < FEWEST_CLEAR_POINTS:
        return _widest_daughter_px(tree, index)
    return typical_width(segment.widths_px[segment.clear])


@once_per_eye
def _courses(eye: Eye, kind: str) -> tuple[list[np.ndarray], list[Span], list[bool]]:
    """Of each segment: its points' radii, their span, and whether it ends at the edge of view."""
    tree = eye.tree(kind)
    radii = [eye.radii(segment.points) for segment in tree.segments]
    spans = [(float(each.min()), float(each.max())) for each in radii]
    ends = np.array([segment.points[-1] for segment in tree.segments])
    around = AT_EDGE * eye.radius_px * np.array([1, 1j, -1, -1j])
    at_edge = np.logical_not(eye.in_view(ends[:, None] + around).all(axis=1))
    leaves_view = [
        bool(is_at_edge) and not children and farthest > NEAREST_EXIT
        for is_at_edge, children, (_, farthest) in zip(at_edge, tree.children, spans, strict=True)
    ]
    return radii, spans, leaves_view


def _reaches(tree: Tree, spans: list[Span], leaves_view: list[bool], zone: Zone) -> list[float]:
    """How far each segment gets from the disc, with all that hangs on it.

    That is unknown, and so infinite, where it leaves the field or runs into another vessel.
    """
    reaches = [farthest for _, farthest in spans]
    for index, segment in reversed(list(enumerate(tree.segments))):
        if leaves_view[index] or (segment.closes_loop and reaches[index] > zone.inner):
            reaches[index] = np.inf
        if segment.parent is not None:
            reaches[segment.parent] = max(reaches[segment.parent], reaches[index])
    return reaches


def _crosses(zone: Zone, nearest: float, reach: float) -> bool:
    entry = max(zone.inner, nearest)
    in_time = entry <= (LATEST_ENTRY_IF_FAR if reach > FAR else LATEST_ENTRY)
    least_span = LEAST_SPAN * (zone.outer - zone.inner) ** 0.5  # 1 in zone C
    return in_time and reach - entry >= least_span


def _measured_points(
    segment: Segment, radii: np.ndarray, zone: Zone, radius_px: float
) -> np.ndarray:
    """The indices of the clear points from the zone's start, or sooner, to the zone's end."""
    beyond = np.flatnonzero(radii > zone.outer)
    beyond = beyond[beyond > np.argmax(radii <= zone.outer)]
    clear = np.flatnonzero(segment.clear[: beyond[0] if len(beyond) else None])
    if len(clear) < FEWEST_CLEAR_POINTS:
        return clear[:0]
    least_px = (SHORTEST_TRUNK if len(beyond) else SHORTEST_ENDING) * radius_px
    latest_start_px = segment.along_px[clear[-1]] - least_px
    return clear[(radii[clear] >= zone.inner) | (segment.along_px[clear] >= latest_start_px)]
