"""What a helper process does with a task: read the files, take the route, write the outputs.

It writes only into a staging folder of its own. The run moves the files into place.
"""

import errno
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from venule.analysis import Analysis, Corrections, with_corrections
from venule.analysis.facts import DICOM
from venule.analysis.findings import Findings, graded, with_anatomy
from venule.analysis.label_images import circle_of, field_diameter_px, label_row
from venule.analysis.route import conclude
from venule.analysis.storage import load_analysis, save_analysis
from venule.anatomy.landmarks import Landmarks
from venule.cohort.execution.tasks import Outcome, Task, failure, stored_form
from venule.cohort.inputs import corrected_landmarks
from venule.cohort.store import is_result_folder, paths
from venule.cohort.store.digests import file_digest, stamp
from venule.drawing.pictures import write_jpeg
from venule.errors import PhotographError, UsageError, VenuleError
from venule.geometry import Circle, Point
from venule.io.files import replacing
from venule.io.images import read_photograph
from venule.io.labels import read_labels, read_mask
from venule.labels import encode_mask
from venule.reasons import Blank
from venule.report import write_assets

NO_MEMORY = Blank("out_of_memory", "not enough memory for this file: try fewer --jobs")
# How OpenCV and ONNX Runtime say the same. Neither raises MemoryError.
NO_MEMORY_WORDS = ("Insufficient memory", "Failed to allocate", "bad_alloc", "bad allocation")
CHANGED = Blank("changed", "the file changed while it was being read")


def attempt(task: Task, work: Callable[[Task], Outcome]) -> Outcome:
    """Whatever is wrong with one file fails its row. A wrong call or a full disk stops the run."""
    task.job.check_here()
    if not is_result_folder(task.out):
        raise UsageError(f"a worker cannot see {task.out}: all need the same file system")
    try:
        before = stamp(task.path)
        if not task.path.is_file():
            return failure(task, Blank("unreadable", "not a regular file"))
        photograph = file_digest(task.path)
    except OSError as error:
        return failure(task, Blank("unreadable", f"the file cannot be opened: {error.strerror}"))
    if task.photograph not in (None, photograph):
        return failure(task, CHANGED)
    try:
        outcome = work(replace(task, photograph=photograph))
    except Exception as error:
        outcome = failure(task, _cause(error))
    with suppress(OSError):  # it has just been moved away
        if stamp(task.path) != before:
            return failure(task, CHANGED)
    return replace(outcome, photograph=photograph, stamp=before)


def result(task: Task) -> Outcome:
    """A file's row, and its outputs."""
    if task.job.reads_labels:
        return _label_image(task)
    return outcome_of(task, _analysis(task), task.job.outputs)


def size_to_measure(task: Task) -> Outcome:
    """The sizes of a file that will be measured, for checking one scale against many."""
    if task.job.reads_labels:
        labels = read_labels(task.path)
        diameter_px = field_diameter_px(_mask(task.stated.field_mask, labels))
        return Outcome(
            {"status": "ok", "field_diameter_px": diameter_px, "width_px": labels.shape[1]}
        )
    settings = task.job.settings
    findings = _earlier_findings(task) or graded(read_photograph(task.path), settings)
    if findings.obstacle(settings):
        return Outcome({})
    return Outcome({"status": "ok", "field_diameter_px": findings.field.diameter_px})


def outcome_of(task: Task, analysis: Analysis, outputs: Sequence[str]) -> Outcome:
    """An analysis as a stored row, with those of its outputs written that it has."""
    assert task.photograph
    staging = task.out / paths.STAGING_FOLDER / uuid.uuid4().hex
    no_mask = analysis.labels is None or "mask" in task.digests
    written = [each for each in outputs if not (each == paths.MASK and no_mask)]
    if paths.MASK in written and analysis.labels is not None:
        with replacing(paths.mask_path(staging, task.name)) as scratch:
            scratch.write_bytes(encode_mask(analysis.labels))
    if paths.ANALYSIS in written:
        origin = task.job.origin(task.photograph)
        save_analysis(analysis, origin, paths.analysis_path(staging, task.name))
    if paths.OVERLAY in written:
        write_jpeg(analysis.overlay(), paths.overlay_path(staging, task.name))
    if paths.REPORT in written:
        write_assets(analysis, staging)
    row = stored_form(analysis.row)
    row |= {f"{name}_automatic": value for name, value in analysis.automatic.items()}
    if "corrected" in row:
        row |= {"corrected_by": task.correction.reviewer, "corrected_at": task.correction.time}
    return Outcome(row, task.photograph, staging=staging, outputs=written)


