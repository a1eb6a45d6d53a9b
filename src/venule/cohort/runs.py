"""The steps of a run over a cohort: take in what users changed, plan, execute, publish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from venule.analysis.facts import OPTION
from venule.biomarkers import check_scale
from venule.biomarkers.vessel_table import VESSEL_COLUMNS
from venule.cohort import verdicts
from venule.cohort.execution.job import ANALYZE, QUALITY, Job
from venule.cohort.execution.planning import Moved, identify, plan
from venule.cohort.execution.pool import Dispatcher, Workers
from venule.cohort.execution.repeating import stored_job
from venule.cohort.execution.run import Progress, Run, execute
from venule.cohort.execution.scale import check_one_scale
from venule.cohort.inputs import corrected_landmarks, corrected_masks
from venule.cohort.inputs.corrected_landmarks import CorrectionSheet
from venule.cohort.inputs.earlier_manifest import earlier_manifest, understood_before
from venule.cohort.inputs.manifest import GROUPING, Manifest, read_manifest
from venule.cohort.publishing import Summary, publish
from venule.cohort.results.record import make_record
from venule.cohort.results.rows import CORRECTION_COLUMNS, describe
from venule.cohort.store import Input, Stated, Store, writing
from venule.columns import Column
from venule.errors import UsageError

NO_SUCH_FILE = f"in {corrected_landmarks.FILE}, but no such file"
SET_ASIDE = "corrected, but not among the photographs now; the corrections are kept"


@dataclass(frozen=True)
class Files:
    """The files of a run."""

    images: dict[str, Path]  # by name
    skipped: dict[str, int]  # the counts of other files, by suffix
    masks: dict[str, dict[str, str]] = field(default_factory=dict)  # of label images, by name


def start(
    job: Job,
    files: Files,
    out: Path,
    manifest: Path | bool | None,
    workers: Workers,
    progress: Progress | None,
) -> Summary:
    """Run a job on files. If `manifest` is None the folder's last one holds; if False, none."""
    if job.um_per_px is not None:
        check_scale(job.um_per_px, None)
    listing = _read_manifest(manifest, job, files) if isinstance(manifest, Path) else Manifest()
    with writing(out.absolute(), create=True) as store:
        held = store.get("job")["command"] if store.has_results() else job.command
        if held != job.command and (held, job.command) != (QUALITY, ANALYZE):
            raise UsageError(
                f"{out} holds the results of `venule {held}`, which `venule {job.command}` would "
                "replace. Give another folder"
            )
        notes = _lines(verdicts.take_in(store))
        remembered = manifest is None and bool(understood_before(store))
        photographs, moved, strays = _identified(store, job, files.images, thoroughly=remembered)
        if remembered:
            listing = _without_ours(earlier_manifest(store, photographs), job)
            notes.append("Manifest: as in the last run. --no-manifest drops it.")
        elif listing.understood:
            used = (
                ours if ours == theirs else f"{ours} from '{theirs}'"
                for ours, theirs in listing.understood.items()
            )
            notes.append(f"Manifest: used {', '.join(used)}.")
        inputs = _inputs(job, files, listing)
        tasks = plan(store, job, inputs, photographs, moved)
        with Dispatcher(workers) as dispatcher:
            run = Run(store, job, inputs, tasks, dispatcher, progress or _quietly)
            return _finish(run, listing, files.skipped, strays, notes)


def repeat(
    out: Path,
    workers: Workers,
    landmarks: Path | None = None,
    biomarker_names: Sequence[str] = (),
    progress: Progress | None = None,
) -> Summary:
    """Repeat a folder's last run, which takes in corrected masks, discs and foveas."""
    with writing(out.absolute()) as store:
        job, inputs = stored_job(store, biomarker_names), store.inputs()
        notes = _lines(verdicts.take_in(store))
        if landmarks and job.reads_labels:
            raise UsageError("for label images, put the landmarks' columns into the manifest")
        files = {each.name: each.path for each in inputs}
        photographs, moved, strays = _identified(store, job, files, landmarks, absent_ok=True)
        listing = Manifest(
            columns=tuple(store.get("manifest_columns")),
            unmatched=store.get("manifest_unmatched"),
            understood=understood_before(store),
        )
        tasks = plan(store, job, inputs, photographs, moved, absent_ok=True)
        with Dispatcher(workers) as dispatcher:
            run = Run(store, job, inputs, tasks, dispatcher, progress or _quietly)
            return _finish(run, listing, store.get("record")["skipped_files"], strays, notes)


def rebuild(out: Path, verdict_files: Sequence[Path] = ()) -> Summary:
    """Write the tables and the report again from the store, taking in reviewers' verdicts."""
    with writing(out) as store:
        store.check_finished()
        if Job(**store.get("job")).reads_labels:
            raise UsageError(f"{out} holds measures of label images, which have no report")
        merges = verdicts.take_in(store, verdict_files)
        summary = publish(store, report=True)
    summary.notes += _lines(merges)
    return summary


