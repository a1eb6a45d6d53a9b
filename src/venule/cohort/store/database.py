"""Reading and writing the store's tables.

A result is stored whole or not at all, and every table and page can be made again from the store.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from venule.cohort.store.digests import file_digest, stamp
from venule.cohort.store.entries import Input, Stated, Stored
from venule.errors import UsageError

BATCH_ROWS = 1024  # read at once. A cursor that stayed open would keep a reviewer's edits waiting
DIGESTED = ("file", "mask", "disc_mask", "field_mask")  # the files of an image

_ROWS = """SELECT image, row, cells, photograph
FROM inputs JOIN results USING (image) JOIN identities USING (image) WHERE done"""
_CURRENT = "SELECT image, photograph FROM inputs LEFT JOIN identities USING (image)"


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = database

    def commit(self) -> None:
        self.database.commit()

    # What holds for the whole run

    def get(self, key: str, default: Any = ...) -> Any:
        if found := self._one("SELECT value FROM run WHERE key = ?", key):
            return json.loads(found[0])
        if default is ...:
            raise UsageError(f"the run in {self.folder} had not begun. Run its command again")
        return default

    def put(self, **values: Any) -> None:
        items = [(key, json.dumps(value)) for key, value in values.items()]
        self.database.executemany("REPLACE INTO run VALUES (?, ?)", items)

    # The files of the last run

    def names(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT image FROM inputs")]

    def inputs(self) -> list[Input]:
        query = "SELECT image, path, given, cells FROM inputs ORDER BY image"
        return [_input(*each) for each in self.database.execute(query)]

    def input(self, name: str) -> Input:
        query = "SELECT image, path, given, cells FROM inputs WHERE image = ?"
        if not (found := self._one(query, name)):
            raise UsageError(f"{self.folder} has no image '{name}'")
        return _input(*found)

    def set_inputs(self, inputs: Iterable[Input], left: Collection[str]) -> None:
        self.note_owners()
        self.database.execute("DELETE FROM inputs")
        self.database.executemany(
            "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)",
            (
                (
                    name,
                    os.fsencode(path),
                    json.dumps(stated.to_dict()),
                    json.dumps(cells),
                    name not in left,
                )
                for name, path, stated, cells in inputs
            ),
        )

    def unfinished(self) -> int:
        return self._one("SELECT count(*) FROM inputs WHERE NOT done")[0]

    def check_finished(self) -> None:
        """Refuse work that needs every row."""
        if left := self.unfinished():
            raise UsageError(
                f"the run in {self.folder} has {left} files left. Run its command again"
            )

    # Which photograph a name stands for, and whose it is

    def photographs(self) -> dict[str, str]:
        """The digest behind each input's stored result; empty where there is none."""
        return {name: digest or "" for name, digest in self.database.execute(_CURRENT)}

    def photograph(self, name: str) -> str:
        return self.stored(name).photograph or ""

    def analysed(self) -> dict[str, str]:
        """The same for every stored result, also of images that are no longer among the inputs."""
        found = self.database.execute("SELECT image, photograph FROM identities")
        return {name: digest or "" for name, digest in found}

    def corrected_on(self) -> dict[str, str]:
        """For each stored result, the photograph that a correction under its name is of."""
        query = """SELECT image, coalesce(mask_for, photograph) AS digest
        FROM results JOIN identities USING (image) WHERE digest IS NOT NULL"""
        return dict(self.database.execute(query))

    def names_with_corrected_mask(self, photograph: str) -> list[str]:
        query = "SELECT image FROM identities WHERE photograph = ? AND corrected_mask NOTNULL"
        return [name for (name,) in self.database.execute(query, (photograph,))]

    def note_owners(self) -> None:
        """Remember whose each photograph is, so that it can be erased after it has left."""
        self.database.execute(
            """REPLACE INTO owners
            SELECT photograph, json_extract(cells, '$.participant') AS participant
            FROM inputs JOIN identities USING (image)
            WHERE done AND photograph IS NOT NULL AND participant IS NOT NULL"""
        )

    def owners(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT photograph, participant FROM owners"))

    # Results

    def stored(self, name: str) -> Stored:
        query = """SELECT status, basis, outputs, own_mask, mask_for,
        photograph, corrected_mask, corrected
        FROM results JOIN identities USING (image) WHERE image = ?"""
        return Stored(*self._one(query, name))

    def save(self, name: str, stored: Stored, row: dict[str, Any]) -> None:
        text = json.dumps(row, separators=(",", ":"), allow_nan=False)
        self.database.execute("REPLACE INTO results (image, row) VALUES (?, ?)", (name, text))
        self.database.execute("UPDATE inputs SET done = 1 WHERE image = ?", (name,))
        self.update(name, stored)

    def update(self, name: str, stored: Stored) -> None:
        """Change what is known of a result, but not its row, and commit."""
        self.database.execute(
            "UPDATE results SET (status, basis, outputs, own_mask, mask_for) = (?, ?, ?, ?, ?) "
            "WHERE image = ?",
            (*stored[:5], name),
        )
        self.database.execute("REPLACE INTO identities VALUES (?, ?, ?, ?)", (name, *stored[5:]))
        self.commit()

    def row(self, name: str) -> dict[str, Any]:
        return json.loads(self._one("SELECT row FROM results WHERE image = ?", name)[0])

    def rows(self, name: str | None = None) -> Iterator[tuple[str, str, str, str | None]]:
        """Of each finished input, or of one: name, row and carried cells as JSON, and digest."""
        if name is not None:
            return iter(self.database.execute(f"{_ROWS} AND image = ?", (name,)).fetchall())
        return self._in_batches(_ROWS)

    def parts_of_rows(self, key: str) -> Iterator[tuple[str, Any]]:
        """One key's list from each finished row. SQLite finds it faster than Python parses."""
        query = f"""SELECT image, json_extract(row, '$."{key}"')
        FROM inputs JOIN results USING (image) WHERE done"""
        return ((name, part and json.loads(part)) for name, part in self._in_batches(query))

    def has_results(self) -> bool:
        return bool(self._one("SELECT 1 FROM results WHERE status != 'failed'"))

    def has_corrections(self) -> bool:
        return bool(self._one("SELECT 1 FROM identities JOIN inputs USING (image) WHERE corrected"))

    def forget(self, name: str) -> None:
        """Drop all that the tables hold under a name."""
        for table in ("inputs", "results", "identities"):
            self.database.execute(f"DELETE FROM {table} WHERE image = ?", (name,))
        keys = [(f"{kind}:{name}",) for kind in DIGESTED]
        self.database.executemany("DELETE FROM digests WHERE key = ?", keys)

    def forget_photograph(self, photograph: str) -> None:
        self.database.execute("DELETE FROM owners WHERE photograph = ?", (photograph,))
        self.database.execute("DELETE FROM digests WHERE key = ?", (f"corrected:{photograph}",))

    def shred(self) -> None:
        """Rewrite the file, as deleted rows otherwise linger in it."""
        self.commit()
        self.database.execute("VACUUM")

    # Digests of files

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
        self.database.execute("REPLACE INTO digests VALUES (?, ?, ?)", (key, file_stamp, digest))

    def _in_batches(self, query: str) -> Iterator[Any]:
        """The rows of a query whose first column is `image`, in that order."""
        query, last = f"{query} AND image > ? ORDER BY image LIMIT {BATCH_ROWS}", ""
        while batch := self.database.execute(query, (last,)).fetchall():
            yield from batch
            last = batch[-1][0]

    def _one(self, query: str, *values: Any) -> tuple:
        return self.database.execute(query, values).fetchone() or ()


def _input(name: str, path: bytes, stated: str, cells: str) -> Input:
    return Input(name, Path(os.fsdecode(path)), Stated(**json.loads(stated)), json.loads(cells))
