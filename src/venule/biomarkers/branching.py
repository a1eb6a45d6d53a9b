"""Angles and counts: bifurcations, crossings and the temporal arcades."""

from math import radians

import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye
from venule.biomarkers.kinds import GROUPS, PLURALS
from venule.biomarkers.regions import WHOLE_FIELD, Region
from venule.reasons import Blank
from venule.tracing.junctions import Bifurcation, typical_width

ARCADE_RINGS = np.linspace(2.5, 4, 7)  # disc radii
WIDEST_ARCADE_DEG = 100  # from the line to the fovea; a vessel beyond it is nasal
METHOD = (
    "Branching angles are between the two daughters of each bifurcation, crossings excluded, and "
    "arcade angles between the widest temporal vessels above and below the fovea."
)

CROSSINGS = Biomarker(
    "crossings",
    "",
    "Number of places outside the disc where an artery crosses a vein",
    lambda eye: len(eye.trees.crossings),
    type=int,
    group=GROUPS["vessel"],
    method=METHOD,
)


def branching_angle(kind: str) -> Biomarker:
    def mean_deg(eye: Eye) -> Value:
        angles = [fork.angle_deg for fork in _forks(eye, kind) if fork.angle_deg is not None]
        return float(np.mean(angles)) if angles else _no_fork(kind)

    return Biomarker(
        f"{kind}_branching_angle_deg",
        "degrees",
        f"Mean angle between the two daughters where {PLURALS[kind]} bifurcate",
        mean_deg,
        title=f"{kind.capitalize()} branching angle",
        group=GROUPS[kind],
        method=METHOD,
    )


def bifurcations(kind: str, region: Region = WHOLE_FIELD) -> Biomarker:
    def count(eye: Eye) -> int:
        points = np.array([fork.point for fork in _forks(eye, kind)])
        return int(region.contains(eye, points).sum())

    where = ", outside the disc" if region is WHOLE_FIELD else f" in {region.described}"
    return Biomarker(
        region.column(kind, "bifurcations"),
        "",
        f"Number of bifurcations of the {PLURALS[kind]}{where}",
        count,
        type=int,
        title=region.titled(f"{kind.capitalize()} bifurcations"),
        group=GROUPS[kind],
        method=METHOD,
    )


def arcade_angle(kind: str) -> Biomarker:
    return Biomarker(
        f"{kind}_arcade_angle_deg",
        "degrees",
        f"Angle at the disc between the widest temporal {PLURALS[kind]} above and below, "
        "2.5 to 4 disc radii out",
        lambda eye: _arcade_angle_deg(eye, kind),
        title=f"{kind.capitalize()} arcade angle",
        group=GROUPS[kind],
        method=METHOD,
    )


def _forks(eye: Eye, kind: str) -> list[Bifurcation]:
    eye.need_disc()  # or no vessel has a direction
    return eye.trees.bifurcations[kind]


def _no_fork(kind: str) -> Blank:
    return Blank(f"no_{kind}_bifurcation", f"no {kind} bifurcation to measure")


def _arcade_angle_deg(eye: Eye, kind: str) -> Value:
    """On each ring, between the widest vessel above and the widest below; then the median."""
    _ = eye.to_fovea  # without it, no vessel is temporal
    widest: dict[tuple[int, bool], tuple[float, float]] = {}  # by ring and half: width, bearing
    for segment in eye.tree(kind).segments:
        ring = ARCADE_RINGS.searchsorted(eye.radii(segment.points))
        (passes,) = (ring[1:] != ring[:-1]).nonzero()
        if not len(passes) or not segment.clear.any():
            continue
        width_px = typical_width(segment.widths_px[segment.clear])
        crossed = np.minimum(ring[passes], ring[passes + 1]).tolist()
        bearings = eye.bearings(segment.points[passes]).tolist()
        for index, bearing in zip(crossed, bearings, strict=True):
            if abs(bearing) < radians(WIDEST_ARCADE_DEG):
                key = (index, bearing > 0)
                widest[key] = max(widest.get(key, (0, 0)), (width_px, abs(bearing)))
    angles = [
        widest[ring, True][1] + widest[ring, False][1]
        for ring, above in widest
        if above and (ring, False) in widest
    ]
    if len(angles) < len(ARCADE_RINGS) / 2:
        return Blank(f"no_{kind}_arcades", f"no pair of {kind} arcades in view")
    return float(np.degrees(np.median(angles)))
