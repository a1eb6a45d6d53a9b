"""What is known of one photograph."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from venule.analysis.corrections import Corrections
from venule.analysis.facts import Facts
from venule.analysis.findings import NOT_STORED, Anatomy, Findings
from venule.analysis.row import (
    NO_SIDE,
    NOT_CORRECTED,
    OK,
    REJECTED,
    ResultRow,
    landmark_cells,
    make_row,
)
from venule.analysis.settings import Settings
from venule.anatomy.landmarks import Landmarks
from venule.anatomy.vessels import Vessels
from venule.biomarkers import MAIN, Measurements
from venule.columns import COVARIATE_COLUMNS
from venule.drawing import notebook
from venule.drawing.overlay import draw_overlay
from venule.field import Field, Retina
from venule.quality import Quality
from venule.reasons import Blank

IN_NOTEBOOKS = ("status", "quality_score", "quality_grade", "laterality", "centring", *MAIN)
NO_DISC_IN_VIEW = Blank("no_disc", "no optic disc in view")
NO_FOVEA_IN_VIEW = Blank("no_fovea", "no fovea in view")
NOT_APPLIED = Blank("not_applied", "not measured, so its corrections are not applied")


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """The result of `venule.analyze` or `venule.read_eye`, in the photograph's own pixels.

    Attributes:
        name: The photograph's name in the tables.
        findings: What the networks found, before any correction.
        facts: The side, the scale and the axial length, as far as they are stated.
        corrections: What a user put in place of the findings.
        anatomy: The landmarks and the vessels that were measured. None if there are none.
        measurements: The biomarkers and the traced trees. None with `anatomy`.
        withheld: Why it cannot be measured.
        automatic: The main measures as they are without the corrections.
        settings: How it was analysed.
    """

    name: str
    findings: Findings
    facts: Facts
    corrections: Corrections = field(default_factory=Corrections)
    anatomy: Anatomy | None = None
    measurements: Measurements | None = None
    withheld: Blank | None = None
    automatic: dict[str, float | None] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings, metadata=NOT_STORED)

    @property
    def quality(self) -> Quality:
        return self.findings.quality

    @property
    def retina(self) -> Retina:
        """The photograph, cropped to its field of view."""
        return self.findings.retina

    @property
    def field_of_view(self) -> Field:
        return self.findings.field

    @property
    def landmarks(self) -> Landmarks | None:
        return self.anatomy.landmarks if self.anatomy else None

    @property
    def labels(self) -> np.ndarray | None:
        """The mask, as (rows, columns): 0 background, 1 artery, 2 vein, 3 crossing, 4 unknown."""
        return self.anatomy.labels if self.anatomy else None

    @property
    def vessels(self) -> Vessels | None:
        """The network's probabilities. A stored eye has none."""
        return self.anatomy.vessels if self.anatomy else None

    @property
    def status(self) -> str:
        return REJECTED if self._causes else OK

    @property
    def reason(self) -> str | None:
        """Why the photograph was rejected, and why any measure is blank."""
        return self.to_dict()["reason"]

    @property
    def blanks(self) -> dict[str, Blank]:
        """For each blank cell of its row, the cause: a code and its words."""
        return self.row.blanks

    def to_dict(self) -> dict[str, Any]:
        """The photograph's row of results.csv, with None for a blank."""
        return {column.name: self.row.values.get(column.name) for column in self.settings.columns}

    @cached_property
    def row(self) -> ResultRow:
        height_px, width_px = self.findings.frame.photo_shape
        cells: dict[str, object] = {
            "image": self.name,
            "status": self.status,
            "quality_score": self.quality.score,
            "quality_grade": self.quality.grade,
            "width_px": width_px,
            "height_px": height_px,
            "field_diameter_px": self.field_of_view.diameter_px,
            **self.facts.cells(),
            **self._side_cells(),
            "corrected": ", ".join(self.corrections.names if self.anatomy else ()) or NOT_CORRECTED,
        }
        if self._trusted_landmarks:
            cells |= landmark_cells(self._trusted_landmarks)
            cells["centring"] = self._trusted_landmarks.centring
        if self.anatomy:
            cells |= {c.name: getattr(self.anatomy.appearance, c.name) for c in COVARIATE_COLUMNS}
        vessels = []
        if self.measurements is not None:
            cells |= self.measurements.cells
            vessels = self.measurements.vessels
        return make_row(self.settings.columns, cells, self._causes, self._notes(), vessels)

    def overlay(self) -> np.ndarray:
        """The field of view with what was found in it, as 8-bit RGB of 1024 x 1024 px."""
        rejected = self.status == REJECTED
        return draw_overlay(self.retina, self.labels, self.landmarks, rejected=rejected)

    def plot(self, ax: Any = None) -> Any:
        """Draw the overlay on Matplotlib axes, which count the photograph's own pixels."""
        return notebook.plot(self.overlay(), self.findings.frame, self.name, ax)

    def _repr_html_(self) -> str:
        columns, values = {each.name: each for each in self.settings.columns}, self.row.values
        shown = [name for name in (*IN_NOTEBOOKS, "reason") if values.get(name) is not None]
        cells = [(columns[name], values[name]) for name in shown]
        return notebook.html(self.overlay(), self.name, cells)

    def __repr__(self) -> str:
        return f"<Analysis of {self.name!r}: {self.status}, quality {self.quality.grade}>"

    @property
    def _causes(self) -> list[Blank]:
        """What makes the photograph `rejected`."""
        cause = self.withheld or self.findings.poor_quality(self.settings)
        return [cause] if cause else []

    @property
    def _trusted_landmarks(self) -> Landmarks | None:
        mistaken = self.withheld is not None and self.withheld == self.findings.misfit
        return None if mistaken else self.landmarks

    def _side_cells(self) -> dict[str, object]:
        seen = self._trusted_landmarks
        sides = {
            "stated": self.facts.laterality,
            "file": self.findings.laterality,
            "inferred": seen.laterality if seen else None,
        }
        for source, side in sides.items():
            if side:
                return {"laterality": side, "laterality_source": source}
        return {"laterality": NO_SIDE, "laterality_source": NO_SIDE} if seen else {}

    def _notes(self) -> list[Blank]:
        notes = list(self.findings.notes)
        if self.corrections and not self.anatomy:
            notes.append(NOT_APPLIED)
        if not (seen := self._trusted_landmarks):
            return notes
        stated = self.facts.laterality or self.findings.laterality
        if stated and seen.laterality and stated != seen.laterality:
            text = f"stated to be a {stated} eye, but looks like a {seen.laterality} one"
            notes.append(Blank("side_contradicted", text))
        lacking = (
            (NO_DISC_IN_VIEW, seen.disc),
            (NO_FOVEA_IN_VIEW, seen.fovea),
            (NO_SIDE, stated or seen.laterality),
        )
        return notes + [note for note, known in lacking if not known]
