"""What users ask of a cohort: analyse its photographs, or measure its label images."""

import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from venule.analysis import Settings
from venule.biomarkers import Biomarker
from venule.cohort.execution.job import ANALYZE, MEASURE, QUALITY, Job
from venule.cohort.execution.pool import Workers
from venule.cohort.execution.run import Progress
from venule.cohort.inputs.discovery import discover
from venule.cohort.inputs.own_biomarkers import import_biomarkers
from venule.cohort.publishing import Summary
from venule.cohort.results.reading import read_results
from venule.cohort.runs import Files, start
from venule.datasets.folders import match_masks
from venule.errors import UsageError

if TYPE_CHECKING:
    import pandas

Place = PathLike[str] | str


def analyze_folder(
    paths: Place | Sequence[Place],
    out: Place | None = None,
    *,
    manifest: Place | Literal[False] | None = None,
    um_per_px: float | None = None,
    dicom_spacing: bool = False,
    biomarkers: Iterable[Biomarker] = (),
    report: bool = True,
    quality_only: bool = False,
    measure_rejected: bool = False,
    quality_threshold: float | None = None,
    quality_model: Path | str | None = None,
    av_model: Path | str | None = None,
    landmarks_model: Path | str | None = None,
    flips: bool = False,
    stitch: bool = False,
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = Workers.timeout_s,
) -> "pandas.DataFrame":
    """Analyse folders and files in parallel, as `venule analyze` does.

    Args:
        paths: Photographs, or folders of them, which are searched to any depth.
        out: The result folder: a new one, or that of a run to go on with. Without it, nothing is
            kept on disk.
        manifest: A CSV file or an .xlsx workbook with a row for each image. By default, what the
            last run in `out` was told still holds; False drops that.
        um_per_px: One scale for all, in micrometres on the retina to a pixel.
        dicom_spacing: Take a scale from DICOM's pixel spacing, which is nominal.
        biomarkers: Your own, to compute besides venule's.
        report: Write the HTML report.
        quality_only: As for `venule.analyze`, like all the options down to `device`.
        measure_rejected: Give the measures of photographs that are rejected as too blurred, too
            hazy or below `quality_threshold`.
        quality_threshold: Reject below this quality score.
        quality_model: A model folder, or "paper".
        av_model: A folder with your own artery/vein model.
        landmarks_model: A folder with your own disc and fovea model.
        flips: Average the vessels over four mirror images.
        stitch: Find the vessels patch by patch.
        device: "cpu" or "cuda".
        jobs: Files at once. By default, the CPUs granted.
        scheduler: The address of a Dask scheduler to run on.
        timeout_s: Give up on a file after this many seconds.

    Returns:
        A row for each photograph, sorted by name. One that cannot be read has the status "failed".

    Raises:
        UsageError: The call is wrong. Nothing was written.
        RunStoppedError: The disk or the cluster failed. The same call goes on.

    Example:
        >>> import venule
        >>> table = venule.analyze_folder("examples", um_per_px=9.4)
        >>> table[["image", "status", "scale_source"]]
                image status scale_source
        0  retina.jpg     ok       option
    """
    if scheduler and out is None:
        raise UsageError("a cluster needs `out`, on a file system that its workers share")
    settings = Settings(
        quality_only=quality_only,
        measure_rejected=measure_rejected,
        quality_threshold=quality_threshold,
        quality_model=quality_model,
        av_model=av_model,
        landmarks_model=landmarks_model,
        flips=flips,
        stitch=stitch,
        device=device,
        biomarkers=tuple(biomarkers),
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        summary = analyze_paths(
            [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)],
            Path(scratch if out is None else out),
            settings,
            Workers(jobs, scheduler, timeout_s),
            manifest=Path(manifest) if isinstance(manifest, str | PathLike) else manifest,
            um_per_px=um_per_px,
            dicom_spacing=dicom_spacing,
            pictures=out is not None,
            report=report and out is not None,
        )
        for problem, images in summary.unmatched.items():
            warnings.warn(f"{problem}: {len(images)}, such as {images[0]}", stacklevel=2)
        return read_results(summary.out)


def analyze_paths(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    workers: Workers,
    *,
    manifest: Path | Literal[False] | None = None,
    um_per_px: float | None = None,
    dicom_spacing: bool = False,
    biomarker_names: Sequence[str] = (),
    pictures: bool = True,
    report: bool = True,
    progress: Progress | None = None,
) -> Summary:
    """`analyze_folder` for the command: biomarkers by `module:object`, and a summary to print."""
    job = Job(
        QUALITY if settings.quality_only else ANALYZE,
        um_per_px=um_per_px,
        dicom_spacing=dicom_spacing,
        pictures=pictures and not settings.quality_only,
        report=report,
    )
    job = _with_biomarkers(job, settings, biomarker_names)
    unusual = settings.device != "cpu" or any(key.endswith("_model") for key in job.options)
    if unusual and not workers.scheduler:
        job.check_here()  # workers check too, but by then the run has begun
    return start(job, Files(*discover(paths)), out, manifest, workers, progress)


def measure_labels(
    paths: Sequence[Path],
    out: Path,
    workers: Workers,
    *,
    manifest: Path | Literal[False] | None = None,
    um_per_px: float | None = None,
    discs: Path | None = None,
    fields: Path | None = None,
    biomarker_names: Sequence[str] = (),
    progress: Progress | None = None,
) -> Summary:
    """Measure a user's own label images. `discs` and `fields` hold masks of the same names."""
    images, skipped = discover(paths, within_results=True)
    if (discs or fields) and len({path.name for path in images.values()}) < len(images):
        raise UsageError("masks are found by file name, and two label images have the same")
    masks: dict[str, dict[str, str]] = {name: {} for name in images}
    for key, folder in (("disc_mask", discs), ("field_mask", fields)):
        if folder:
            for name, path in zip(
                images, match_masks([*images.values()], folder.absolute()), strict=True
            ):
                masks[name][key] = str(path)
    job = Job(MEASURE, um_per_px=um_per_px, pictures=False, report=False)
    job = _with_biomarkers(job, Settings(), biomarker_names)
    return start(job, Files(images, skipped, masks), out, manifest, workers, progress)


def _with_biomarkers(job: Job, settings: Settings, names: Sequence[str]) -> Job:
    job = replace(job, biomarker_names=None if settings.biomarkers else list(names))
    own = (*settings.biomarkers, *import_biomarkers(names))
    return job.with_settings(replace(settings, biomarkers=own))
