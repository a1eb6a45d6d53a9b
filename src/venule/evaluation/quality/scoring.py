"""Scoring a quality model against graded photographs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from venule.datasets.grades import Graded, Track, read_retinas, untracked
from venule.errors import PhotographError, UsageError
from venule.evaluation.quality.metrics import binary_metrics, calibration_error, tasks_in
from venule.evaluation.quality.pictures import draw_curves, draw_sheet
from venule.field import Retina
from venule.io.files import replacing
from venule.io.tables import write_csv
from venule.models import Model
from venule.quality.gate import GRADES, REJECT, assess

FAILED = "failed"
CALL_COLUMNS = ("image", "label", "grade", "score", "reason")


@dataclass(frozen=True)
class Call:
    """What the gate said of one photograph. One that failed counts as refused, at score 0."""

    graded: Graded
    grade: str
    score: float
    reason: str

    @property
    def kept(self) -> bool:
        return self.grade not in (REJECT, FAILED)

    @property
    def right(self) -> bool:
        return self.kept == (self.graded.grade != REJECT)


def make_calls(
    graded: Sequence[Graded], model: Model, threshold: float | None = None, track: Track = untracked
) -> list[Call]:
    def call(each: Graded, retina: Retina | None) -> Call:
        if retina is None:
            return Call(each, FAILED, 0.0, "no field of view")
        try:
            quality = assess(retina, model, threshold)
        except PhotographError as error:
            return Call(each, FAILED, 0.0, str(error))
        return Call(each, quality.grade, quality.score, quality.reason)

    return [call(*pair) for pair in read_retinas(graded, track)]


def score_calls(calls: Sequence[Call]) -> dict[str, Any]:
    """The metrics of each task that the labels allow, and the grades given to each label."""
    labels, kept, score = _arrays(calls)
    gradable = labels != REJECT
    pairs = [(call.graded.grade, call.grade) for call in calls]
    return {
        "kept": float(kept.mean()),
        "calibration_error": calibration_error(gradable, score),
        "tasks": {
            task: binary_metrics(gradable[rows], kept[rows], score[rows])
            for task, rows in tasks_in(labels).items()
        },
        "grades": {
            label: {grade: pairs.count((label, grade)) for grade in (*GRADES, FAILED)}
            for label in sorted(set(labels.tolist()), key=lambda name: (name == REJECT, name))
        },
    }


def check_out(out: Path) -> None:
    """Refuse a folder that holds anything but an earlier evaluation."""
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not (out / "calls.csv").exists()):
        raise UsageError(f"{out} holds other files; use a new folder")


def write_evaluation(calls: Sequence[Call], scores: dict[str, Any], out: Path) -> None:
    """The calls, the metrics, the ROC curves and confusion matrices, and two sheets."""
    rows = ((c.graded.path.as_posix(), c.graded.grade, c.grade, c.score, c.reason) for c in calls)
    write_csv(
        out / "calls.csv", CALL_COLUMNS, (dict(zip(CALL_COLUMNS, r, strict=True)) for r in rows)
    )
    with replacing(out / "metrics.json") as scratch:
        scratch.write_text(json.dumps(scores, indent=2) + "\n")
    labels, _, score = _arrays(calls)
    draw_curves(labels, score, scores["tasks"], out / "curves.png")
    for name, right in (("right", True), ("wrong", False)):
        chosen = sorted((call for call in calls if call.right == right), key=lambda c: c.score)
        captions = [f"{c.graded.grade}, called {c.grade} ({c.score:.2f})" for c in chosen]
        draw_sheet([call.graded.path for call in chosen], captions, out / f"{name}.jpg")


def _arrays(calls: Sequence[Call]) -> tuple[np.ndarray, ...]:
    columns = zip(*((call.graded.grade, call.kept, call.score) for call in calls), strict=True)
    return tuple(map(np.array, columns))
