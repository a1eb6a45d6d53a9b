"""The tables and the report of a result folder, all made from its store, a few rows at a time."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from venule.cohort import verdicts
from venule.cohort.results.methods import methods
from venule.cohort.results.rows import BLANKS_HEADER, Results, describe
from venule.cohort.results.tally import Tally
from venule.cohort.store import Store
from venule.columns import BEST_OF_EYE
from venule.io.files import replacing
from venule.io.tables import write_csv
from venule.report import write_report

DICTIONARY_HEADER = ("column", "type", "unit", "definition", "title", "group", "citation")


@dataclass
class Summary:
    """What a run found, for its closing lines."""

    out: Path
    tally: Tally
    skipped: dict[str, int]  # other files, by suffix
    unmatched: dict[str, list[str]] = field(default_factory=dict)  # images, by what they lack
    report: Path | None = None
    reused: int = 0
    notes: list[str] = field(default_factory=list)  # on the manifest, corrections and verdicts


def publish(store: Store, *, report: bool) -> Summary:
    """Write every table, and the report if it is wanted."""
    out, record = store.folder, store.get("record")
    verdicts.take_in(store)
    carried = store.get("manifest_columns")
    results, tally = Results(store), Tally(carried)
    summary = Summary(out, tally, record["skipped_files"])

    write_csv(out / "results.csv", results.names, tally.counting(results.rows()))
    _write_parquet(out / "results.parquet", results)
    write_csv(out / "dictionary.csv", DICTIONARY_HEADER, describe(results.columns))
    blanks = (
        {"image": image, "code": code, "reason": reason, "columns": " ".join(columns)}
        for image, code, reason, columns in results.blanks()
    )
    write_csv(out / "blanks.csv", BLANKS_HEADER, blanks)
    flow = tally.flow.table()
    write_csv(out / "flow.csv", list(flow[0]), flow)
    people = tally.participants
    _write_if(bool(people), out / "participants.csv", people.header(results), people.rows(results))
    best = people.best_images()
    eyes = (row for image in best for row in results.rows(image))
    _write_if(bool(best), out / "eyes.csv", results.names, eyes)

    unmatched = store.get("unmatched") + verdicts.strays(store)
    for image, problem in unmatched:
        summary.unmatched.setdefault(problem, []).append(image)
    problems = ({"image": image, "problem": problem} for image, problem in unmatched)
    _write_if(bool(unmatched), out / "unmatched.csv", ("image", "problem"), problems)

    record |= {
        "counts": dict(tally.statuses),
        "corrected": tally.corrected,
        "flow": flow,
        "scale_sources": sorted(tally.scale_sources),
        "axial_lengths": tally.axial_lengths,
        "methods": methods(record, tally),
    }
    _write_text(out / "record.json", json.dumps(record, indent=2))
    _write_text(out / "methods.txt", record["methods"])

    if report and record["models"]:  # label images have no photographs to show
        chosen = set(best)
        rows = (row | {BEST_OF_EYE: row["image"] in chosen} for row in results.rows())
        summary.report = write_report(out, rows, results.columns, carried, record)
    else:
        _remove_pages(out / "report")
    return summary


def _write_parquet(path: Path, results: Results) -> None:
    import pyarrow.parquet

    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, results.schema()) as writer,
    ):
        for batch in results.batches():
            writer.write_table(batch)


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def _write_if(wanted: bool, path: Path, names: Sequence[str], rows: Iterable[dict]) -> None:
    if wanted:
        write_csv(path, names, rows)
    else:
        path.unlink(missing_ok=True)


def _remove_pages(report: Path) -> None:
    """They would show older rows. The photographs' pictures stay, for the next report."""
    for path in report.glob("*"):
        if path.is_file():
            path.unlink()
        elif path.name != "photos":
            shutil.rmtree(path)
