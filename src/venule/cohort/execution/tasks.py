"""One file's task: what goes to a helper process, and what comes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from venule.analysis.row import FAILED, ResultRow, make_row
from venule.biomarkers.vessel_table import VESSEL_COLUMNS
from venule.cohort.execution.job import Job
from venule.cohort.inputs.corrected_landmarks import NONE, LandmarkCorrection
from venule.cohort.store import Stated
from venule.columns import BLANKS, CAUSES
from venule.reasons import Blank, columns_by_cause

VESSELS = "venule:vessels"  # a stored row's key for its trunks, each a list by `VESSEL_COLUMNS`


@dataclass(frozen=True)
class Task:
    """One file, with all that is known of it.

    Attributes:
        photograph: The file's digest, if the run has read it. The corrections are of that content.
        correction: From corrections.csv.
        digests: Of the other files that it reads: disc_mask, field_mask, and mask for a user's.
        known_as: A name under which this photograph may have been analysed already.
    """

    job: Job
    out: Path
    name: str
    path: Path
    stated: Stated
    photograph: str | None = None
    correction: LandmarkCorrection = NONE
    digests: dict[str, str] = field(default_factory=dict)
    known_as: str | None = None

    def basis(self, photograph: str | None, status: str) -> str:
        stated = None if self.job.settings.quality_only else self.stated
        return self.job.basis(photograph, status, stated, self.correction, self.digests)


@dataclass(frozen=True)
class Outcome:
    """A row as it is stored, and the files that wait in a staging folder of their own."""

    row: dict[str, Any]
    photograph: str | None = None  # the file's digest, if it could be read
    stamp: str = ""
    staging: Path | None = None
    outputs: list[str] = field(default_factory=list)


def stored_form(row: ResultRow) -> dict[str, Any]:
    """The values, and each cause of a blank once, as [code, words, columns]."""
    blanks = [[b.code, b.text, names] for b, names in columns_by_cause(row.blanks).items()]
    causes = [[cause.code, cause.text] for cause in row.causes]
    vessels = [[each[column.name] for column in VESSEL_COLUMNS] for each in row.vessels]
    return row.values | {BLANKS: blanks, CAUSES: causes, VESSELS: vessels}


def failure(task: Task, cause: Blank) -> Outcome:
    facts = task.stated.facts
    cells = {"image": task.name, "status": FAILED, **facts.cells()}
    if facts.laterality:
        cells |= {"laterality": facts.laterality, "laterality_source": "stated"}
    return Outcome(stored_form(make_row(task.job.columns, cells, [cause])))
