"""CRAE, CRVE and AVR: the central vessels' calibres, worked back from their widest branches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import hypot

import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.formulas import knudtson, parr_hubbard
from venule.biomarkers.kinds import CHECKS, PLURALS
from venule.biomarkers.regions import ZONE_B, Zone
from venule.biomarkers.shortfalls import CAUSES, Shortfalls
from venule.biomarkers.trunks import Trunk, find_trunks
from venule.biomarkers.uncertainty import Uncertainty
from venule.reasons import NO_SCALE, Blank, NotMeasurableError

NAMES = {"artery": "crae", "vein": "crve"}
VESSELS = 6  # of each kind, in Knudtson's formula

# What unseen vessels cost. `benchmarks/biomarkers_zones.py` measures what lies behind these.
MISSING_WIDTH = 0.8  # a vessel that was not found, against the narrowest that was
TRUNK_RING = 1.55  # disc radii: a trunk that is in view here can be measured
# The share of the value that is lost if all of that ring is hidden: the same all around it, and
# more where the widest vessels leave, upwards and downwards.
LOSS_ALL_AROUND, LOSS_UPRIGHT, AVR_LOSS_UPRIGHT = 0.1, 0.7, 0.55
SHIFTED_ZONES = tuple(replace(ZONE_B, inner=inner, outer=inner + 1) for inner in (1.6, 2, 2.4))
FEWEST_FOR_AVR = 3
THINNEST_FOR_HUBBARD_UM = 10  # below this, the formulas' constants outweigh the widths

GROUP = "Calibre equivalents"
KNUDTSON = "Knudtson et al. (2003), Curr Eye Res 27:143–149"
HUBBARD = "Hubbard et al. (1999), Ophthalmology 106:2269–2280"
METHOD = (
    "Central retinal artery and vein equivalents (CRAE, CRVE) were computed by the formulas of "
    "Knudtson et al. (2003) from up to six of the widest vessels of each kind in zone B (2 to 3 "
    "disc radii from the disc's centre) and in zone C (2 to 5), and AVR as their ratio over equal "
    "numbers of arteries and veins, three at least."
)
HUBBARD_METHOD = (
    "Where a scale was known, the Parr-Hubbard formulas (Hubbard et al. 1999) were also applied, "
    "to all the vessels that cross zone B."
)
NO_CALLS = Blank("no_probabilities", "no artery/vein probabilities")
TOO_THIN = Blank("too_thin", "the scale makes vessels thinner than Parr-Hubbard's formula allows")

_AROUND = np.exp(1j * np.radians(np.arange(0.5, 360)))  # a direction for each degree
_knudtson_measure = partial(Biomarker, group=GROUP, citation=KNUDTSON, method=METHOD)
_hubbard_measure = partial(Biomarker, group=GROUP, citation=HUBBARD, method=HUBBARD_METHOD)


def avr(zone: Zone) -> Biomarker:
    def ratio(eye: Eye) -> float:
        arteries, veins = _matched_widths_px(eye, zone)
        return knudtson(arteries, "artery") / knudtson(veins, "vein")

    return _knudtson_measure(
        _name("avr", zone),
        "",
        f"Artery-to-vein ratio in {zone.described}: CRAE over CRVE, from as many arteries as veins",
        ratio,
        title=_title("AVR", zone),
        uncertainty=Uncertainty("avr", lambda eye: _avr_shortfalls(eye, zone)),
    )


def equivalent(kind: str, zone: Zone) -> Biomarker:
    return _knudtson_measure(
        _name(NAMES[kind], zone),
        "px",
        f"Central retinal {kind} equivalent, by Knudtson's formula from the six widest "
        f"{PLURALS[kind]} that cross {zone.described}",
        lambda eye: knudtson(_widths_px(eye, kind, zone), kind),
        title=_title(NAMES[kind].upper(), zone),
        in_every_unit=True,
        uncertainty=Uncertainty(NAMES[kind], lambda eye: _shortfalls(eye, kind, zone)),
    )


def vessels_used(kind: str, zone: Zone) -> Biomarker:
    return _knudtson_measure(
        f"{_name(NAMES[kind], zone)}_vessels",
        "",
        f"Number of {PLURALS[kind]} behind {NAMES[kind].upper()} in {zone.title}, six at most",
        lambda eye: len(widest_trunks(eye, kind, zone)),
        type=int,
        title=_title(f"{NAMES[kind].upper()} vessels", zone),
        group=CHECKS,
    )


def doubt(kind: str, zone: Zone) -> Biomarker:
    def mean_doubt(eye: Eye) -> Value:
        if not (trunks := widest_trunks(eye, kind, zone)):
            return _too_few(kind, zone)
        if eye.calls is None:
            return NO_CALLS
        doubts = [trunk_doubt(eye, trunk) for trunk in trunks]
        return float(np.average(doubts, weights=[trunk.width_px**2 for trunk in trunks]))

    return _knudtson_measure(
        f"{_name(NAMES[kind], zone)}_doubt",
        "",
        f"Mean probability that the {PLURALS[kind]} behind {NAMES[kind].upper()} in {zone.title} "
        "are of the other kind, weighted by squared width: 0 is sure, 0.5 a guess",
        mean_doubt,
        title=_title(f"{NAMES[kind].upper()} doubt", zone),
        group=CHECKS,
    )


def share_in_view(zone: Zone) -> Biomarker:
    def share(eye: Eye) -> float:
        radii = np.sqrt(np.linspace(zone.inner**2, zone.outer**2, 33)[1::2])  # rings of equal area
        return float(eye.in_view(eye.centre + eye.radius_px * radii[:, None] * _AROUND).mean())

    return _knudtson_measure(
        f"{zone.name}_in_view",
        "",
        f"Share in view of {zone.described}",
        share,
        title=f"Share of {zone.title} in view",
        group=CHECKS,
    )


def hubbard_equivalent(kind: str) -> Biomarker:
    def width_um(eye: Eye) -> Value:
        if not eye.um_per_px:
            return NO_SCALE
        return _hubbard_um(eye, eye.um_per_px, kind)

    return _hubbard_measure(
        f"{NAMES[kind]}_hubbard_um",
        "µm",
        f"{NAMES[kind].upper()} by the Parr-Hubbard formula, from all {PLURALS[kind]} that cross "
        "zone B",
        width_um,
        title=f"{NAMES[kind].upper()} by Parr-Hubbard",
        uncertainty=Uncertainty(NAMES[kind], lambda eye: _shortfalls(eye, kind, ZONE_B)),
    )


def hubbard_avr() -> Biomarker:
    def ratio(eye: Eye) -> Value:
        if not eye.um_per_px:
            return NO_SCALE
        return _hubbard_um(eye, eye.um_per_px, "artery") / _hubbard_um(eye, eye.um_per_px, "vein")

    return _hubbard_measure(
        "avr_hubbard",
        "",
        "AVR by the Parr-Hubbard formulas; needs the scale",
        ratio,
        title="AVR by Parr-Hubbard",
        # Its numbers of vessels are not matched, so whatever either kind lacks counts.
        uncertainty=Uncertainty("avr", lambda eye: for_both_kinds(_shortfalls, eye, ZONE_B)),
    )


def widest_trunks(eye: Eye, kind: str, zone: Zone) -> list[Trunk]:
    """The vessels behind Knudtson's equivalent, the widest first."""
    return find_trunks(eye, kind, zone)[:VESSELS]


