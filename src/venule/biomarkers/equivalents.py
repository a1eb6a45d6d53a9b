"""CRAE, CRVE and AVR: the central vessels' calibres, worked back from their widest branches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np

from venule.anatomy.junctions import typical_width
from venule.anatomy.trees import Tree
from venule.biomarkers.eye import NO_DISC, NO_SCALE, ZONES, Blank, Eye, Value, Values, column

NAMES = {"artery": "crae", "vein": "crve"}
PLURALS = {"artery": "arteries", "vein": "veins"}
KNUDTSON = {"artery": 0.88, "vein": 0.95}
VESSELS = 6
SHORTEST_TRUNK = 0.5  # disc radii; a trunk that forks sooner is measured from before the zone
LEAST_SPAN = 0.6  # of a disc radius, outwards: a shorter piece does not cross a zone

# When a value is left blank. `benchmarks/biomarkers_zones.py` measures what lies behind these.
LARGEST_BIAS = 0.05
MISSING_WIDTH = 0.8  # a vessel that was not found, against the narrowest that was
LEAST_IN_VIEW = 0.7
LEAST_IN_VIEW_AVR = 0.5
FEWEST_FOR_AVR = 3


@dataclass(frozen=True, eq=False)
class Trunk:
    kind: str
    points: np.ndarray  # where it was measured
    width_px: float


def knudtson(widths: Sequence[float], kind: str) -> float:
    return _combined(widths, lambda a, b: KNUDTSON[kind] * hypot(a, b))


def parr_hubbard(widths_um: Sequence[float], kind: str) -> float:
    """Its constants are in square micrometres, so no other unit will do."""
    if kind == "artery":
        return _combined(
            widths_um, lambda a, b: sqrt(0.87 * a * a + 1.01 * b * b - 0.22 * a * b - 10.76)
        )
    return _combined(widths_um, lambda a, b: sqrt(0.72 * a * a + 0.91 * b * b + 450.05))


def _combined(widths: Sequence[float], parent: Callable[[float, float], float]) -> float:
    """Pair the narrowest with the widest, carry an odd middle one, and repeat."""
    while (count := len(widths)) > 1:
        widths = sorted(widths)
        pairs = [parent(widths[i], widths[-1 - i]) for i in range(count // 2)]
        widths = pairs + widths[count // 2 : (count + 1) // 2]
    return widths[0]


def find_trunks(eye: Eye, tree: Tree, zone: str) -> list[Trunk]:
    """The vessels that cross a zone, each once and before it forks there; the widest first."""
    inner, outer = ZONES[zone]
    radii = [eye.radii(segment.points) for segment in tree.segments]
    reach = [float(each.max()) for each in radii]  # of a segment with all that hangs on it
    for index in reversed(range(len(radii))):
        segment = tree.segments[index]
        if not tree.children[index] and reach[index] > inner and _leaves_view(eye, segment.points):
            reach[index] = np.inf
        if segment.parent is not None:
            reach[segment.parent] = max(reach[segment.parent], reach[index])
    trunks = []
    counted = [False] * len(radii)  # it, or a vessel that it comes from
    for index, segment in enumerate(tree.segments):
        counted[index] = segment.parent is not None and counted[segment.parent]
        entry = max(inner, radii[index].min())
        if counted[index] or radii[index].max() < inner or entry > inner + 1 - LEAST_SPAN:
            continue
        if reach[index] - entry < LEAST_SPAN * (outer - inner) ** 0.5:
            continue
        beyond = np.flatnonzero(radii[index] > outer)
        beyond = beyond[beyond > np.argmax(radii[index] <= outer)]
        clear = np.flatnonzero(segment.clear[: beyond[0] if len(beyond) else None])
        if len(clear) < 3:
            continue  # its daughters stand in for it
        last_px = segment.along_px[clear[-1]] - SHORTEST_TRUNK * eye.radius_px
        used = clear[(radii[index][clear] >= inner) | (segment.along_px[clear] >= last_px)]
        counted[index] = True
        trunks.append(
            Trunk(tree.kind, segment.points[used], typical_width(segment.widths_px[used]))
        )
    return sorted(trunks, key=lambda trunk: -trunk.width_px)


def _leaves_view(eye: Eye, points: np.ndarray) -> bool:
    return not eye.in_view(points[-1] + 0.2 * eye.radius_px * np.array([1, 1j, -1, -1j])).all()


def share_in_view(eye: Eye, zone: str) -> float:
    radii = np.sqrt(np.linspace(*np.square(ZONES[zone]), 33)[1::2])  # rings of equal area
    ways = np.exp(1j * np.radians(np.arange(0.5, 360)))
    return float(eye.in_view(eye.centre + eye.radius_px * radii[:, None] * ways).mean())


def count_bias(widths: Sequence[float], kind: str) -> float:
    """The share of the equivalent that is lost with the vessels short of six."""
    missing = [MISSING_WIDTH * min(widths)] * (VESSELS - len(widths))
    return 1 - knudtson(widths, kind) / knudtson([*widths, *missing], kind)


def equivalents(eye: Eye, zone: str, trunks: dict[str, list[Trunk]]) -> Values:
    """All the columns of one zone, from the six widest trunks of each kind."""
    suffix = "" if zone == "zone_b" else zone
    place = zone.replace("_b", " B").replace("_c", " C")
    in_view = share_in_view(eye, zone) if eye.disc else NO_DISC
    yield f"{zone}_in_view", in_view
    widths = {kind: [trunk.width_px for trunk in trunks[kind]] for kind in NAMES}
    few = {kind: Blank(f"too few {PLURALS[kind]} cross {place}") for kind in NAMES}

    def hidden(least: float) -> Blank | None:
        if isinstance(in_view, Blank):
            return in_view
        return Blank(f"too little of {place} is in view") if in_view < least else None

    for kind, name in NAMES.items():
        enough = widths[kind] and count_bias(widths[kind], kind) <= LARGEST_BIAS
        blank = hidden(LEAST_IN_VIEW) or (None if enough else few[kind])
        yield from eye.in_units(column(name, suffix), blank or knudtson(widths[kind], kind))
        yield column(name, suffix, "vessels"), len(widths[kind]) if eye.disc else NO_DISC
        unseen = hidden(0) or (None if widths[kind] else few[kind])
        yield column(name, suffix, "doubt"), unseen or _doubt(eye, trunks[kind])
        if not suffix:
            yield f"{name}_hubbard_um", _hubbard(eye, widths[kind], kind, blank)

    scarcer = min(NAMES, key=lambda kind: len(widths[kind]))
    count = len(widths[scarcer])
    blank = hidden(LEAST_IN_VIEW_AVR) or (few[scarcer] if count < FEWEST_FOR_AVR else None)
    matched = [(widths[kind][:count], kind) for kind in NAMES]
    yield column("avr", suffix), blank or knudtson(*matched[0]) / knudtson(*matched[1])
    if not suffix:
        crae, crve = (_hubbard(eye, *each, blank) for each in matched)
        if isinstance(crae, Blank) or isinstance(crve, Blank):
            yield "avr_hubbard", crae if isinstance(crae, Blank) else crve
        else:
            yield "avr_hubbard", crae / crve


def _hubbard(eye: Eye, widths_px: list[float], kind: str, blank: Blank | None) -> Value:
    if not eye.um_per_px:
        return NO_SCALE
    widths_um = [width * eye.um_per_px for width in widths_px]
    if not blank and min(widths_um) < 10:  # the constants would outweigh the widths
        return Blank("the scale makes vessels thinner than Parr-Hubbard's formula allows")
    return blank or parr_hubbard(widths_um, kind)


def _doubt(eye: Eye, trunks: list[Trunk]) -> Value:
    """The probability of the other kind along the trunks, each weighted as in the equivalent."""
    if not eye.vessels:
        return Blank("no artery/vein probabilities")
    doubts = []
    for trunk in trunks:
        xy = eye.vessels.frame.points_from_photo(np.c_[trunk.points.real, trunk.points.imag])
        x, y = xy.round().astype(int).clip(0, eye.vessels.frame.side_px - 1).T
        artery, vein = eye.vessels.probabilities[:2, y, x] + 1e-6
        doubts.append(((vein if trunk.kind == "artery" else artery) / (artery + vein)).mean())
    return float(np.average(doubts, weights=[trunk.width_px**2 for trunk in trunks]))
