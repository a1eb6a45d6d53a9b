"""What a helper process does with one file.

It writes only into a staging folder of its own. The run moves the files into place.
"""

import errno
import math
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from venule import biomarkers
from venule.analysis import Analysis, analyze, remeasure
from venule.cohort.execution.job import Job, output_paths
from venule.cohort.inputs.manifest import DISC, FOVEA
from venule.cohort.results.store import STAGING_FOLDER, file_digest, is_result_folder, stamp
from venule.drawing.pictures import write_jpeg
from venule.errors import PhotographError, UsageError, VenuleError
from venule.field import find_field
from venule.io.files import replacing
from venule.io.images import read_photograph, read_rgb
from venule.labels import encode_mask, labels_from_colours
from venule.report import write_assets

STATED = ("um_per_px", "scale_source", "axial_length_mm", "laterality")
LARGEST_VESSEL_SHARE = 0.35  # of the image; real labels stay under 0.2


@dataclass(frozen=True)
class Task:
    job: Job
    out: Path
    name: str
    path: Path
    given: dict[str, Any]
    digests: dict[str, str | None]  # of the other files that it reads; "mask" for a corrected one
    mask_for: str | None = None  # the digest of the photograph that corrections were made on


@dataclass(frozen=True)
class Outcome:
    row: dict[str, Any]
    stamp: str = ""
    digest: str | None = None  # of the file; None if it changed while it was being read
    staging: Path | None = None
    outputs: list[str] = field(default_factory=list)


def failure(task: Task, reason: str) -> Outcome:
    stated = {key: task.given.get(key) for key in STATED}
    return Outcome(typed(task, stated | {"status": "failed", "reason": reason}))


def attempt(task: Task, work: Callable[[Task], Outcome]) -> Outcome:
    """Whatever is wrong with one file fails its row. A wrong call or a full disk stops the run."""
    task.job.check_here()
    if not is_result_folder(task.out):
        raise UsageError(f"a worker cannot see {task.out}: all need the same file system")
    try:
        before = stamp(task.path)
    except OSError as error:
        return failure(task, f"the file cannot be opened: {error.strerror}")
    if not task.path.is_file():
        return failure(task, "not a regular file")
    try:
        outcome = work(task)
    except VenuleError as error:
        return failure(task, str(error))
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return failure(task, "the name is too long for its mask and overlay")
    except Exception as error:
        return failure(task, f"a fault in venule: {error!r}")
    try:
        digest = file_digest(task.path)
        return replace(outcome, stamp=before, digest=digest if stamp(task.path) == before else None)
    except OSError:  # it has just been moved away
        return outcome


def gate(task: Task) -> Outcome:
    """Only the field and the grade, with nothing written."""
    options: dict[str, Any] = task.job.options | {"quality_only": True}
    return Outcome(analyze(task.path, **options).to_dict())


def photograph(task: Task) -> Outcome:
    job, given = task.job, task.given
    photo = read_photograph(task.path)
    if job.dicom_spacing and photo.um_per_px and "um_per_px" not in given:
        given = given | {"um_per_px": photo.um_per_px, "scale_source": "dicom"}
    diameter_px = find_field(photo.rgb).diameter_px if "um_per_px" in given else None
    given, scale_note = with_plausible_scale(given, diameter_px)
    eye = analyze(
        photo.rgb,
        name=task.name,
        um_per_px=given.get("um_per_px"),
        axial_length_mm=given.get("axial_length_mm"),
        laterality=given.get("laterality") or photo.laterality,
        **job.options,
    )
    del photo
    eye, corrected = _corrected(eye, task)
    row = eye.to_dict() | {key: given[key] for key in STATED if key in given}
    row["corrected"] = ", ".join(corrected) or None
    if eye.measurements is not None:
        row["reason"] = "; ".join(filter(None, (scale_note, row["reason"]))) or None
    elif "mask" in task.digests or "landmarks_file" in given:
        row["reason"] = f"{row['reason']}; not measured, so its corrections are not applied"
    staging = task.out / STAGING_FOLDER / uuid.uuid4().hex
    outputs = _write(eye, job, staging, mask="mask" not in corrected)
    return Outcome(typed(task, row), staging=staging, outputs=outputs)