@once_per_eye
def trunk_doubt(eye: Eye, trunk: Trunk) -> float:
    """The probability that a trunk is of the other kind; 0 without a network's opinion."""
    return float(eye.calls.doubt(trunk.kind, trunk.points).mean()) if eye.calls else 0.0


def for_both_kinds(shortfalls: Callable[..., Shortfalls], eye: Eye, *where: Zone) -> Shortfalls:
    """The shortfalls of a ratio, from `shortfalls(eye, kind, *where)` of its two parts."""
    arteries, veins = (shortfalls(eye, kind, *where) for kind in NAMES)
    return {key: hypot(arteries.get(key, 0), veins.get(key, 0)) for key in arteries | veins}


@once_per_eye
def _shortfalls(eye: Eye, kind: str, zone: Zone) -> Shortfalls:
    trunks = widest_trunks(eye, kind, zone)
    widths_px = [trunk.width_px for trunk in trunks]
    doubts = np.array([trunk_doubt(eye, trunk) for trunk in trunks])
    # A trunk that surely looks like the other kind was relabelled by a user, who knew better.
    doubts = np.minimum(doubts, 1 - doubts)
    return {
        "doubt": float(np.average(doubts, weights=np.square(widths_px))) if trunks else 0.0,
        "unevenness": _unevenness(eye, kind),
        "zone_cut": _view_bias(eye)[0],
        f"missing_{PLURALS[kind]}": _count_bias(widths_px, kind) if trunks else 1.0,
    }


