"""What the page can ask of a result folder. No call takes longer in a larger cohort."""

import json
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from venule.analysis import Analysis, Corrections, with_corrections
from venule.cohort import verdicts
from venule.cohort.editing import ChangedMeanwhileError, OpenEye, open_eye, save_eye
from venule.cohort.execution.job import Job
from venule.cohort.execution.repeating import stored_job
from venule.cohort.store import Store, reviewing
from venule.columns import DIGEST
from venule.errors import UsageError, VenuleError
from venule.io.images import read_photograph
from venule.report.assets import layers_of
from venule.report.cells import page_cells, short_digest
from venule.review import backlog
from venule.review.edits import Edit, corrections_after, course_through, outline_of
from venule.review.pictures import TILE_PX
from venule.review.publishing import Publisher
from venule.review.undoing import Step, Steps

OPEN_EYES = 3  # the one on show, the next, and one more for a second tab
VERDICT_TYPES = {"excluded": bool, "note": str}


@dataclass(frozen=True)
class Trial:
    """An edit whose result is known already, so that making it only has to store it."""

    before: Analysis
    edit: Edit
    after: Analysis


class Desk:
    """One review of a result folder, which any number of tabs may share."""

    def __init__(self, out: Path) -> None:
        with reviewing(out) as store:
            store.check_finished()
            self._as_run = Job(**store.get("job"))
            if self._as_run.reads_labels:
                raise UsageError(f"{out} holds measures of label images, and no photographs")
            backlog.create(store)
            behind = backlog.latest(store)
        self.out, self.publisher = out, Publisher(out)
        self._todays_job: Job | None = None
        self._eyes: dict[str, OpenEye] = {}  # the latest last
        self._steps: dict[str, Steps] = {}
        self._trial: Trial | None = None
        self._one_at_a_time = threading.RLock()
        self._reading = threading.Lock()
        # By the findings too, which stay through edits but not when a run finds another file.
        self._read = lru_cache(OPEN_EYES - 1)(lambda path, _: read_photograph(path).rgb)
        self._follow = lru_cache(1)(  # a course that was shown need not be found again to be added
            lambda eye, clicks: course_through(eye, clicks, self.photograph(eye.name))
        )
        if behind:
            self.publisher.wake()

    def eye(self, image: str) -> dict[str, Any]:
        """All that the page shows of one photograph."""
        with self._one_at_a_time, reviewing(self.out) as store:
            store.input(image)
            try:
                eye = self._open(store, image)
            except VenuleError as error:
                return self._row(store, image) | {"why_not_editable": _sentence(error)}
            return self._row(store, image) | self._editing(eye)

    def prepare(self, image: str) -> None:
        """Read what an eye's first edit and first zoom would have to wait for."""
        self.photograph(image)

    def outline(self, image: str, revision: str, edit: Edit) -> dict[str, Any]:
        analysis = self._as_seen(image, revision).analysis
        return outline_of(analysis, edit, self._follow)

    def trial(self, image: str, revision: str, edit: Edit) -> dict[str, Any]:
        """The values that an edit would give."""
        with self._one_at_a_time:
            eye = self._as_seen(image, revision)
            self._trial = Trial(eye.analysis, edit, self._edited(eye, edit))
            return {"values": self._trial.after.to_dict()}

    def edit(self, image: str, revision: str, reviewer: str, edit: Edit) -> dict[str, Any]:
        """Make an edit, or an "undo" or a "redo", and store it.

        Raises:
            ChangedMeanwhileError: The eye is no longer at `revision`. Nothing was stored.
        """
        with self._one_at_a_time, reviewing(self.out) as store:
            eye = self._as_seen(image, revision)
            edited, before = self._edited(eye, edit), eye.analysis.corrections
            if not _same(edited.corrections, before):
                steps = self._steps_of(eye)
                self.publisher.wake()
                with backlog.noting(store):
                    revision = save_eye(store, self._job(store), edited, reviewer, revision)
                steps.moved(edit["action"], Step.of(before, _found(edited)), revision)
                way_back = {"action": "redo" if edit["action"] == "undo" else "undo"}
                self._trial = Trial(edited, way_back, eye.analysis)
                eye = self._eyes[image] = replace(eye, analysis=edited, revision=revision)
            return self._row(store, image) | self._editing(eye)

    def verdict(
        self, image: str, photograph: str, revision: int, reviewer: str, changes: dict
    ) -> dict[str, Any]:
        """Store any of `excluded` and `note`, if the image is still the file with that digest."""
        if any(type(value) is not VERDICT_TYPES.get(field) for field, value in changes.items()):
            raise UsageError("a verdict has `excluded`, true or false, and the text of a `note`")
        with reviewing(self.out) as store:
            store.input(image)
            if photograph != short_digest(store.photograph(image)):
                raise ChangedMeanwhileError(f"{image} is another photograph now. Reload this page")
            self.publisher.wake()
            with backlog.noting(store):
                conflicts = verdicts.give(store, image, reviewer, revision, changes)
            return {"verdict": verdicts.standing_of(store, image), "conflicts": conflicts}

    def state(self, mark: int) -> dict[str, Any]:
        """The verdicts given since `mark`, and whether the tables are current."""
        with reviewing(self.out) as store:
            images, mark = verdicts.judged_since(store, mark)
            return {
                "verdicts": [(image, verdicts.standing_of(store, image)) for image in images],
                "mark": mark,
                "current": not backlog.latest(store),
                "trouble": self.publisher.trouble,
            }

    def opened(self, image: str) -> OpenEye:
        with self._one_at_a_time:
            if image not in self._eyes:
                with reviewing(self.out) as store:
                    self._open(store, image)
            return self._eyes[image]

    def photograph(self, image: str) -> np.ndarray:
        """The camera's own pixels, as RGB."""
        eye = self.opened(image)
        with self._reading:
            _ = eye.analysis.retina  # which refuses a file that has changed since its analysis
            return self._read(eye.path, eye.analysis.findings)

    def _job(self, store: Store) -> Job:
        """Asked for only by an eye, so that a folder that cannot be edited still takes verdicts."""
        if self._todays_job is None or self._as_run != Job(**store.get("job")):
            self._as_run, self._todays_job = Job(**store.get("job")), stored_job(store)
        return self._todays_job

    def _open(self, store: Store, image: str) -> OpenEye:
        stored = store.stored(image).basis
        eye = open_eye(store, self._job(store), image)
        if eye.revision != stored:  # its mask or corrections.csv had been edited by hand
            backlog.add(store)
            self.publisher.wake()
        known = self._eyes.pop(image, None)
        self._eyes[image] = known if known and known.revision == eye.revision else eye
        for old in list(self._eyes)[:-OPEN_EYES]:
            del self._eyes[old]
        return self._eyes[image]

    def _as_seen(self, image: str, revision: str) -> OpenEye:
        eye = self.opened(image)
        if eye.revision != revision:
            raise ChangedMeanwhileError(f"{image} was corrected elsewhere since you opened it")
        if eye.analysis.labels is None:
            raise UsageError(f"{image} has no vessels to correct")
        return eye

    def _steps_of(self, eye: OpenEye) -> Steps:
        name = eye.analysis.name
        if name not in self._steps or self._steps[name].revision != eye.revision:
            self._steps[name] = Steps(eye.revision)
        return self._steps[name]

    def _edited(self, eye: OpenEye, edit: Edit) -> Analysis:
        analysis, trial, action = eye.analysis, self._trial, edit.get("action")
        if trial and trial.before is analysis and trial.edit == edit:
            return trial.after
        if action in ("undo", "redo"):
            if not (steps := getattr(self._steps_of(eye), action)):
                raise UsageError(f"there is nothing to {action}")
            corrections = steps[-1].corrections(_found(analysis))
        else:
            corrections = corrections_after(analysis, edit, self._follow)
        return with_corrections(analysis, corrections)

    def _row(self, store: Store, image: str) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for _, stored, cells, digest in store.rows(image):
            row = json.loads(stored) | json.loads(cells) | {DIGEST: digest}
        if not row:
            raise UsageError(f"the run in {self.out} has not finished {image}")
        return {
            "values": row | page_cells(row, measuring=self._as_run.takes_corrections),
            "verdict": verdicts.standing_of(store, image),
        }

    def _editing(self, eye: OpenEye) -> dict[str, Any]:
        analysis, steps = eye.analysis, self._steps_of(eye)
        why_not = ""
        if analysis.labels is None:
            why_not = "Its vessels were not looked for, so there is nothing to correct."
        elif not eye.path.is_file():
            why_not = f"It cannot be corrected, as {eye.path} has gone."
        return {
            "layers": layers_of(analysis),
            "automatic": analysis.automatic if analysis.corrections else {},
            "revision": eye.revision,
            "editable": not why_not,
            "why_not_editable": why_not,
            "can_undo": bool(steps.undo),
            "can_redo": bool(steps.redo),
            "tile_px": TILE_PX,
        }


def _found(analysis: Analysis) -> np.ndarray:
    assert analysis.findings.anatomy
    return analysis.findings.anatomy.labels


def _same(one: Corrections, other: Corrections) -> bool:
    return one.labels is other.labels and (one.disc, one.fovea) == (other.disc, other.fovea)


def _sentence(error: Exception) -> str:
    return f"It cannot be corrected: {error}."
