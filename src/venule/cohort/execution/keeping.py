"""Putting one result into its folder, and taking one out, so that a kill at any step is safe."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from venule.cohort.execution.tasks import Outcome, Task
from venule.cohort.inputs import corrected_masks
from venule.cohort.store import Store, Stored
from venule.cohort.store.digests import file_digest
from venule.cohort.store.paths import MASK, OUTPUTS, mask_path, output_paths, remove_outputs


def keep(store: Store, task: Task, outcome: Outcome, replacing: Sequence[str] = OUTPUTS) -> None:
    """Remove the old files, store the row, move the new files in.

    A kill between any two steps leaves a row that lacks a file, and is therefore done again. It
    never leaves a mask of ours that the store would take for a user's correction.
    """
    name = task.name
    corrected_masks.take_in(store, {name: outcome.photograph or ""})  # painted on meanwhile
    old = store.stored(name)
    photograph = outcome.photograph or old.corrected_on or old.photograph
    correction = None
    if photograph and task.job.takes_corrections:
        correction = corrected_masks.correction_digest(store, photograph)
    in_place = correction is not None and correction == old.corrected_mask
    if not in_place:
        corrected_masks.release(store, name)
    remove_outputs(store.folder, name, [each for each in replacing if each != MASK or not in_place])

    outputs = [each for each in outcome.outputs if each != MASK or not correction]
    own_mask = old.own_mask if photograph == old.corrected_on else None
    if outcome.staging and MASK in outputs:
        own_mask = file_digest(mask_path(outcome.staging, name))
    if outcome.stamp:
        store.remember(f"file:{name}", outcome.stamp, outcome.photograph)
    stored = Stored(
        status=outcome.row["status"],
        basis=task.basis(outcome.photograph, outcome.row["status"]),
        outputs=" ".join(outputs),
        own_mask=own_mask,
        corrected_on=photograph,
        photograph=photograph,
        corrected_mask=correction if in_place else None,
        corrected="corrected" in outcome.row,
    )
    store.save(name, stored, outcome.row)

    if outcome.staging:
        move_in(outcome.staging, store.folder, name, outputs)
    if photograph and correction and not in_place:
        corrected_masks.lay_out(store, name, photograph)
    corrected_masks.mask_digest(store, name)  # so that the next run knows its stamp


def move_in(staging: Path, out: Path, name: str, outputs: Sequence[str]) -> None:
    for output in outputs:
        staged, final = output_paths(staging, name, output), output_paths(out, name, output)
        for source, target in zip(staged, final, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    shutil.rmtree(staging, ignore_errors=True)


def drop(store: Store, name: str) -> None:
    """Remove a name's result and files. What a user corrected stays with its photograph."""
    corrected_masks.release(store, name)
    remove_outputs(store.folder, name, OUTPUTS)
    store.forget(name)