def _avr_shortfalls(eye: Eye, zone: Zone) -> Shortfalls:
    """It takes as many arteries as veins, so what both lack cancels."""
    both = for_both_kinds(_shortfalls, eye, zone)
    return {key: both[key] for key in ("doubt", "unevenness")} | {"zone_cut": _view_bias(eye)[1]}


@once_per_eye
def _unevenness(eye: Eye, kind: str) -> float:
    """How far the equivalent moves with the zone, as it does where a trunk forks or fades there."""
    widths_px = ([each.width_px for each in widest_trunks(eye, kind, z)] for z in SHIFTED_ZONES)
    equivalents_px = [knudtson(each, kind) for each in widths_px if each]
    return float(np.log(equivalents_px).std()) if equivalents_px else 0.0


@once_per_eye
def _view_bias(eye: Eye) -> tuple[float, float]:
    """What the field's edge is expected to cost an equivalent, and AVR, as shares of each."""
    hidden = ~eye.in_view(eye.centre + eye.radius_px * TRUNK_RING * _AROUND)
    upright = np.sin(np.angle(_AROUND / (eye.to_fovea if eye.fovea else 1))) ** 2
    losses = LOSS_ALL_AROUND + LOSS_UPRIGHT * upright, AVR_LOSS_UPRIGHT * upright**3
    return float((hidden * losses[0]).mean()), float((hidden * losses[1]).mean())


def _count_bias(widths: Sequence[float], kind: str) -> float:
    """The share of the equivalent that is lost with the vessels short of six."""
    missing = [MISSING_WIDTH * min(widths)] * (VESSELS - len(widths))
    return 1 - knudtson(widths, kind) / knudtson([*widths, *missing], kind)


def _widths_px(eye: Eye, kind: str, zone: Zone, fewest: int = 1) -> list[float]:
    """The widths behind an equivalent, provided that there are so many."""
    widths_px = [trunk.width_px for trunk in widest_trunks(eye, kind, zone)]
    if len(widths_px) < fewest:
        mostly_hidden = _view_bias(eye)[0] > LOSS_ALL_AROUND
        raise NotMeasurableError(CAUSES["zone_cut"] if mostly_hidden else _too_few(kind, zone))
    return widths_px


def _matched_widths_px(eye: Eye, zone: Zone) -> list[list[float]]:
    """As many arteries as veins."""
    widths_px = [_widths_px(eye, kind, zone, FEWEST_FOR_AVR) for kind in NAMES]
    return [each[: min(map(len, widths_px))] for each in widths_px]


def _hubbard_um(eye: Eye, um_per_px: float, kind: str) -> float:
    widths_um = [trunk.width_px * um_per_px for trunk in find_trunks(eye, kind, ZONE_B)]
    if not widths_um:
        raise NotMeasurableError(_too_few(kind, ZONE_B))
    if min(widths_um) < THINNEST_FOR_HUBBARD_UM:
        raise NotMeasurableError(TOO_THIN)
    return parr_hubbard(widths_um, kind)


def _too_few(kind: str, zone: Zone) -> Blank:
    return Blank(f"too_few_{PLURALS[kind]}", f"too few {PLURALS[kind]} cross {zone.title}")


def _name(measure: str, zone: Zone) -> str:
    """Zone B is the usual one, and goes unnamed."""
    return measure if zone is ZONE_B else zone.column(measure)


def _title(measure: str, zone: Zone) -> str:
    return measure if zone is ZONE_B else zone.titled(measure)
