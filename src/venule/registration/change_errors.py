"""The standard error of a change.

One part shows as scatter among the vessels. The other they all share: it comes from the pulse, and
from one photograph being hazier or softer than the other.
"""

from math import hypot, log
from typing import NamedTuple

import numpy as np

from venule.biomarkers.uncertainty import LIMITS
from venule.registration.matching import Match
from venule.registration.pattern import VesselPattern


class SharedError(NamedTuple):
    """As shares of the value."""

    floor: float
    haze: float  # times the log ratio of the lengths of vessel found
    blur: float  # times the log ratio of the photographs' sharpness


# By maximum likelihood on the training folders of the repeats, with blurred and hazed copies.
SHARED_ERRORS = {
    "crae": SharedError(0.019, 0, 0.09),
    "crve": SharedError(0.020, 0.175, 0.115),
    "avr": SharedError(0.007, 0.21, 0),
    "vessel_density": SharedError(0.030, 0, 0.07),  # here a loss of vessels is the signal
}
BENDING_SCATTER = 1.5  # the error of tortuosity is this many times what its scatter suggests


def shared_errors(first: VesselPattern, second: VesselPattern, match: Match) -> dict[str, float]:
    """For each measure of `SHARED_ERRORS`, the part that all of this pair's vessels share."""
    haze, blur = log(match.lengths_px[1] / match.lengths_px[0]), _blur(first, second)
    return {
        name: hypot(error.floor, error.haze * haze, error.blur * blur)
        for name, error in SHARED_ERRORS.items()
    }


def spoilt_by_blur(first: VesselPattern, second: VesselPattern) -> list[str]:
    """The measures that unequal sharpness alone puts over the limit for any value's error."""
    blur = _blur(first, second)
    return [name for name, error in SHARED_ERRORS.items() if error.blur * blur > LIMITS[name]]


def _blur(first: VesselPattern, second: VesselPattern) -> float:
    one, other = (each.appearance.sharpness if each.appearance else 0 for each in (first, second))
    return abs(log(other / one)) if one and other else 0


def scatter(values: np.ndarray, weights: np.ndarray) -> float:
    """The standard error of a weighted mean of two or more values."""
    shares = weights / weights.sum()
    residuals = shares * (values - shares @ values)
    return float(np.sqrt(residuals @ residuals / (1 - shares @ shares)))
