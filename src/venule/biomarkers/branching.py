"""Angles and counts: bifurcations, crossings and the temporal arcades."""

import numpy as np

from venule.biomarkers.eye import HALVES, NO_DISC, Blank, Eye, Value, Values, column
from venule.tracing.junctions import typical_width
from venule.tracing.trees import Tree

ARCADE_RINGS = np.linspace(2.5, 4, 7)  # disc radii


def branching(eye: Eye, tree: Tree) -> Values:
    forks = eye.trees.bifurcations[tree.kind]
    none = Blank(f"no {tree.kind} bifurcation to measure") if eye.disc else NO_DISC
    angles = [fork.angle_deg for fork in forks if fork.angle_deg is not None]
    widths = [fork.widths_px for fork in forks if fork.widths_px]
    ratios = [(one**2 + other**2) / parent**2 for parent, one, other in widths]
    yield f"{tree.kind}_branching_angle_deg", float(np.mean(angles)) if angles else none
    yield f"{tree.kind}_branching_coefficient", float(np.median(ratios)) if ratios else none
    points = np.array([fork.point for fork in forks])
    for region in ("", "zone_c"):
        count = int(eye.within(region, points).sum()) if eye.disc else NO_DISC
        yield column(tree.kind, "bifurcations", region), count
    yield f"{tree.kind}_arcade_angle_deg", eye.lacks(HALVES[0]) or _arcade_angle(eye, tree)


def _arcade_angle(eye: Eye, tree: Tree) -> Value:
    """At the disc, between the widest temporal vessels above and below: the median over rings."""
    widest: dict[tuple[int, bool], tuple[float, float]] = {}
    for segment in tree.segments:
        ring = np.searchsorted(ARCADE_RINGS, eye.radii(segment.points))
        passes = np.flatnonzero(ring[1:] != ring[:-1])
        if not len(passes) or not segment.clear.any():
            continue
        width_px = typical_width(segment.widths_px[segment.clear])
        for at, bearing in zip(passes, eye.bearings(segment.points[passes]), strict=True):
            if abs(bearing) < np.radians(100):
                key = (min(ring[at], ring[at + 1]), bearing > 0)
                widest[key] = max(widest.get(key, (0, 0)), (width_px, abs(bearing)))
    angles = [
        widest[ring, True][1] + widest[ring, False][1]
        for ring, upper in widest
        if upper and (ring, False) in widest
    ]
    if len(angles) < len(ARCADE_RINGS) / 2:
        return Blank(f"no pair of {tree.kind} arcades in view")
    return float(np.degrees(np.median(angles)))
