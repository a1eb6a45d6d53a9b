"""How wrong a value is expected to be, and whether that is too wrong to give it.

The weights in `error_models.json` are fitted by `benchmarks/biomarkers_errors.py`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import hypot
from pathlib import Path

from venule.anatomy.appearance import Appearance
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.shortfalls import (
    CAUSES,
    KNOWN_BIASES,
    OF_PHOTOGRAPH,
    Shortfalls,
    of_photograph,
    of_trees,
)
from venule.reasons import Blank

MODELS_FILE = Path(__file__).with_name("error_models.json")

# The largest expected error at which a value is given, as a share of it: about three times the
# error in a good photograph, and less than the spread between eyes.
LIMITS = {
    "crae": 0.06,
    "crve": 0.06,
    "avr": 0.08,
    "crae_temporal": 0.08,
    "crve_temporal": 0.08,
    "avr_temporal": 0.08,
    "artery_local_tortuosity": 0.01,
    "vein_local_tortuosity": 0.01,
    "vessel_density": 0.12,
    "vessel_density_zone_c": 0.12,
    "fractal_dimension": 0.04,
}
# A photograph is rejected whole if it alone puts both CRAE and CRVE this far over their limits.
# Short of that, its ratios and the shapes of its vessels still hold.
HOPELESS = 2
_PERCENT = {name: f"{100 * limit:g} %" for name, limit in LIMITS.items()}
METHOD = (
    "Standard errors were predicted from each photograph's sharpness, contrast and noise, the "
    "completeness of its vessel trees, the certainty of its artery/vein calls and the share of "
    "the zone in view, by a model fitted to repeat photographs. A value was left blank where its "
    "expected error, bias included, passed {crae} for CRAE and CRVE, {avr} for AVR, "
    "{crae_temporal} for temporal equivalents, {vein_local_tortuosity} for tortuosity, "
    "{vessel_density} for density or {fractal_dimension} for fractal dimension."
).format(**_PERCENT)


@dataclass(frozen=True)
class ExpectedError:
    """How far a value may be off. Each number is a share of the value.

    Attributes:
        standard: The standard deviation over repeat photographs like this one.
        total: That together with the bias.
        cause: The shortfall that adds the most.
    """

    standard: float
    total: float
    cause: Blank


@dataclass(frozen=True)
class ErrorModel:
    """Independent errors add as squares, and biases as they are.

    Attributes:
        floor: The standard error of a perfect photograph, which the pulse and the view leave.
        spread: The standard error that one unit of each shortfall brings.
        bias: The bias that one unit of each of the photograph's shortfalls brings.
    """

    floor: float
    spread: dict[str, float]
    bias: dict[str, float]

    def expect(self, shortfalls: Shortfalls) -> ExpectedError:
        spreads = {key: size * self.spread.get(key, 0) for key, size in shortfalls.items()}
        biases = {key: size * self.bias.get(key, 0) for key, size in shortfalls.items()}
        known = {key: shortfalls.get(key, 0) for key in KNOWN_BIASES}
        standard = hypot(self.floor, *spreads.values())
        total = hypot(standard, sum(biases.values()), sum(known.values()))
        worst = max(shortfalls, key=lambda key: hypot(spreads[key], biases[key], known.get(key, 0)))
        return ExpectedError(standard, total, CAUSES[worst])


WITHOUT_PHOTOGRAPH = ErrorModel(0, {}, {})  # of a label image, only the known biases are known


@cache
def error_models() -> dict[str, ErrorModel]:
    """The bundled models, by the name of the measure that each was fitted to."""
    fitted = json.loads(MODELS_FILE.read_text(encoding="utf-8"))["measures"]
    return {name: ErrorModel(**each) for name, each in fitted.items()}


@dataclass(frozen=True)
class Uncertainty:
    """What a biomarker's error depends on.

    Attributes:
        like: The measure in `LIMITS` whose error model and limit it takes.
        own_shortfalls: Those that it has besides the photograph's and the trees'.
    """

    like: str
    own_shortfalls: Callable[[Eye], Shortfalls] | None = None

    def shortfalls(self, eye: Eye) -> Shortfalls:
        photograph = of_photograph(eye.appearance) if eye.appearance else {}
        own = self.own_shortfalls(eye) if self.own_shortfalls else {}
        return photograph | of_trees(eye) | own

    def objection(self, eye: Eye) -> Blank | None:
        """Why the value is too uncertain to give, if it is."""
        error = expected_error(eye, self, eye.mask_corrected)
        return error.cause if error.total > LIMITS[self.like] else None


@once_per_eye
def expected_error(eye: Eye, uncertainty: Uncertainty, trust_mask: bool = False) -> ExpectedError:
    """With `trust_mask`, the signs that the network went wrong do not count."""
    model = error_models()[uncertainty.like] if eye.appearance else WITHOUT_PHOTOGRAPH
    shortfalls = uncertainty.shortfalls(eye)
    if trust_mask:
        shortfalls = {key: shortfalls.get(key, 0) for key in (*OF_PHOTOGRAPH, *KNOWN_BIASES)}
    return model.expect(shortfalls)


def unmeasurable(appearance: Appearance) -> Blank | None:
    """Why a photograph is too poor to measure, whatever vessels are found in it."""
    shortfalls = of_photograph(appearance)
    errors = {name: error_models()[name].expect(shortfalls) for name in ("crae", "crve")}
    if all(error.total > HOPELESS * LIMITS[name] for name, error in errors.items()):
        return errors["crve"].cause
    return None
