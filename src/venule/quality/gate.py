"""The quality gate: a score, a grade and a reason for one photograph."""

from dataclasses import dataclass, field

import numpy as np

from venule.errors import PhotographError, UsageError
from venule.field import Retina
from venule.models import Model
from venule.quality.faults import faults
from venule.quality.persistence import Diagram
from venule.quality.view import View

GRADES = GOOD, USABLE, REJECT = "good", "usable", "reject"


@dataclass(frozen=True)
class Quality:
    score: float  # the probability of being gradable
    grade: str
    reason: str  # empty unless the grade is reject
    diagram: Diagram = field(compare=False, repr=False)


def assess(retina: Retina, model: Model, threshold: float | None = None) -> Quality:
    """Grade a photograph. A score below `threshold` (by default the model's own) rejects it.

    Raises PhotographError for what is no colour fundus photograph.
    """
    if threshold is None:
        threshold = model.card["settings"]["threshold"]
    if not 0 <= threshold <= 1:
        raise UsageError(f"the quality threshold is a probability from 0 to 1, not {threshold}")
    view = View.of(retina)
    if not view.inside.any():
        raise PhotographError("not a colour fundus photograph: it has no field of view")
    settings = model.card["settings"]
    gradable, good = settings["weights"] @ view.features + settings["bias"]
    score = float(0.5 + 0.5 * np.tanh(gradable / 2))
    if score < threshold:
        return Quality(score, REJECT, ", ".join(faults(view)), view.diagram)
    return Quality(score, GOOD if good >= 0 else USABLE, "", view.diagram)
