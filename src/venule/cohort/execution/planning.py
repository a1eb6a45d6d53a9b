"""Which results are missing or out of date."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from venule.analysis.row import FAILED
from venule.cohort.execution.job import Job
from venule.cohort.execution.tasks import Task
from venule.cohort.inputs.corrected_landmarks import LandmarkCorrection, correction_of
from venule.cohort.inputs.corrected_masks import corrected_photographs, correction_digest
from venule.cohort.store import Input, Store, Stored
from venule.cohort.store.paths import MASK, mask_path, output_paths
from venule.errors import UsageError

Moved = Mapping[str, Mapping[str, LandmarkCorrection]]  # by photograph, and then by name


def identify(
    store: Store, files: Mapping[str, Path], *, thoroughly: bool, absent_ok: bool = False
) -> dict[str, str]:
    """The digest of each file, by name; empty for one that is unreadable, or was not read.

    A new file is read here only if something stored may belong to it: if an image has left, which
    may be a renaming, or with `thoroughly`. Otherwise the worker that analyses it does so.
    With `absent_ok`, a file that is away counts as unchanged.
    """
    analysed = store.analysed()
    thoroughly = thoroughly or not analysed.keys() <= files.keys()
    photographs = {}
    for name, path in files.items():
        digest = None
        if thoroughly or name in analysed or os.path.lexists(mask_path(store.folder, name)):
            digest = store.digest(f"file:{name}", path, if_missing_as_last=absent_ok)
        photographs[name] = "" if digest in (None, "unreadable") else str(digest)
    return photographs


def plan(
    store: Store,
    job: Job,
    inputs: Sequence[Input],
    photographs: Mapping[str, str],
    moved: Moved,
    *,
    absent_ok: bool = False,
) -> list[Task]:
    """A task for each input whose stored result is missing or out of date."""
    painted = corrected_photographs(store.folder) if job.takes_corrections else set()
    known_as = {photograph: name for name, photograph in store.analysed().items()}
    tasks = []
    for each in inputs:
        photograph, stored = photographs[each.name], store.stored(each.name)
        task = task_for(store, job, each, photograph, moved, painted=photograph in painted)
        if is_done(store, task, stored):
            continue
        if absent_ok and not each.path.exists():
            if stored.basis and stored.status == FAILED and "mask" not in task.digests:
                continue
            raise UsageError(
                f"{each.path} is missing. Run `venule analyze` on where the photographs are now, "
                "with the same result folder: that applies the corrections too"
            )
        if photograph and photograph != stored.photograph:
            task = replace(task, known_as=known_as.get(photograph))
        tasks.append(task)
    return tasks


def task_for(
    store: Store, job: Job, file: Input, photograph: str, moved: Moved, *, painted: bool = True
) -> Task:
    """One input's task. `painted` is False where it is known to have no corrected mask."""
    masks = {"disc_mask": file.stated.disc_mask, "field_mask": file.stated.field_mask}
    digests = {
        key: store.digest(f"{key}:{file.name}", Path(path)) or ""
        for key, path in masks.items()
        if path
    }
    if painted and (digest := correction_digest(store, photograph)):
        digests["mask"] = digest
    correction = correction_of(file.name, moved.get(photograph, {}))
    return Task(
        job,
        store.folder,
        file.name,
        file.path,
        file.stated,
        photograph or None,
        correction,
        digests,
    )


def is_done(store: Store, task: Task, stored: Stored) -> bool:
    """A failure may have been the machine's, so it is never done."""
    if stored.status == FAILED or stored.basis != task.basis(task.photograph, stored.status):
        return False
    written = stored.outputs.split()
    # Not every photograph has a mask.
    wanted = [each for each in task.job.outputs if each != MASK or MASK in written]
    files = (path for each in wanted for path in output_paths(store.folder, task.name, each))
    laid_out = stored.corrected_mask == task.digests.get("mask")
    return laid_out and set(wanted) <= set(written) and all(map(os.path.exists, files))
