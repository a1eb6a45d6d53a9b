"""Correcting one eye of a result folder, in a time that does not grow with the cohort.

An edit is written where a user would write it, as a mask and a row of corrections.csv, so a later
run finds the same corrections and has nothing to do.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from venule.analysis import Analysis
from venule.cohort.changes import refresh_changes
from venule.cohort.execution.job import Job
from venule.cohort.execution.keeping import keep, move_in
from venule.cohort.execution.planning import is_done, task_for
from venule.cohort.execution.tasks import Task
from venule.cohort.execution.work import attempt, outcome_of, result
from venule.cohort.inputs import corrected_masks
from venule.cohort.inputs.corrected_landmarks import NONE, CorrectionSheet, LandmarkCorrection
from venule.cohort.results.reading import stored_eye
from venule.cohort.store import Store
from venule.cohort.store.opening import one_at_a_time
from venule.cohort.store.paths import ANALYSIS, MASK, OVERLAY, REPORT, corrected_mask_path
from venule.errors import UsageError
from venule.io.files import replacing
from venule.labels import encode_mask


class ChangedMeanwhileError(UsageError):
    """Someone else corrected the eye since it was opened."""


@dataclass(frozen=True)
class OpenEye:
    analysis: Analysis
    path: Path  # of the photograph
    revision: str  # changes with every correction, and whenever a run changes the result


def open_eye(store: Store, job: Job, name: str) -> OpenEye:
    """An eye with all its corrections. If files were edited by hand, it is measured again first.

    Args:
        store: From `reviewing`.
        job: From `stored_job`.
        name: The image.

    Raises:
        UsageError: There is no such image, or its row failed.
    """
    with one_at_a_time(store, "edit"):
        task = _current_task(store, job, name)
        stored_with = store.get("job")
        if (stored_with["version"], stored_with["checksums"]) != (job.version, job.checksums):
            raise UsageError(
                f"{store.folder} was made by another release, or with other models. "
                f"Run `venule measure {store.folder}` first"
            )
        stored = store.stored(name)
        # Pictures that only wait for `draw_eye` are no reason to measure again.
        as_if_drawn = stored._replace(outputs=f"{stored.outputs} {OVERLAY} {REPORT}")
        if not is_done(store, task, as_if_drawn) and task.path.exists():
            keep(store, task, attempt(task, result))
        return OpenEye(stored_eye(store, name, job.settings), task.path, store.stored(name).basis)


def save_eye(store: Store, job: Job, analysis: Analysis, reviewer: str, revision: str) -> str:
    """Store an eye's corrections, its mask and its row. `draw_eye` brings its pictures up to date.

    Args:
        store: From `reviewing`.
        job: From `stored_job`.
        analysis: From `with_corrections` on the opened eye. With no corrections, it is a reset.
        reviewer: Who made them.
        revision: That of the eye as it was opened, or last saved.

    Returns:
        The new revision.

    Raises:
        ChangedMeanwhileError: Nothing was stored.
    """
    name, corrections = analysis.name, analysis.corrections
    with one_at_a_time(store, "edit"):
        task, stored = _current_task(store, job, name), store.stored(name)
        if not revision == stored.basis == task.basis(task.photograph, stored.status):
            raise ChangedMeanwhileError(f"{name} was corrected elsewhere since you opened it")
        assert task.photograph
        if corrections.labels is None:
            corrected_masks.undo(store, task.photograph)
        else:
            with replacing(corrected_mask_path(store.folder, task.photograph)) as scratch:
                scratch.write_bytes(encode_mask(corrections.labels))
        disc, fovea = (
            list(each) if each else None for each in (corrections.disc, corrections.fovea)
        )
        now = datetime.now(UTC).isoformat(timespec="seconds")
        signed = LandmarkCorrection(disc, fovea, reviewer.strip() or None, now)
        sheet = CorrectionSheet(store.folder, {name: task.photograph})
        sheet.put(name, task.photograph, signed if corrections else NONE)
        sheet.save()
        task = task_for(store, job, store.input(name), task.photograph, sheet.by_photograph())
        keep(store, task, outcome_of(task, analysis, (MASK, ANALYSIS)), (MASK, ANALYSIS))
        return store.stored(name).basis


def draw_eye(store: Store, job: Job, analysis: Analysis, revision: str) -> None:
    """Write the overlay and the report's pictures of a saved eye, unless it has changed since."""
    name, pictures = analysis.name, (OVERLAY, REPORT)
    task = task_for(store, job, store.input(name), store.photograph(name), {}, painted=False)
    staging = outcome_of(task, analysis, pictures).staging
    assert staging
    with one_at_a_time(store, "edit"):
        current = (stored := store.stored(name)).basis == revision
        move_in(staging, store.folder, name, pictures if current else ())
        if current:
            outputs = dict.fromkeys((*stored.outputs.split(), *pictures))
            store.update(name, stored._replace(outputs=" ".join(outputs)))
    if current:  # outside the lock, as it takes longer than an edit may wait
        refresh_changes(store, name)


def undrawn(store: Store) -> list[str]:
    """The eyes that were saved, but not drawn since. This alone reads the whole cohort."""
    query = """SELECT image FROM results JOIN inputs USING (image)
    WHERE instr(outputs, ?) AND NOT instr(outputs, ?)"""
    return [name for (name,) in store.database.execute(query, (ANALYSIS, OVERLAY)).fetchall()]


def _current_task(store: Store, job: Job, name: str) -> Task:
    file, photograph = store.input(name), store.photograph(name)
    corrected_masks.take_in(store, {name: photograph})
    moved = CorrectionSheet(store.folder, {name: photograph}).by_photograph()
    return task_for(store, job, file, photograph, moved)
