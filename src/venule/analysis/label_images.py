"""The end of the route alone, for a label image that has no photograph."""

from collections.abc import Iterable

import cv2
import numpy as np

from venule.analysis.facts import Facts
from venule.analysis.row import OK, ResultRow, landmark_cells, make_row
from venule.anatomy.landmarks import Landmarks
from venule.biomarkers import Biomarker, measure
from venule.biomarkers.catalogue import OTHER_COLUMNS, columns_of, with_ours
from venule.columns import COVARIATE_COLUMNS, Column
from venule.geometry import Circle
from venule.reasons import NO_FIELD, Blank

FROM_PHOTOGRAPHS = ("quality_score", "quality_grade", "laterality_source", "centring", "corrected")
NO_SIDE_GIVEN = Blank("no_side", "no side given")


def label_columns(biomarkers: Iterable[Biomarker]) -> tuple[Column, ...]:
    left_out = {*FROM_PHOTOGRAPHS, *(column.name for column in COVARIATE_COLUMNS)}
    others = (column for column in OTHER_COLUMNS if column.name not in left_out)
    return (*others, *columns_of(with_ours(biomarkers, photograph=False)))


def label_row(
    name: str,
    labels: np.ndarray,
    field: np.ndarray | None,
    landmarks: Landmarks,
    facts: Facts,
    biomarkers: tuple[Biomarker, ...],
) -> ResultRow:
    """Measure label codes. `field` is a boolean mask of the same (rows, columns)."""
    diameter_px = field_diameter_px(field)
    facts = facts.for_field(diameter_px)
    measurements = measure(
        labels,
        landmarks.disc,
        field=field,
        fovea=landmarks.fovea,
        um_per_px=facts.um_per_px,
        axial_length_mm=facts.axial_length_mm,
        biomarkers=biomarkers,
    )
    cells = {
        "image": name,
        "status": OK,
        "height_px": labels.shape[0],
        "width_px": labels.shape[1],
        "field_diameter_px": diameter_px or NO_FIELD,
        "laterality": facts.laterality or NO_SIDE_GIVEN,
        **landmark_cells(landmarks),
        **facts.cells(),
        **measurements.cells,
    }
    return make_row(label_columns(biomarkers), cells, vessels=measurements.vessels)


def field_diameter_px(field: np.ndarray | None) -> float | None:
    return None if field is None else float(max(cv2.boundingRect(field.view(np.uint8))[2:]))


def circle_of(mask: np.ndarray) -> Circle:
    """The circle with a boolean mask's centre and area."""
    y, x = np.nonzero(mask)
    return Circle(float(x.mean()), float(y.mean()), float(np.sqrt(len(x) / np.pi)))
