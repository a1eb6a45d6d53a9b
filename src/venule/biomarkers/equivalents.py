"""CRAE, CRVE and AVR: the central vessels' calibres, worked back from their widest branches."""

from collections.abc import Callable, Sequence
from math import hypot, sqrt

import numpy as np

from venule.biomarkers.eye import NO_DISC, NO_SCALE, ZONES, Blank, Eye, Value, Values, column
from venule.biomarkers.trunks import Trunk

NAMES = {"artery": "crae", "vein": "crve"}
PLURALS = {"artery": "arteries", "vein": "veins"}
KNUDTSON = {"artery": 0.88, "vein": 0.95}
VESSELS = 6

# When a value is left blank. `benchmarks/biomarkers_zones.py` measures what lies behind these.
LARGEST_BIAS = 0.05
MISSING_WIDTH = 0.8  # a vessel that was not found, against the narrowest that was
TRUNK_RING = 2.2  # disc radii: a trunk that is in view here can be measured
FEWEST_FOR_AVR = 3

_WAYS = np.exp(1j * np.radians(np.arange(0.5, 360)))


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


def share_in_view(eye: Eye, zone: str) -> float:
    inner, outer = ZONES[zone]
    radii = np.sqrt(np.linspace(inner**2, outer**2, 33)[1::2])  # rings of equal area
    return float(eye.in_view(eye.centre + eye.radius_px * radii[:, None] * _WAYS).mean())


def view_bias(eye: Eye) -> tuple[float, float]:
    """What the field's edge is expected to cost an equivalent, and AVR, as shares of each.

    The widest vessels leave the disc upwards and downwards, so a cut there costs the most.
    """
    hidden = ~eye.in_view(eye.centre + eye.radius_px * TRUNK_RING * _WAYS)
    axis = complex(*eye.fovea) - eye.centre if eye.fovea else 1
    upright = np.sin(np.angle(_WAYS / axis)) ** 2
    return float((hidden * (0.1 + 0.7 * upright)).mean()), float(
        (hidden * 0.55 * upright**3).mean()
    )


def count_bias(widths: Sequence[float], kind: str) -> float:
    """The share of the equivalent that is lost with the vessels short of six."""
    missing = [MISSING_WIDTH * min(widths)] * (VESSELS - len(widths))
    return 1 - knudtson(widths, kind) / knudtson([*widths, *missing], kind)


def equivalents(eye: Eye, zone: str, trunks: dict[str, list[Trunk]]) -> Values:
    """All the columns of one zone, from the six widest trunks of each kind."""
    suffix = "" if zone == "zone_b" else zone
    place = zone.replace("_b", " B").replace("_c", " C")
    yield f"{zone}_in_view", share_in_view(eye, zone) if eye.disc else NO_DISC
    widths = {kind: [trunk.width_px for trunk in trunks[kind]] for kind in NAMES}
    few = {kind: Blank(f"too few {PLURALS[kind]} cross {place}") for kind in NAMES}
    cut: Blank | None = NO_DISC
    cut_avr: Blank | None = NO_DISC
    if eye.disc:
        hidden = Blank("too little of the zones is in view")
        cut, cut_avr = (hidden if bias > LARGEST_BIAS else None for bias in view_bias(eye))

    for kind, name in NAMES.items():
        enough = widths[kind] and count_bias(widths[kind], kind) <= LARGEST_BIAS
        blank = cut or (None if enough else few[kind])
        yield from eye.in_units(column(name, suffix), blank or knudtson(widths[kind], kind))
        yield column(name, suffix, "vessels"), len(widths[kind]) if eye.disc else NO_DISC
        unseen = few[kind] if eye.disc else NO_DISC
        yield column(name, suffix, "doubt"), _doubt(eye, trunks[kind]) if trunks[kind] else unseen
        if not suffix:
            yield f"{name}_hubbard_um", _hubbard(eye, widths[kind], kind, blank)

    scarcer = min(NAMES, key=lambda kind: len(widths[kind]))
    count = len(widths[scarcer])
    blank = cut_avr or (few[scarcer] if count < FEWEST_FOR_AVR else None)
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
