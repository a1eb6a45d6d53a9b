"""Equivalents of the temporal vessels alone, which a macula-centred photograph always shows."""

from functools import partial

import numpy as np

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.equivalents import GROUP, KNUDTSON, NAMES, for_both_kinds
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.formulas import knudtson_power
from venule.biomarkers.kinds import PLURALS
from venule.biomarkers.shortfalls import CAUSES, Shortfalls
from venule.biomarkers.uncertainty import Uncertainty
from venule.reasons import Blank, NotMeasurableError

# All were chosen for the least error over the training repeats.
RINGS = np.linspace(1.5, 4, 26)  # disc radii
# From the line to the fovea. A vessel fades out between the two, so a small turn moves nothing.
WHOLLY_TEMPORAL_DEG, WHOLLY_NASAL_DEG = 75, 105
LEAST_IN_VIEW = 0.97  # of a ring's temporal half
FEWEST_RINGS = 6

METHOD = (
    "Temporal equivalents combine all vessels that cross the temporal half of a ring around the "
    "disc, by the power law that Knudtson's formula implies, and are the interquartile mean over "
    "26 rings from 1.5 to 4 disc radii."
)
_temporal_measure = partial(Biomarker, group=GROUP, citation=KNUDTSON, method=METHOD)


def equivalent(kind: str) -> Biomarker:
    name = f"{NAMES[kind]}_temporal"
    return _temporal_measure(
        name,
        "px",
        f"Central retinal {kind} equivalent of the temporal {PLURALS[kind]} alone, 1.5 to 4 disc "
        "radii from the disc's centre",
        lambda eye: _equivalent_px(eye, kind),
        title=f"Temporal {NAMES[kind].upper()}",
        in_every_unit=True,
        uncertainty=Uncertainty(name, lambda eye: _shortfalls(eye, kind)),
    )


def avr() -> Biomarker:
    return _temporal_measure(
        "avr_temporal",
        "",
        "Temporal CRAE over temporal CRVE",
        lambda eye: _equivalent_px(eye, "artery") / _equivalent_px(eye, "vein"),
        title="Temporal AVR",
        uncertainty=Uncertainty("avr_temporal", lambda eye: for_both_kinds(_shortfalls, eye)),
    )


def temporal_share(bearings: np.ndarray) -> np.ndarray:
    """How much a vessel counts as temporal, from 0 to 1, at each bearing in radians."""
    return np.interp(abs(np.degrees(bearings)), (WHOLLY_TEMPORAL_DEG, WHOLLY_NASAL_DEG), (1, 0))


def _equivalent_px(eye: Eye, kind: str) -> float:
    """The mean of the middle half, which a gap or a wrong call on a few rings does not move."""
    ordered = np.sort(_ring_equivalents_px(eye, kind))
    quarter = len(ordered) // 4
    return float(ordered[quarter:-quarter].mean())


def _shortfalls(eye: Eye, kind: str) -> Shortfalls:
    return {"unevenness": float(np.log(_ring_equivalents_px(eye, kind)).std())}


@once_per_eye
def _ring_equivalents_px(eye: Eye, kind: str) -> np.ndarray:
    """One for each ring that is in view and has a vessel.

    Daughters add up to about their parent, so it hardly matters on which side of a ring they fork.
    """
    whole = _rings_in_view(eye)
    if whole.sum() < FEWEST_RINGS:
        raise NotMeasurableError(CAUSES["zone_cut"])
    power = knudtson_power(kind)
    sums = np.zeros(len(RINGS))
    for segment in eye.tree(kind).segments:
        radii = eye.radii(segment.points)
        if radii.min() > RINGS[-1]:
            continue
        # From each point to the next, +1 for each ring that is crossed outwards and -1 inwards:
        # a vessel that winds across a ring three times counts once.
        crossed = np.diff((radii[:, None] > RINGS).view(np.int8), axis=0)
        weights = temporal_share(eye.bearings(segment.points)) * segment.widths_px**power
        sums += abs(weights[1:] @ crossed)
    sums = sums[whole & (sums > 0)]
    if len(sums) < FEWEST_RINGS:
        plural = PLURALS[kind]
        raise NotMeasurableError(Blank(f"no_temporal_{plural}", f"no temporal {plural} in view"))
    return sums ** (1 / power)


@once_per_eye
def _rings_in_view(eye: Eye) -> np.ndarray:
    bearings = np.radians(np.arange(-WHOLLY_NASAL_DEG, WHOLLY_NASAL_DEG + 1, 2))
    ways = eye.temporal * np.exp(1j * bearings)
    in_view = eye.in_view(eye.centre + eye.radius_px * RINGS[:, None] * ways)
    return np.average(in_view, axis=1, weights=temporal_share(bearings)) >= LEAST_IN_VIEW
