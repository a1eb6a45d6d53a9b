"""The quality gate: a score, a grade and a reason for one photograph."""

from dataclasses import dataclass, field

import numpy as np

from venule.errors import PhotographError, UsageError
from venule.field import Retina
from venule.geometry import FLIPS
from venule.io.colours import check_colour
from venule.models import Model, load_model
from venule.quality.faults import faults
from venule.quality.persistence import Diagram
from venule.quality.view import View

GRADES = GOOD, USABLE, REJECT = "good", "usable", "reject"
COLOUR_SHOWS_LEVEL = 64  # a darker field may have lost its colour to rounding
NO_FUNDUS = "not a colour fundus photograph"


@dataclass(frozen=True)
class Quality:
    """What the gate says of one photograph."""

    score: float  # the probability of being gradable
    grade: str
    faults: tuple[str, ...]  # in alphabetical order; none unless the grade is reject
    diagram: Diagram = field(compare=False, repr=False)

    @property
    def reason(self) -> str:
        """The faults in one phrase, such as "dark, blurred"."""
        return ", ".join(self.faults)


def assess(retina: Retina, model: Model, threshold: float | None = None) -> Quality:
    """Grade a photograph.

    Args:
        retina: The photograph, cropped to its field.
        model: A model of kind "quality".
        threshold: The score, from 0 to 1, below which it is rejected; by default the model's own.

    Raises:
        PhotographError: For what is no colour fundus photograph.

    Example:
        >>> from venule.field import crop_to_field
        >>> from venule.io.images import read_rgb
        >>> assess(crop_to_field(read_rgb("examples/retina.jpg")), load_model("quality")).grade
        'good'
    """
    if threshold is None:
        threshold = model.card["settings"]["threshold"]
    if not 0 <= threshold <= 1:
        raise UsageError(f"the quality threshold is from 0 to 1, not {threshold}")
    view = View.of(retina)
    if len(np.unique(view.gray[view.inside])) < 2:
        raise PhotographError(f"{NO_FUNDUS}: its field of view is blank", "blank")
    if view.gray.max() > COLOUR_SHOWS_LEVEL:
        check_colour(view.rgb)  # the file's colour may all lie in captions around the field
    gradable, good, *screened = _logits(view, model)
    # The descriptors alone cannot tell a retina from a face, so the bundled gate does it for them.
    (fundus,) = screened or _logits(view, load_model("quality", None, model.device))[2:]
    if fundus < 0:
        raise PhotographError(f"{NO_FUNDUS}: it does not look like a retina", "not_fundus")
    score = float(np.exp(-np.logaddexp(0, -gradable)))
    if score < threshold:
        return Quality(score, REJECT, tuple(faults(view)), view.diagram)
    return Quality(score, GOOD if good >= 0 else USABLE, (), view.diagram)


def _logits(view: View, model: Model) -> np.ndarray:
    """Of being gradable; of being good, if gradable; and, with a network, of being a fundus."""
    settings = model.card["settings"]
    logits = settings["weights"] @ view.features + settings["bias"]
    if settings["network"]:
        image = view.standardised.transpose(2, 0, 1)
        logits += model.run(np.stack([np.flip(image, axes) for axes in FLIPS])).mean(axis=0)
    return logits