def _analysis(task: Task) -> Analysis:
    photograph, facts = read_photograph(task.path), task.stated.facts
    if task.job.dicom_spacing and photograph.um_per_px and not facts.um_per_px:
        facts = replace(facts, um_per_px=photograph.um_per_px, scale_source=DICOM)
    findings = graded(photograph, task.job.settings, _earlier_findings(task))
    del photograph  # by far the largest array
    findings = with_anatomy(findings, task.job.settings)
    analysis = conclude(task.name, findings, facts, task.job.settings)
    return _corrected(analysis, task) if task.job.takes_corrections else analysis


def _earlier_findings(task: Task) -> Findings | None:
    """What the same models found in the same photograph before, under whichever name."""
    assert task.photograph
    with suppress(UsageError):
        earlier, origin = load_analysis(paths.analysis_path(task.out, task.known_as or task.name))
        if origin == task.job.origin(task.photograph):
            return earlier.findings
    return None


def _corrected(analysis: Analysis, task: Task) -> Analysis:
    """With the user's corrections. A wrong one fails the row, and is named by its file."""
    assert task.photograph
    labels = None
    if "mask" in task.digests:
        path = paths.corrected_mask_path(task.out, task.photograph)
        try:
            labels = read_labels(path, analysis.findings.frame.photo_shape)
        except PhotographError as error:
            raise PhotographError(f"its corrected mask: {error}", "wrong_correction") from error
    disc, fovea = (
        task.correction.disc or task.stated.disc,
        task.correction.fovea or task.stated.fovea,
    )
    try:
        corrections = Corrections(labels, *_landmarks(disc, fovea))
        return with_corrections(analysis, corrections) if corrections else analysis
    except UsageError as error:
        source = "the manifest" if disc or fovea else "its corrected mask"
        if task.correction.disc or task.correction.fovea:
            source = corrected_landmarks.FILE
        raise PhotographError(f"{source}: {error}", "wrong_correction") from error


def _label_image(task: Task) -> Outcome:
    stated, labels = task.stated, read_labels(task.path)
    disc, fovea = _landmarks(stated.disc, stated.fovea)
    if not disc and (outlined := _mask(stated.disc_mask, labels)) is not None:
        disc = circle_of(outlined)
    field, own = _mask(stated.field_mask, labels), task.job.settings.biomarkers
    row = label_row(task.name, labels, field, Landmarks(disc, fovea), stated.facts, own)
    return Outcome(stored_form(row))


def _landmarks(
    disc: Sequence[float] | None, fovea: Sequence[float] | None
) -> tuple[Circle | None, Point | None]:
    return Circle(*disc) if disc else None, Point(*fovea) if fovea else None


def _mask(path: str | None, labels: np.ndarray) -> np.ndarray | None:
    """A label image's disc or field; None if there is none, or if it is empty."""
    if path is None:
        return None
    try:
        mask = read_mask(path, labels.shape)
    except PhotographError as error:
        place = "/".join(Path(path).parts[-2:])
        raise PhotographError(f"{place}: {error}", error.code) from error
    return mask if mask.any() else None


def _cause(error: Exception) -> Blank:
    """Why a row failed. An error of the disk is raised again, to stop the run."""
    if isinstance(error, MemoryError) or any(words in str(error) for words in NO_MEMORY_WORDS):
        return NO_MEMORY
    if isinstance(error, PhotographError):
        return Blank(error.code, str(error))
    if isinstance(error, VenuleError):
        return Blank("refused", str(error))
    if not isinstance(error, OSError):
        return Blank("fault", f"a fault in venule: {error!r}")
    if error.errno == errno.ENAMETOOLONG:
        return Blank("name_too_long", "the name is too long for its mask and overlay")
    if error.errno == errno.ENOMEM:
        return NO_MEMORY
    raise error
