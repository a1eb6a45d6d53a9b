"""What users ask of a cohort: analyse it, measure it again, read its results."""

import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import venule
from venule.analysis import Settings
from venule.biomarkers import check_scale
from venule.cohort.execution.job import Job
from venule.cohort.execution.pool import Pool, Workers
from venule.cohort.execution.run import Progress, Run, execute, plan
from venule.cohort.execution.scale import check_one_scale
from venule.cohort.inputs.discovery import discover
from venule.cohort.inputs.manifest import Manifest, read_manifest
from venule.cohort.inputs.sheets import CORRECTIONS, VERDICT_COLUMNS, VERDICTS
from venule.cohort.results.record import make_record
from venule.cohort.results.store import Input, Store, reading, writing
from venule.cohort.results.tables import Results, Summary, describe, publish
from venule.columns import Column
from venule.datasets.folders import match_masks
from venule.errors import UsageError

if TYPE_CHECKING:
    import pandas

Place = PathLike[str] | str


def analyze_folder(
    paths: Place | Sequence[Place],
    out: Place | None = None,
    *,
    manifest: Place | None = None,
    um_per_px: float | None = None,
    dicom_spacing: bool = False,
    report: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = Workers.timeout_s,
    **options: Any,
) -> "pandas.DataFrame":
    """Analyse folders and files, and return a row for each photograph.

    With `out`, this is `venule analyze`; without, nothing is kept on disk. The options are the
    fields of `venule.analysis.Settings`, such as `quality_only` and `measure_rejected`.
    """
    if scheduler and out is None:
        raise UsageError("a cluster needs `out`, on a file system that its workers share")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        summary = analyze_paths(
            [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)],
            Path(scratch if out is None else out),
            Settings(**options),
            Workers(jobs, scheduler, timeout_s),
            manifest=Path(manifest) if manifest else None,
            um_per_px=um_per_px,
            dicom_spacing=dicom_spacing,
            pictures=out is not None,
            report=report and out is not None,
        )
        for problem, images in summary.unmatched.items():
            warnings.warn(f"{problem}: {len(images)}, such as {images[0]}", stacklevel=2)
        return read_results(summary.out)


def read_results(out: Place) -> "pandas.DataFrame":
    """A result folder's table, with text exact and blanks missing."""
    import pyarrow

    with reading(Path(out)) as store:
        results = Results(store)
        if left := store.unfinished():
            warnings.warn(f"the run in {out} is unfinished: {left} rows are missing", stacklevel=2)
        return pyarrow.concat_tables(
            [results.schema().empty_table(), *results.batches()]
        ).to_pandas()


def analyze_paths(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    workers: Workers,
    *,
    manifest: Path | None = None,
    um_per_px: float | None = None,
    dicom_spacing: bool = False,
    pictures: bool = True,
    report: bool = True,
    progress: Progress | None = None,
) -> Summary:
    job = Job(
        "quality" if settings.quality_only else "analyze",
        um_per_px=um_per_px,
        dicom_spacing=dicom_spacing,
        pictures=pictures and not settings.quality_only,
        report=report,
    ).with_settings(settings)
    unusual = settings.device != "cpu" or any(key.endswith("_model") for key in job.options)
    if unusual and not workers.scheduler:
        job.check_here()  # workers check too, but by then the run has begun
    return _start(job, *discover(paths), out, manifest, {}, workers, progress)


