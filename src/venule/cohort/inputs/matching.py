"""Which row of a user's table is about which image."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from venule.io.tables import Row, Table


def match_rows(
    table: Table, names: Collection[str], paths: Mapping[str, Path] | None = None
) -> tuple[dict[str, Row], list[Row]]:
    """Find the row of each image, by the table's column `image`.

    Args:
        table: A table with that column.
        names: The images' names.
        paths: Each image's file. With these, a row that is no image's name may still be the end
            of one file's path, with or without its suffix and in any case.

    Returns:
        The rows by image, and the rows of no image.

    Raises:
        UsageError: If a row fits two images, or an image has two different rows.
    """
    known = {_spelling(name): name for name in names} | {name: name for name in names}
    exact = [known.get(row["image"]) or known.get(_spelling(row["image"])) for row in table.rows]
    wanted = {
        _loosely(row["image"]) for row, name in zip(table.rows, exact, strict=True) if not name
    }
    loose: dict[str, list[str]] = defaultdict(list)
    if paths and wanted:
        for unclaimed in sorted(paths.keys() - set(exact)):
            for ending in _endings(paths[unclaimed]) & wanted:
                loose[ending].append(unclaimed)
    rows: dict[str, Row] = {}
    strays = []
    for row, name in zip(table.rows, exact, strict=True):
        fits = [name] if name else loose[_loosely(row["image"])]
        if not fits:
            strays.append(row)
        elif len(fits) > 1:
            raise table.fault(row, f"'{row['image']}' may be {fits[0]} or {fits[1]}")
        elif (first := rows.setdefault(fits[0], row)) != row:
            raise table.fault(row, f"{fits[0]} has a different row on line {first.line}")
    return rows, strays


def _spelling(name: str) -> str:
    """A name without what differs between systems: slashes, composed accents, padding."""
    return unicodedata.normalize("NFC", name.strip()).replace("\\", "/").removeprefix("./")


def _loosely(name: str) -> str:
    return _spelling(name).casefold().lstrip("/")


def _endings(path: Path) -> set[str]:
    text = _loosely(path.as_posix())
    endings = {text[slash.end() :] for slash in re.finditer("^|/", text)}
    return endings | {re.sub(r"\.[^./]*$", "", ending) for ending in endings}
