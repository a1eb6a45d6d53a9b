"""Every verdict ever given on a photograph, and how a new one joins them.

Entries are only added. What stands now is the last word on `excluded` and the last on `note`.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

NO_VERDICT: dict[str, Any] = {"excluded": False, "note": ""}
BETWEEN_NOTES = " | "


class Subject(NamedTuple):
    """What a verdict is about: a name, and the SHA-256 of the file that had it."""

    image: str
    photograph: str


class Entry(NamedTuple):
    """One reviewer's word at one time. None leaves a field as it was."""

    reviewer: str
    time: str  # ISO 8601, in UTC
    excluded: bool | None = None
    note: str | None = None


@dataclass(frozen=True)
class VerdictChange:
    """A value that someone wants for `excluded` or `note`.

    `revision` is how many entries they had seen. Without one, they overrule whatever stands.
    """

    subject: Subject
    field: str
    value: bool | str
    reviewer: str
    time: str
    revision: int | None


def as_written(time: datetime) -> str:
    """A time as a browser writes it, so that times compare and sort as text."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return as_written(datetime.now(UTC))


def standing(entries: Sequence[Entry]) -> dict[str, Any]:
    """What `excluded` and `note` are after these entries."""
    verdict = dict(NO_VERDICT)
    for entry in entries:
        verdict |= {key: value for key in verdict if (value := getattr(entry, key)) is not None}
    return verdict


def decide(entries: Sequence[Entry], change: VerdictChange) -> tuple[Entry, Entry | None]:
    """The entry that a change becomes, and the entry that it conflicts with, if any.

    A change conflicts with another value that was given unknown to its maker. Then an exclusion
    stays as it stands, and a note keeps both texts.
    """
    held, value = standing(entries)[change.field], change.value
    unseen = entries[change.revision or 0 :]
    rival = next((e for e in reversed(unseen) if getattr(e, change.field) is not None), None)
    if value == held or held == "":
        rival = None
    made = Entry(change.reviewer, change.time)
    if rival and change.revision is not None:
        if change.field == "excluded":
            return made, rival
        value = BETWEEN_NOTES.join(filter(None, (held, str(value))))
    return made._replace(**{change.field: value}), rival  # type: ignore[arg-type]


def create_tables(database: sqlite3.Connection) -> None:
    database.execute(
        "CREATE TABLE IF NOT EXISTS verdicts (id INTEGER PRIMARY KEY AUTOINCREMENT, image TEXT,"
        " photograph TEXT, reviewer TEXT, time TEXT, excluded INTEGER, note TEXT)"
    )
    database.execute("CREATE INDEX IF NOT EXISTS verdicts_by_image ON verdicts (image)")
    database.execute("CREATE TABLE IF NOT EXISTS verdict_twins (image TEXT, photograph TEXT)")


def has_tables(database: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM sqlite_master WHERE name = 'verdict_twins'"
    return database.execute(query).fetchone() is not None


def load(database: sqlite3.Connection, image: str | None = None) -> dict[Subject, list[Entry]]:
    """The entries of every subject, or of those with one name, the oldest first."""
    found: dict[Subject, list[Entry]] = defaultdict(list)
    if has_tables(database):
        where, values = ("", ()) if image is None else ("WHERE image = ?", (image,))
        rows = database.execute(f"SELECT * FROM verdicts {where} ORDER BY id", values).fetchall()
        for _, name, photograph, reviewer, time, excluded, note in rows:
            entry = Entry(reviewer, time, None if excluded is None else bool(excluded), note)
            found[Subject(name, photograph)].append(entry)
    return dict(found)


def append(database: sqlite3.Connection, entries: Iterable[tuple[Subject, Entry]]) -> None:
    values = ((*subject, *entry) for subject, entry in entries)
    database.executemany("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