def measure_labels(
    paths: Sequence[Path],
    out: Path,
    workers: Workers,
    *,
    manifest: Path | None = None,
    um_per_px: float | None = None,
    discs: Path | None = None,
    fields: Path | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Measure a user's own label images. `discs` and `fields` hold masks of the same names."""
    images, skipped = discover(paths, within_results=True)
    masks = {
        key: dict(zip(images, match_masks(list(images.values()), folder.absolute()), strict=True))
        for key, folder in (("disc_mask", discs), ("field_mask", fields))
        if folder
    }
    if masks and len({path.name for path in images.values()}) < len(images):
        raise UsageError("masks are found by file name, and two label images have the same")
    job = Job("measure", um_per_px=um_per_px, pictures=False, report=False)
    return _start(job, images, skipped, out, manifest, masks, workers, progress)


def recompute(
    out: Path, workers: Workers, landmarks: Path | None = None, progress: Progress | None = None
) -> Summary:
    """Repeat a folder's last run, which takes in corrected masks, discs and foveas."""
    with writing(out.absolute()) as store:
        job = replace(Job(**store.get("job")), version=venule.__version__)
        if job.command == "quality":
            raise UsageError(f"{out} holds quality grades, and no masks. Run `venule analyze`")
        if job.checksums:
            job = job.with_settings(job.settings)
        if landmarks:
            CORRECTIONS.merge(store.folder, landmarks, store.names())
        carried, unmatched = store.get("manifest_columns"), store.get("manifest_unmatched")
        listing = Manifest(columns=tuple(carried), unmatched=unmatched)
        skipped = store.get("record")["skipped_files"]
        return _run(store, job, store.inputs(), listing, skipped, workers, progress, absent_ok=True)


def rebuild(out: Path, verdicts: Path | None = None) -> Summary:
    """Write the tables and the report again from the store, taking in a reviewer's verdicts."""
    with writing(out) as store:
        if left := store.unfinished():
            raise UsageError(f"the run in {out} has {left} files left. Run its command again")
        if store.get("job")["command"] == "measure":
            raise UsageError(f"{out} holds measures of label images, which have no report")
        if verdicts:
            VERDICTS.merge(out, verdicts, store.names())
        return publish(store, report=True)


def _start(
    job: Job,
    images: dict[str, Path],
    skipped: dict[str, int],
    out: Path,
    manifest: Path | None,
    masks: dict[str, dict[str, Path]],
    workers: Workers,
    progress: Progress | None,
) -> Summary:
    common: dict[str, Any] = {}
    if job.um_per_px is not None:
        check_scale(job.um_per_px, None)
        common = {"um_per_px": float(job.um_per_px), "scale_source": "option"}
    taken = {column.name for column in (*job.columns, *VERDICT_COLUMNS)}
    listing = read_manifest(manifest, images, taken) if manifest else Manifest()
    inputs = [
        Input(
            name,
            path,
            common | {key: str(masks[key][name]) for key in masks} | listing.given.get(name, {}),
            listing.cells.get(name, {}),
        )
        for name, path in images.items()
    ]
    with writing(out.absolute(), create=True) as store:
        held = store.get("job")["command"] if store.has_results() else job.command
        if held != job.command and (held, job.command) != ("quality", "analyze"):
            raise UsageError(
                f"{out} holds the results of `venule {held}`, which `venule {job.command}` would "
                "replace. Give another folder"
            )
        return _run(store, job, inputs, listing, skipped, workers, progress)


def _run(
    store: Store,
    job: Job,
    inputs: list[Input],
    listing: Manifest,
    skipped: dict[str, int],
    workers: Workers,
    progress: Progress | None,
    *,
    absent_ok: bool = False,
) -> Summary:
    corrections, strays = CORRECTIONS.read(store.folder, [each.name for each in inputs])
    corrected = [
        each._replace(given=each.given | corrections[each.name])
        if each.name in corrections
        else each
        for each in inputs
    ]
    tasks = plan(store, job, corrected, absent_ok=absent_ok)
    carried = [Column(name, str, "", "From the manifest, as text.") for name in listing.columns]
    lost = [(name, "in corrections.csv, but no such file") for name in strays]
    with Pool(workers) as pool:
        run = Run(store, job, inputs, tasks, pool, progress or (lambda *_: None))
        check_one_scale(run)
        store.put(
            job=asdict(job),
            record=make_record(job, inputs, skipped),
            columns=describe([*job.columns, *carried]),
            manifest_columns=listing.columns,
            manifest_unmatched=listing.unmatched,
            unmatched=listing.unmatched + lost,
        )
        execute(run)
    summary = publish(store, report=job.report)
    summary.reused = len(inputs) - len(tasks)
    return summary
