"""A result folder's memory: one SQLite file, which every later release must open.

A result is stored whole or not at all, and all else in the folder can be made again from it.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from venule.errors import UsageError, VenuleError
from venule.io.files import SCRATCH_PATTERN

FORMAT_VERSION = 1
STORE_FILE = "venule.sqlite"
LOCK_FILE = ".venule-lock"
STAGING_FOLDER = ".staging"
LITTER = {LOCK_FILE, ".DS_Store", "Thumbs.db", "desktop.ini"}

_SCHEMA = f"""
BEGIN;
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE inputs (image TEXT PRIMARY KEY, path BLOB, given TEXT, cells TEXT, done INTEGER);
CREATE TABLE digests (key TEXT PRIMARY KEY, stamp TEXT, digest TEXT);
CREATE TABLE results (
    image TEXT PRIMARY KEY, status TEXT, basis TEXT, outputs TEXT, own_mask TEXT, mask_for TEXT,
    row TEXT
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class RunStoppedError(VenuleError):
    """The disk or the cluster failed. What had finished is stored."""


class Input(NamedTuple):
    """One file of a run, with what the user stated about it."""

    name: str
    path: Path
    given: dict[str, Any]  # what the analysis uses: scale, side, axial length, landmarks
    cells: dict[str, str]  # what is only carried through to the table


class Stored(NamedTuple):
    """What is known of a result without reading its row."""

    status: str = "failed"
    basis: str = ""  # a digest of all that the result depends on
    outputs: str = ""  # which of mask, overlay and report were written
    own_mask: str | None = None  # the digest of the mask as venule wrote it
    mask_for: str | None = None  # the digest of the photograph that the mask belongs to


def is_result_folder(path: Path) -> bool:
    return os.path.isfile(path / STORE_FILE)  # noqa: PTH113  (False where access is denied, too)


def stamp(path: Path) -> str:
    """What changes whenever a file does. Unlike the modification time, ctime cannot be set back."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database

    def commit(self) -> None:
        self._database.commit()

    def get(self, key: str) -> Any:
        found = self._one("SELECT value FROM run WHERE key = ?", key)
        if not found:
            raise UsageError(f"the run in {self.folder} had not begun. Run its command again")
        return json.loads(found[0])

    def put(self, **values: Any) -> None:
        items = [(key, json.dumps(value)) for key, value in values.items()]
        self._database.executemany("REPLACE INTO run VALUES (?, ?)", items)

    def inputs(self) -> list[Input]:
        found = self._database.execute(
            "SELECT image, path, given, cells FROM inputs ORDER BY image"
        )
        return [
            Input(name, Path(os.fsdecode(path)), json.loads(given), json.loads(cells))
            for name, path, given, cells in found
        ]

    def names(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT image FROM inputs")]

    def set_inputs(self, inputs: Iterable[Input], left: set[str]) -> None:
        self._database.execute("DELETE FROM inputs")
        self._database.executemany(
            "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)",
            (
                (name, os.fsencode(path), json.dumps(given), json.dumps(cells), name not in left)
                for name, path, given, cells in inputs
            ),
        )

    def unfinished(self) -> int:
        return self._one("SELECT count(*) FROM inputs WHERE NOT done")[0]

    def stored(self, name: str) -> Stored:
        query = "SELECT status, basis, outputs, own_mask, mask_for FROM results WHERE image = ?"
        return Stored(*self._one(query, name))

    def save(self, name: str, stored: Stored, row: dict[str, Any]) -> None:
        values = (name, *stored, json.dumps(row, separators=(",", ":"), allow_nan=False))
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", values)
        self._database.execute("UPDATE inputs SET done = 1 WHERE image = ?", (name,))
        self.commit()

    def row(self, name: str) -> str:
        return self._one("SELECT row FROM results WHERE image = ?", name)[0]

    def has_results(self) -> bool:
        return bool(self._one("SELECT 1 FROM results WHERE status != 'failed'"))

    def results(self, name: str | None = None) -> Iterator[tuple[str, str, str]]:
        """The name, row and carried cells, as JSON, of each finished input, or of one."""
        query = "SELECT image, row, cells FROM inputs JOIN results USING (image) WHERE done"
        if name is not None:
            return self._database.execute(f"{query} AND image = ?", (name,))
        return self._database.execute(f"{query} ORDER BY image")

    def digest(self, key: str, path: Path, *, if_missing_as_last: bool = False) -> str | None:
        """A file's digest, read again only when its stamp has changed. None if it is missing."""
        found = self._one("SELECT stamp, digest FROM digests WHERE key = ?", key)
        known_stamp, known = found or (None, None)
        try:
            if (now := stamp(path)) != known_stamp:
                known = file_digest(path) if path.is_file() else None
                self.remember(key, now, known)
        except OSError:
            if os.path.lexists(path):
                return "unreadable"
            return known if if_missing_as_last else None
        return known

    def remember(self, key: str, file_stamp: str, digest: str | None) -> None:
        self._database.execute("REPLACE INTO digests VALUES (?, ?, ?)", (key, file_stamp, digest))

    def _one(self, query: str, *values: Any) -> tuple:
        return self._database.execute(query, values).fetchone() or ()


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """A folder's store, also while a run is writing to it."""
    if not is_result_folder(folder):
        raise UsageError(f"{folder} is no result folder: it has no {STORE_FILE}")
    with closing(sqlite3.connect(folder / STORE_FILE, timeout=600)) as database:
        try:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise UsageError(f"{folder} was written by a later release of venule")
            if version == 0:
                database.executescript(_SCHEMA)
            yield Store(folder, database)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{folder / STORE_FILE} is damaged: {error}") from error


@contextmanager
def writing(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """A folder's store, for this run alone. A wrong call leaves no new folder behind."""
    new = not is_result_folder(folder)
    if new and not create:
        raise UsageError(f"{folder} is no result folder: it has no {STORE_FILE}")
    made = _claim(folder) if new else []
    wrong_call = False
    try:
        with ExitStack() as stack:
            stack.enter_context(_locked(folder))
            if new:
                (folder / STORE_FILE).touch()
            store = stack.enter_context(reading(folder))
            _sweep(folder)
            stack.callback(_sweep, folder)
            try:
                yield store
            except UsageError:
                wrong_call = new and not store.has_results()
                raise
    except (OSError, sqlite3.OperationalError) as error:
        raise RunStoppedError(
            f"the run stopped: {error}. What had finished is kept, and the same command goes on"
        ) from error
    finally:
        if wrong_call:
            for name in (STORE_FILE, LOCK_FILE):
                (folder / name).unlink()
            with suppress(OSError):
                for each in made:
                    each.rmdir()


def _claim(folder: Path) -> list[Path]:
    """Make a new or an empty folder ours, and return the folders that this made."""
    try:
        made = [each for each in (folder, *folder.parents) if not each.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        others = sorted({entry.name for entry in folder.iterdir()} - LITTER)
    except OSError as error:
        raise UsageError(f"{folder} cannot be the result folder: {error.strerror}") from error
    if others and STORE_FILE not in others:
        raise UsageError(
            f"{folder} holds files that venule did not write, such as {others[0]}. "
            "Give a new or an empty folder"
        )
    return made


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process however that dies."""
    with closing(sqlite3.connect(folder / LOCK_FILE, timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise UsageError(f"another run of venule is writing to {folder}") from None
        yield


def _sweep(folder: Path) -> None:
    """Remove what a broken run left half-written."""
    shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)
    for scratch in (*folder.glob(SCRATCH_PATTERN), *folder.glob(f"report/{SCRATCH_PATTERN}")):
        scratch.unlink()
