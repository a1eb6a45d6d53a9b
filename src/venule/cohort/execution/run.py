"""One run: find what is left, do it, and store each result as it comes."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from venule.cohort.execution.job import Job, output_paths
from venule.cohort.execution.label_task import label_image
from venule.cohort.execution.pool import Pool
from venule.cohort.execution.tasks import Outcome, Task, attempt, failure, photograph
from venule.cohort.execution.worker import WorkerLostError
from venule.cohort.results.store import Input, Store, Stored
from venule.errors import UsageError

ASIDE_FOLDER = ".aside"  # the report's pictures of images that have left the cohort

Progress = Callable[[str, int, int], None]  # the step, how many are done, and of how many


@dataclass(frozen=True)
class Run:
    store: Store
    job: Job
    inputs: Sequence[Input]
    tasks: list[Task]  # those of the inputs that are left
    pool: Pool
    progress: Progress


def plan(store: Store, job: Job, inputs: Sequence[Input], *, absent_ok: bool = False) -> list[Task]:
    """A task for each input whose stored result is missing or out of date.

    With `absent_ok`, a file that is away counts as unchanged.
    """
    tasks = []
    for name, path, given, _ in inputs:
        stored = store.stored(name)
        digests: dict[str, str | None] = {
            key: store.digest(f"{key}:{name}", Path(given[key]))
            for key in ("disc_mask", "field_mask")
            if key in given
        }
        if job.command == "analyze" and (mask := _mask(store, name)) not in (None, stored.own_mask):
            digests["mask"] = mask
        if stored.status != "failed":  # a failure may have been the machine's, and is tried again
            file = store.digest(f"file:{name}", path, if_missing_as_last=absent_ok)
            same = stored.basis == job.basis(stored.status, given, digests | {"file": file})
            if file and same and _has_outputs(store, job, name, stored):
                continue
        if absent_ok and not path.exists():
            if stored.basis and stored.status == "failed" and "mask" not in digests:
                continue
            raise UsageError(
                f"{path} is missing. Run `venule analyze` on where the photographs are now, with "
                "the same result folder: that applies the corrections too"
            )
        tasks.append(Task(job, store.folder, name, path, given, digests, stored.mask_for))
    return tasks


def execute(run: Run) -> None:
    store, inputs, tasks = run.store, run.inputs, run.tasks
    for name in set(store.names()) - {each.name for each in inputs}:
        _move(name, "report", store.folder, store.folder / ASIDE_FOLDER)
    store.set_inputs(inputs, {task.name for task in tasks})
    store.commit()
    reused = len(inputs) - len(tasks)
    run.progress("Analysing", reused, len(inputs))
    work = partial(attempt, work=label_image if run.job.command == "measure" else photograph)
    for done, (task, outcome) in enumerate(run.pool.map(work, tasks), reused + 1):
        lost = isinstance(outcome, WorkerLostError)
        _keep(store, task, failure(task, f"{outcome}, twice") if lost else outcome)
        run.progress("Analysing", done, len(inputs))
    store.commit()


def _keep(store: Store, task: Task, outcome: Outcome) -> None:
    """Remove the old files, store the row, move the new files in.

    A kill between any two steps leaves a row that lacks a file, and is therefore done again. It
    never leaves a mask of ours that the store would take for a user's correction.
    """
    out, name, old = store.folder, task.name, store.stored(task.name)
    outputs = list(outcome.outputs)
    found = _mask(store, name)
    only_saved_again = "mask" in outputs and found == task.digests.get("mask")
    corrected = found not in (None, old.own_mask) and not only_saved_again
    for output in ("overlay", "report") if corrected else ("mask", "overlay", "report"):
        for path in filter(os.path.lexists, output_paths(out, name, output)):
            path.unlink()
    digests = task.digests | {"file": outcome.digest}
    own_mask = old.own_mask
    if "mask" in outputs and outcome.staging:
        digests.pop("mask", None)
        if corrected:  # while the task ran; the next run takes it in
            outputs.remove("mask")
        else:
            own_mask = store.digest(f"mask:{name}", *output_paths(outcome.staging, name, "mask"))
    status = outcome.row["status"]
    mask_for = outcome.digest if task.job.measures(status) else old.mask_for
    basis = task.job.basis(status, task.given, digests)
    store.remember(f"file:{name}", outcome.stamp, outcome.digest)
    store.save(name, Stored(status, basis, " ".join(outputs), own_mask, mask_for), outcome.row)
    if outcome.staging:
        for output in outputs:
            _move(name, output, outcome.staging, out)
        shutil.rmtree(outcome.staging, ignore_errors=True)
        _mask(store, name)  # so that the next run knows its stamp


def _mask(store: Store, name: str) -> str | None:
    return store.digest(f"mask:{name}", *output_paths(store.folder, name, "mask"))


def _has_outputs(store: Store, job: Job, name: str, stored: Stored) -> bool:
    def present(output: str) -> bool:
        return all(map(os.path.exists, output_paths(store.folder, name, output)))

    outputs = stored.outputs.split()
    if not all(present(output) for output in outputs if output != "report"):
        return False
    if not job.report or ("report" in outputs and present("report")):
        return True
    _move(name, "report", store.folder / ASIDE_FOLDER, store.folder)
    return "report" in outputs and present("report")


def _move(name: str, output: str, source: Path, target: Path) -> None:
    for old, new in zip(
        *(output_paths(root, name, output) for root in (source, target)), strict=True
    ):
        if old.exists():
            new.parent.mkdir(parents=True, exist_ok=True)
            old.replace(new)
