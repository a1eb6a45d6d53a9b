"""Mean calibre: the width of a tree's vessels, averaged along their length."""

import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.equivalents import NAMES
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.kinds import GROUPS, PLURALS, too_little
from venule.biomarkers.regions import WHOLE_FIELD, Region
from venule.biomarkers.uncertainty import Uncertainty
from venule.biomarkers.units import DISC_DIAMETERS

METHOD = (
    "A vessel's width is the integral of its mask across it, away from junctions and crossings; "
    "mean calibre is that width averaged along the vessels."
)


def calibre(kind: str) -> Biomarker:
    return Biomarker(
        f"{kind}_calibre",
        "px",
        f"Mean width of the {PLURALS[kind]} along their length, outside the disc",
        lambda eye: _mean_width_px(eye, kind, WHOLE_FIELD),
        title=f"{kind.capitalize()} calibre",
        group=GROUPS[kind],
        method=METHOD,
        in_every_unit=True,
        uncertainty=Uncertainty(NAMES[kind]),
    )


def regional_calibre(kind: str, region: Region) -> Biomarker:
    return Biomarker(
        f"{region.column(kind, 'calibre')}_{DISC_DIAMETERS.suffix}",
        DISC_DIAMETERS.name,
        f"Mean width of the {PLURALS[kind]} in {region.described}",
        lambda eye: DISC_DIAMETERS.of(_mean_width_px(eye, kind, region), eye),
        title=region.titled(f"{kind.capitalize()} calibre"),
        group=GROUPS[kind],
        method=METHOD,
        uncertainty=Uncertainty(NAMES[kind]),
    )


def _mean_width_px(eye: Eye, kind: str, region: Region) -> Value:
    points, widths_px = _measured_points(eye, kind)
    inside = widths_px[region.contains(eye, points)]
    return float(inside.mean()) if len(inside) else too_little(kind)


@once_per_eye
def _measured_points(eye: Eye, kind: str) -> tuple[np.ndarray, np.ndarray]:
    segments = eye.tree(kind).segments
    points = np.concatenate([[], *(each.points[each.clear] for each in segments)])
    widths_px = np.concatenate([[], *(each.widths_px[each.clear] for each in segments)])
    return points, widths_px
