"""Writing a result folder's tables, a few rows at a time."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from venule.biomarkers.vessel_table import VESSEL_COLUMNS
from venule.cohort.results.rows import Results, describe
from venule.cohort.results.tally import Tally
from venule.io.files import replacing
from venule.io.tables import write_csv

BLANKS_HEADER = ("image", "code", "reason", "columns")


def write_results(out: Path, results: Results, tally: Tally) -> None:
    """The tables of photographs and of their vessels. `tally` counts the rows as they go by."""
    write_csv(out / "results.csv", results.names, tally.counting(results.rows()))
    _write_parquet(out / "results.parquet", results)
    dictionary = describe(results.columns)
    write_csv(out / "dictionary.csv", list(dictionary[0]), dictionary)
    blanks = (
        {"image": image, "code": code, "reason": reason, "columns": " ".join(columns)}
        for image, code, reason, columns in results.blanks()
    )
    write_csv(out / "blanks.csv", BLANKS_HEADER, blanks)
    header = ["image", *(column.name for column in VESSEL_COLUMNS)]
    _write_if("avr" in results.names, out / "vessels.csv", header, results.vessels())


def write_study_tables(out: Path, results: Results, tally: Tally) -> None:
    """The tables that follow from all the rows together: the flow, the eyes, the participants."""
    flow, people = tally.flow.table(), tally.participants
    write_csv(out / "flow.csv", list(flow[0]), flow)
    best = people.best_images()
    eyes = (row for image in best for row in results.rows(image))
    _write_if(bool(best), out / "eyes.csv", results.names, eyes)
    _write_if(bool(people), out / "participants.csv", people.header(results), people.rows(results))


def write_unmatched(out: Path, problems: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Write the pairs of an image and what it lacks, and return the images by what they lack."""
    rows = ({"image": image, "problem": problem} for image, problem in problems)
    _write_if(bool(problems), out / "unmatched.csv", ("image", "problem"), rows)
    images: dict[str, list[str]] = {}
    for image, problem in problems:
        images.setdefault(problem, []).append(image)
    return images


def _write_parquet(path: Path, results: Results) -> None:
    import pyarrow.parquet

    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, results.schema()) as writer,
    ):
        for batch in results.batches():
            writer.write_table(batch)


def _write_if(wanted: bool, path: Path, names: Sequence[str], rows: Iterable[dict]) -> None:
    if wanted:
        write_csv(path, names, rows)
    else:
        path.unlink(missing_ok=True)