def with_plausible_scale(given: dict[str, Any], diameter_px: float | None) -> tuple[dict, str]:
    """Drop a scale that does not fit this field, and say why."""
    try:
        if "um_per_px" in given:
            biomarkers.check_scale(given["um_per_px"], diameter_px)
    except UsageError as error:
        rest = {key: given[key] for key in given if key not in ("um_per_px", "scale_source")}
        return rest, f"scale refused ({given['scale_source']}): {error}"
    return given, ""


def read_labels(path: Path) -> np.ndarray:
    labels = labels_from_colours(read_rgb(path))
    if np.count_nonzero(labels) > LARGEST_VESSEL_SHARE * labels.size:
        raise PhotographError("no label image: expected red and blue vessels on black")
    return labels


def typed(task: Task, values: dict[str, Any]) -> dict[str, Any]:
    """A row of plain values for the job's columns, without its blanks."""
    values = values | {"image": task.name}
    for name, columns in (("disc", DISC), ("fovea", FOVEA)):
        values |= zip(columns, values.get(name) or (), strict=False)
    row: dict[str, Any] = {
        column.name: column.type(value)
        for column in task.job.columns
        if (value := values.get(column.name)) is not None
    }
    return {key: row[key] for key in row if type(row[key]) is not float or math.isfinite(row[key])}


def _corrected(eye: Analysis, task: Task) -> tuple[Analysis, list[str]]:
    """Apply the user's corrections, and name them. A mask that was only saved again is none."""
    if eye.labels is None:
        return eye, []
    if "landmarks_file" in task.given:
        _check_same_photograph(task, task.out / task.given["landmarks_file"])
    changes = {key: tuple(task.given[key]) for key in ("disc", "fovea") if key in task.given}
    labels = _corrected_labels(task, eye.labels.shape) if "mask" in task.digests else None
    if labels is not None and np.array_equal(labels, eye.labels):
        labels = None
    corrected = [*["mask"] * (labels is not None), *changes]
    return (remeasure(eye, labels, **changes) if corrected else eye), corrected


def _corrected_labels(task: Task, shape: tuple[int, ...]) -> np.ndarray:
    (path,) = output_paths(task.out, task.name, "mask")
    try:
        labels = read_labels(path)
    except PhotographError as error:
        raise PhotographError(f"its corrected mask: {error}") from error
    if labels.shape != shape:
        sizes = f"{labels.shape[1]} x {labels.shape[0]} px, not {shape[1]} x {shape[0]}"
        raise PhotographError(f"its corrected mask is {sizes}")
    _check_same_photograph(task, path)
    return labels


def _check_same_photograph(task: Task, correction: Path) -> None:
    status = task.path.stat()
    replaced_later = max(status.st_mtime_ns, status.st_ctime_ns) > correction.stat().st_mtime_ns
    if replaced_later and task.mask_for not in (None, file_digest(task.path)):
        raise PhotographError(
            f"the photograph changed after it was corrected in {correction.name}: "
            "check the correction and save it again, or delete it"
        )


def _write(eye: Analysis, job: Job, staging: Path, *, mask: bool) -> list[str]:
    outputs = []
    if job.pictures and mask and eye.labels is not None:
        with replacing(*output_paths(staging, eye.name, "mask")) as scratch:
            scratch.write_bytes(encode_mask(eye.labels))
        outputs.append("mask")
    if job.pictures:
        write_jpeg(eye.overlay(), *output_paths(staging, eye.name, "overlay"))
        outputs.append("overlay")
    if job.report:
        write_assets(eye, staging)
        outputs.append("report")
    return outputs
