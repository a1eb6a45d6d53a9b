"""Whether a picture shows one ordinary retina, as the measures assume."""

from venule.anatomy.landmarks import Landmarks
from venule.field import Retina
from venule.reasons import Blank


def implausible_field(retina: Retina) -> Blank | None:
    return None


def implausible(retina: Retina, landmarks: Landmarks) -> Blank | None:
    return None
