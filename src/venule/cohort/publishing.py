"""All that a result folder shows, made anew from its store: tables, methods and the report."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from venule.cohort import verdicts
from venule.cohort.changes import Changes, update_changes
from venule.cohort.execution.pool import Dispatcher
from venule.cohort.execution.run import Progress
from venule.cohort.results.methods import methods
from venule.cohort.results.rows import Results
from venule.cohort.results.tables import write_results, write_study_tables, write_unmatched
from venule.cohort.results.tally import Tally
from venule.cohort.store import Store
from venule.columns import BEST_OF_EYE
from venule.io.files import replacing
from venule.registration import change
from venule.report import write_report


@dataclass
class Summary:
    """What a run found, for its closing lines."""

    out: Path
    tally: Tally
    changes: Changes | None
    skipped: dict[str, int]  # other files, by suffix
    unmatched: dict[str, list[str]]  # images, by what they lack
    report: Path | None = None
    reused: int = 0
    notes: list[str] = field(default_factory=list)  # on the manifest and the verdicts


def publish(
    store: Store,
    *,
    report: bool,
    dispatcher: Dispatcher | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write every table, and the report if it is wanted. Visits are compared on `dispatcher`."""
    out, record, carried = store.folder, store.get("record"), store.get("manifest_columns")
    verdicts.take_in(store)
    changes = update_changes(store, report=report, dispatcher=dispatcher, progress=progress)
    results, tally = Results(store), Tally(carried, changes.mismatched if changes else ())
    write_results(out, results, tally)
    write_study_tables(out, results, tally)
    unmatched = write_unmatched(out, store.get("unmatched") + verdicts.strays(store))
    summary = Summary(out, tally, changes, record["skipped_files"], unmatched)

    if changes and changes.compared:
        record["measures"].append(change.METHOD)
    record |= {
        "counts": dict(tally.statuses),
        "corrected": tally.corrected,
        "flow": tally.flow.table(),
        "scale_sources": sorted(tally.scale_sources),
        "axial_lengths": tally.axial_lengths,
        "methods": methods(record, tally),
    }
    _write_text(out / "record.json", json.dumps(record, indent=2))
    _write_text(out / "methods.txt", record["methods"])

    if report and record["models"]:  # label images have no photographs to show
        best = set(tally.participants.best_images())
        rows = (row | {BEST_OF_EYE: row["image"] in best} for row in results.rows())
        if changes:
            rows = (row | changes.report_cells(row) for row in rows)
        summary.report = write_report(out, rows, results.columns, carried, record)
    else:
        _remove_pages(out / "report")
    return summary


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def _remove_pages(report: Path) -> None:
    """They would show older rows. The photographs' pictures stay, for the next report."""
    for path in report.glob("*"):
        if path.is_file():
            path.unlink()
        elif path.name != "photos":
            shutil.rmtree(path)
