"""Vessel density: the share of the retina that vessels cover."""

import cv2
import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.kinds import GROUPS, PLURALS
from venule.biomarkers.regions import WHOLE_FIELD, ZONE_C, Region
from venule.biomarkers.resolved import THINNEST_BY_AREA, resolved
from venule.biomarkers.uncertainty import Uncertainty
from venule.reasons import NO_FIELD, Blank

METHOD = (
    "Density is the share of the visible retina, without shadow and glare, that is covered by "
    f"vessels wider than {THINNEST_BY_AREA} disc radii."
)
OUT_OF_VIEW = Blank("region_out_of_view", "a region is out of view")


def density(kind: str, region: Region = WHOLE_FIELD) -> Biomarker:
    definition = f"Share that {PLURALS[kind]} cover of what can be seen of {region.described}"
    if region is WHOLE_FIELD:
        definition = f"Share of the visible retina that {PLURALS[kind]} cover"
    return Biomarker(
        region.column(kind, "density"),
        "",
        definition,
        lambda eye: _share_covered(eye, kind, region),
        title=region.titled(f"{kind.capitalize()} density"),
        group=GROUPS[kind],
        method=METHOD,
        uncertainty=Uncertainty(
            ZONE_C.column("vessel_density") if region.name else "vessel_density"
        ),
    )


def _share_covered(eye: Eye, kind: str, region: Region) -> Value:
    if not eye.has_field:
        return NO_FIELD
    mask, retina = _retina_in(eye, region)
    return _sum(resolved(eye, kind, THINNEST_BY_AREA), mask) / retina if retina else OUT_OF_VIEW


@once_per_eye
def _retina_in(eye: Eye, region: Region) -> tuple[np.ndarray | None, float]:
    """The region's mask, and how much of it can be seen."""
    mask = region.mask(eye)
    return mask, _sum(eye.seen, mask)


def _sum(layer: np.ndarray, mask: np.ndarray | None) -> float:
    return cv2.norm(layer, cv2.NORM_L1, mask)
