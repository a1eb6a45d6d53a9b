"""The tables and the report of a result folder, all made from its store, a few rows at a time."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from venule import analysis
from venule.cohort.inputs.sheets import CORRECTIONS, VERDICT_COLUMNS, VERDICTS
from venule.cohort.results.record import methods
from venule.cohort.results.store import Store
from venule.columns import Column
from venule.io.files import replacing
from venule.io.tables import write_csv
from venule.report import write_report

if TYPE_CHECKING:
    import pyarrow

TYPES: dict[str, Any] = {"text": str, "number": float, "integer": int, "boolean": bool}
TYPE_NAMES = {kind: name for name, kind in TYPES.items()}
OURS = {column.name: column for column in analysis.COLUMNS}
BATCH_ROWS = 4096
FAILURES_SHOWN = 5


@dataclass
class Summary:
    """What a run found, for its closing lines."""

    out: Path
    statuses: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[str, str]] = field(default_factory=list)  # the first few, with reasons
    corrected: int = 0
    reused: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # other files, by suffix
    unmatched: dict[str, list[str]] = field(default_factory=dict)  # images, by what they lack
    report: Path | None = None


def describe(columns: Iterable[Column]) -> list[dict[str, str]]:
    """The data dictionary's rows. They are stored, so a folder keeps its own release's columns."""
    return [
        {"column": c.name, "type": TYPE_NAMES[c.type], "unit": c.unit, "definition": c.definition}
        for c in columns
    ]


class Results:
    """The stored rows, joined to the manifest's columns and the reviewer's verdicts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._verdicts, self.stray_verdicts = VERDICTS.read(store.folder, store.names())
        self.columns = [
            OURS.get(each["column"])
            or Column(each["column"], TYPES[each["type"]], each["unit"], each["definition"])
            for each in store.get("columns")
        ]
        if (store.folder / VERDICTS.file).exists():
            self.columns += VERDICT_COLUMNS
        self.names = [column.name for column in self.columns]

    def rows(self, image: str | None = None) -> Iterator[dict[str, Any]]:
        blank = dict.fromkeys(self.names)
        return (blank | json.loads(line) for line in self._lines(image))

    def batches(self) -> Iterator["pyarrow.Table"]:
        # Through Arrow's JSON reader: building arrays from Python values would import pandas.
        import pyarrow.json

        options = pyarrow.json.ParseOptions(self.schema(), unexpected_field_behavior="ignore")
        lines = self._lines()
        while text := "\n".join(islice(lines, BATCH_ROWS)).encode():
            whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1)
            yield pyarrow.json.read_json(io.BytesIO(text), whole, options)

    def schema(self) -> "pyarrow.Schema":
        import pyarrow

        types = {str: "string", float: "float64", int: "int64", bool: "bool"}
        return pyarrow.schema([(column.name, types[column.type]) for column in self.columns])

    def _lines(self, image: str | None = None) -> Iterator[str]:
        """One JSON object for each row, joined as text, as parsing is the slowest step."""
        unseen = {"excluded": False} if "excluded" in self.names else {}
        for name, row, cells in self._store.results(image):
            objects = (row, cells, json.dumps(self._verdicts.get(name, unseen)))
            yield "{" + ",".join(each[1:-1] for each in objects if each != "{}") + "}"


def publish(store: Store, *, report: bool) -> Summary:
    """Write every table, and the report if it is wanted."""
    import pyarrow.parquet

    out, results = store.folder, Results(store)
    record = store.get("record")
    summary = Summary(out, skipped=record["skipped_files"])
    best: dict[tuple[str, ...], tuple] = {}
    write_csv(out / "results.csv", results.names, _tally(results.rows(), summary, best))
    with (
        replacing(out / "results.parquet") as scratch,
        scratch.open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, results.schema()) as writer,
    ):
        for batch in results.batches():
            writer.write_table(batch)
    eyes = (row for eye in sorted(best) for row in results.rows(best[eye][-1]))
    _write_if(bool(best), out / "eyes.csv", results.names, eyes)
    write_csv(
        out / "dictionary.csv", ("column", "type", "unit", "definition"), describe(results.columns)
    )
    unmatched = store.get("unmatched")
    unmatched += [(name, "in verdicts.csv, but no such file") for name in results.stray_verdicts]
    for image, problem in unmatched:
        summary.unmatched.setdefault(problem, []).append(image)
    problems = ({"image": image, "problem": problem} for image, problem in unmatched)
    _write_if(bool(unmatched), out / "unmatched.csv", ("image", "problem"), problems)
    if record["command"] == "analyze" and not (out / CORRECTIONS.file).exists():
        write_csv(out / CORRECTIONS.file, (*CORRECTIONS.required, *CORRECTIONS.optional), ())
    record |= {"counts": dict(summary.statuses), "corrected": summary.corrected}
    record["methods"] = methods(record)
    for name, text in (
        ("record.json", json.dumps(record, indent=2)),
        ("methods.txt", record["methods"]),
    ):
        with replacing(out / name) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")
    if report and record["command"] != "measure":
        carried = store.get("manifest_columns")
        summary.report = write_report(out, results.rows(), results.columns, carried, record)
    else:
        (out / "report" / "index.html").unlink(missing_ok=True)  # it would show older numbers
    return summary


def _tally(
    rows: Iterable[dict], summary: Summary, best: dict[tuple[str, ...], tuple]
) -> Iterator[dict]:
    """Pass the rows on, counting them and keeping the best photograph of each eye at each visit."""
    for row in rows:
        summary.statuses[row["status"]] += 1
        summary.corrected += bool(row.get("corrected"))
        if row["status"] == "failed" and len(summary.failures) < FAILURES_SHOWN:
            summary.failures.append((row["image"], row["reason"]))
        participant, side = row.get("participant"), row.get("laterality")
        if participant and side and row["status"] == "ok" and not row.get("excluded"):
            eye = (participant, row.get("visit") or "", side)
            rank = (row.get("avr") is None, -(row.get("quality_score") or 0), row["image"])
            best[eye] = min(best.get(eye, rank), rank)
        yield row


def _write_if(wanted: bool, path: Path, names: Sequence[str], rows: Iterable[dict]) -> None:
    if wanted:
        write_csv(path, names, rows)
    else:
        path.unlink(missing_ok=True)
