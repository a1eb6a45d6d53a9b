"""The units in which lengths are given."""

from collections.abc import Callable
from dataclasses import dataclass

from venule.biomarkers.eye import Eye
from venule.reasons import NO_DISC, NO_FOVEA, NO_SCALE, Blank


@dataclass(frozen=True)
class LengthUnit:
    suffix: str  # of a column's name
    name: str
    per_px: Callable[[Eye], float | Blank]

    def of(self, length_px: float | Blank, eye: Eye) -> float | Blank:
        """A length in this unit, or why there is none."""
        per_px = self.per_px(eye)
        if isinstance(per_px, Blank):
            return per_px
        return length_px if isinstance(length_px, Blank) else length_px * per_px


def _per_disc_fovea(eye: Eye) -> float | Blank:
    if eye.disc and eye.fovea:
        return 1 / abs(eye.to_fovea)
    return NO_FOVEA if eye.disc else NO_DISC


PIXELS = LengthUnit("px", "px", lambda eye: 1)
DISC_DIAMETERS = LengthUnit(
    "dd", "disc diameters", lambda eye: 1 / (2 * eye.disc.radius) if eye.disc else NO_DISC
)
DISC_FOVEA = LengthUnit("df", "disc-fovea distances", _per_disc_fovea)
MICROMETRES = LengthUnit("um", "µm", lambda eye: eye.um_per_px or NO_SCALE)
LENGTH_UNITS = (PIXELS, DISC_DIAMETERS, DISC_FOVEA, MICROMETRES)
