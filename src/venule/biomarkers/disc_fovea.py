"""The distance from the disc to the fovea: a scale that the size of the disc does not move."""

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.units import DISC_DIAMETERS, MICROMETRES, PIXELS, LengthUnit

GROUP = "Disc and fovea"
METHOD = (
    "Lengths were also expressed as shares of the distance from the disc's centre to the fovea."
)


def _distance(unit: LengthUnit) -> Biomarker:
    return Biomarker(
        f"disc_fovea_{unit.suffix}",
        unit.name,
        "Distance from the disc's centre to the fovea, which is the unit of the columns in _df",
        lambda eye: unit.of(abs(eye.to_fovea), eye),
        title="Disc-fovea distance",
        group=GROUP,
        method=METHOD,
    )


DISC_FOVEA_DISTANCES = tuple(map(_distance, (PIXELS, DISC_DIAMETERS, MICROMETRES)))
