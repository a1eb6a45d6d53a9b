"""The store's tables, and the steps from each format to the next."""

import json
import shutil
import sqlite3
from pathlib import Path

from venule.errors import UsageError

FORMAT_VERSION = 2

_FORMAT_1 = """
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE inputs (image TEXT PRIMARY KEY, path BLOB, given TEXT, cells TEXT, done INTEGER);
CREATE TABLE digests (key TEXT PRIMARY KEY, stamp TEXT, digest TEXT);
CREATE TABLE results (
    image TEXT PRIMARY KEY, status TEXT, basis TEXT, outputs TEXT, own_mask TEXT, mask_for TEXT,
    row TEXT
);
"""
# It only adds tables, so that a reader can make them in `temp` and leave the file as it is.
_FORMAT_2 = """
CREATE TABLE {into}.identities (
    image TEXT PRIMARY KEY, photograph TEXT, corrected_mask TEXT, corrected INTEGER
);
CREATE INDEX {into}.corrected_images ON identities (image) WHERE corrected;
CREATE INDEX {into}.corrected_masks ON identities (photograph) WHERE corrected_mask NOTNULL;
CREATE TABLE {into}.owners (photograph TEXT PRIMARY KEY, participant TEXT);
INSERT INTO identities
SELECT image, digest, NULL, 0 FROM results LEFT JOIN digests ON key = 'file:' || image;
"""
# Format 1 did not store how its numbers were made. This is true of them.
_FORMAT_1_MEASURES = [
    "Central retinal artery and vein equivalents (CRAE, CRVE) were computed by the formulas of "
    "Knudtson et al. (2003) from up to six of the widest vessels of each kind between two and "
    "three disc radii from the disc's centre, and AVR as their ratio over equal numbers of "
    "arteries and veins; the Parr-Hubbard equivalents rest on the same six vessels. Tortuosity is "
    "arc over chord, weighted by length and winsorised: of n > 10 stretches, the highest "
    "(n − 10) / 3 count as the next highest. Fractal dimension is by box counting."
]


def bring_up_to_date(database: sqlite3.Connection, folder: Path, *, in_place: bool) -> None:
    """Give an empty or an older store today's tables: in the file, or for this connection only."""
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UsageError(f"{folder} was written by a later release of venule")
    if version == FORMAT_VERSION:
        return
    if not in_place:
        if version == 0:
            raise UsageError(f"the run in {folder} had not begun. Run its command again")
        database.executescript(_FORMAT_2.format(into="temp"))
        return
    steps = _FORMAT_1 * (version == 0) + _FORMAT_2.format(into="main")
    database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT_VERSION};")
    database.execute(
        "UPDATE run SET value = json_set(value, '$.measures', json(?), '$.format_version', ?) "
        "WHERE key = 'record'",
        (json.dumps(_FORMAT_1_MEASURES), FORMAT_VERSION),
    )
    database.commit()
    shutil.rmtree(folder / ".aside", ignore_errors=True)  # pictures of images that had left