def _read_manifest(path: Path, job: Job, files: Files) -> Manifest:
    added = {column.name for column in (*CORRECTION_COLUMNS, *verdicts.COLUMNS)}
    return read_manifest(path, files.images, added | {column.name for column in job.columns})


def _inputs(job: Job, files: Files, manifest: Manifest) -> list[Input]:
    for_all: dict[str, Any] = {}
    if job.um_per_px:
        for_all = {"um_per_px": float(job.um_per_px), "scale_source": OPTION}
    inputs = []
    for name, path in files.images.items():
        stated: dict[str, Any] = for_all | files.masks.get(name, {}) | manifest.given.get(name, {})
        inputs.append(Input(name, path, Stated(**stated), manifest.cells.get(name, {})))
    return inputs


def _without_ours(manifest: Manifest, job: Job) -> Manifest:
    """Grades carry the manifest's side and scale as text. An analysis has those columns itself."""
    ours = {column.name for column in job.columns}
    cells = {
        name: {column: cell for column, cell in row.items() if column not in ours}
        for name, row in manifest.cells.items()
    }
    columns = tuple(column for column in manifest.columns if column not in ours)
    return replace(manifest, cells=cells, columns=columns)


def _identified(
    store: Store,
    job: Job,
    files: Mapping[str, Path],
    landmarks: Path | None = None,
    *,
    thoroughly: bool = False,
    absent_ok: bool = False,
) -> tuple[dict[str, str], Moved, list[tuple[str, str]]]:
    """Each file's digest, the corrected landmarks, and the corrections that fit no file now."""
    if not job.takes_corrections:
        return identify(store, files, thoroughly=thoroughly, absent_ok=absent_ok), {}, []
    out, analysed = store.folder, store.analysed()
    corrected_masks.take_in(store, analysed)
    thoroughly |= bool(
        corrected_masks.corrected_photographs(out) or CorrectionSheet(out, {}).entries
    )
    photographs = identify(store, files, thoroughly=thoroughly, absent_ok=absent_ok)
    new = {name: each for name, each in photographs.items() if each and name not in analysed}
    corrected_masks.take_in(store, new)
    # By a name, a user means the photograph that the folder last showed under it.
    sheet = CorrectionSheet(out, photographs | store.corrected_on())
    if landmarks:
        sheet.merge(landmarks)
    sheet.follow(photographs)
    if sheet.entries:
        sheet.save()
    moved, present = sheet.by_photograph(), {*photographs.values()}
    strays = [(each.image, NO_SUCH_FILE) for each in sheet.entries if not each.photograph]
    absent = (moved.keys() | corrected_masks.corrected_photographs(out)) - present
    last_names = {photograph: name for name, photograph in analysed.items()}
    last_names |= {each.photograph: each.image for each in sheet.entries}
    strays += sorted((last_names[each], SET_ASIDE) for each in absent if each in last_names)
    return photographs, moved, strays


def _finish(
    run: Run,
    listing: Manifest,
    skipped: dict[str, int],
    strays: list[tuple[str, str]],
    notes: list[str],
) -> Summary:
    store, job = run.store, run.job
    taken = {
        *GROUPING,
        *listing.columns,
        *(c.name for c in (*CORRECTION_COLUMNS, *verdicts.COLUMNS)),
    }
    if clashes := taken & {each.name for each in job.settings.biomarkers}:
        raise UsageError(
            f"the results have a column '{min(clashes)}' already: rename the biomarker"
        )
    check_one_scale(run)
    carried = [
        Column(name, str, "", "From the manifest, as text.", name) for name in listing.columns
    ]
    store.put(
        job=job.to_json(),
        record=make_record(job, listing, skipped),
        columns=describe([*job.columns, *carried]),
        vessel_columns=[column.name for column in VESSEL_COLUMNS],
        correction_columns=describe(CORRECTION_COLUMNS),
        manifest_columns=listing.columns,
        manifest_understood=listing.understood,
        manifest_unmatched=listing.unmatched,
        unmatched=listing.unmatched + strays,
    )
    execute(run)
    if job.takes_corrections and not (store.folder / corrected_landmarks.FILE).exists():
        CorrectionSheet(store.folder, {}).save()  # a header to fill in
    summary = publish(store, report=job.report, dispatcher=run.dispatcher, progress=run.progress)
    summary.reused = len(run.inputs) - len(run.tasks)
    summary.notes += notes
    return summary


def _lines(merges: Sequence[verdicts.Merge]) -> list[str]:
    return [line for merge in merges for line in merge.lines()]


def _quietly(step: str, done: int, total: int) -> None:
    """Show no progress."""
