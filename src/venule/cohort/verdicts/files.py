"""Tables of verdicts: a reviewer's download, the folder's own verdicts.csv, or a plain list."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from venule.cohort.inputs.matching import match_rows
from venule.cohort.verdicts.following import NOT_YET_SEEN, nearest
from venule.cohort.verdicts.history import Entry, Subject, VerdictChange, as_written, standing
from venule.io.tables import Row, Table, read_table, write_csv
from venule.report import study_id
from venule.report.cells import short_digest

OWN_FILE = "verdicts.csv"
REQUIRED = ("image", "excluded")
OWN_COLUMNS = (*REQUIRED, "note", "reviewed_by", "reviewed_at", "revision", "photograph")
DOWNLOAD_COLUMNS = ("reviewer", "excluded_at", "note_at", "study")
UNREAD = "unread"  # in place of the digest of a file that could not be read
# Excel writes its booleans in the user's language.
YES = {"true", "1", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
NO = {"false", "0", "no", "n", "", "falsch", "faux", "falso", "onwaar"}

Histories = Mapping[Subject, Sequence[Entry]]


@dataclass(frozen=True)
class JudgedFolder:
    """A result folder, and the digest of each of its photographs by name."""

    folder: Path
    photographs: Mapping[str, str]

    @cached_property
    def _by_content(self) -> dict[str, list[Subject]]:
        found = defaultdict(list)
        for image, photograph in self.photographs.items():
            found[short_digest(photograph)].append(Subject(image, photograph))
        return found

    def find(self, image: str, digest: str) -> Subject | None:
        """The photograph with this short digest, under this name or the one that it has now."""
        if digest == UNREAD:
            return Subject(image, "") if self.photographs.get(image) == "" else None
        return nearest(image, self._by_content.get(digest, ()))


def read_changes(
    path: Path, study: JudgedFolder, histories: Histories
) -> tuple[list[VerdictChange], list[str]]:
    """What a table asks for, and the names in it whose photograph has gone or been replaced.

    Raises:
        UsageError: A cell makes no sense, the table is of another study, or a plain list names
            an image that the study does not have.
    """
    table = read_table(path, REQUIRED, (*OWN_COLUMNS[len(REQUIRED) :], *DOWNLOAD_COLUMNS))
    changes, gone = [], []
    for row in table.rows:
        if row.get("study") and row["study"] != study_id(study.folder):
            raise table.fault(
                row,
                f"these verdicts are of another study than {study.folder}. "
                "To take them in all the same, delete the column 'study'",
            )
    for row, subject in _subjects(table, study, own=path == study.folder / OWN_FILE):
        verdict = _verdict(table, row)
        if subject is None:
            gone.append(row["image"])
        else:
            changes += _changes(table, row, subject, verdict, histories.get(subject, ()))
    return changes, gone


def write_own_file(study: JudgedFolder, histories: Histories) -> None:
    """Write what stands. With its revision, a row that is edited later shows what was changed."""
    rows = [
        {"image": image, "revision": len(entries), **standing(entries), **authorship(entries)}
        | {"photograph": "" if photograph == NOT_YET_SEEN else short_digest(photograph) or UNREAD}
        for (image, photograph), entries in sorted(histories.items())
        if photograph in (NOT_YET_SEEN, study.photographs.get(image))
    ]
    if rows or (study.folder / OWN_FILE).exists():
        write_csv(study.folder / OWN_FILE, OWN_COLUMNS, rows)


def authorship(entries: Sequence[Entry]) -> dict[str, str | None]:
    reviewers = dict.fromkeys(entry.reviewer for entry in entries if entry.reviewer)
    return {
        "reviewed_by": ", ".join(reviewers) or None,
        "reviewed_at": max(entry.time for entry in entries) or None,
    }


def _subjects(
    table: Table, study: JudgedFolder, *, own: bool
) -> Iterator[tuple[Row, Subject | None]]:
    """A row with a digest goes by that, and any other by its name."""
    named = Table(table.path, table.headers, [], table.delimiter)
    for row in table.rows:
        if digest := row.get("photograph"):
            yield row, study.find(row["image"], digest)
        else:
            named.rows.append(row)
    found, strays = match_rows(named, study.photographs) if named.rows else ({}, [])
    for image, row in found.items():
        yield row, Subject(image, study.photographs[image])
    for row in strays:
        if not own and not row.get("study"):
            raise table.fault(row, f"{study.folder} has no image '{row['image']}'")
        yield row, Subject(row["image"], NOT_YET_SEEN) if own else None


def _verdict(table: Table, row: Row) -> dict[str, Any]:
    if (word := row["excluded"].lower()) not in YES | NO:
        raise table.fault(row, f"excluded is '{row['excluded']}'; expected true or false")
    return {"excluded": word in YES} | ({"note": row["note"]} if "note" in row else {})


def _changes(
    table: Table, row: Row, subject: Subject, verdict: dict[str, Any], entries: Sequence[Entry]
) -> list[VerdictChange]:
    number = table.number(row, "revision", (0, float("inf")))
    revision = None if number is None else int(number)
    saved = as_written(datetime.fromtimestamp(table.path.stat().st_mtime, UTC))
    if row.get("excluded_at") or row.get("note_at"):  # a download: it dates what was changed
        times = {key: _time(table, row, f"{key}_at") for key in verdict if row.get(f"{key}_at")}
    elif revision is not None:  # the folder's own file: whatever was edited since it was written
        written = standing(entries[:revision])
        times = {key: saved for key in verdict if verdict[key] != written[key]}
        if revision > len(entries):  # it comes from another folder
            revision = None
    else:  # a plain list, in which a blank note erases none
        held = standing(entries)
        times = {key: saved for key in verdict if verdict[key] not in (held[key], "")}
        if not entries:
            times.setdefault("excluded", saved)
    reviewer = row.get("reviewer", "")
    return [
        VerdictChange(subject, key, verdict[key], reviewer, at, revision)
        for key, at in times.items()
    ]


def _time(table: Table, row: Row, column: str) -> str:
    try:
        time = datetime.fromisoformat(row[column])
    except ValueError:
        example = "2026-03-01T09:30:00.000Z"
        raise table.fault(
            row, f"{column} is '{row[column]}'; expected a time like {example}"
        ) from None
    return as_written(time.replace(tzinfo=time.tzinfo or UTC))
