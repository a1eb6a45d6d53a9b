"""CSV tables, read as spreadsheets in any locale save them, and written so that text stays text."""

import csv
import io
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from venule.errors import UsageError
from venule.io.files import replacing

DELIMITERS = ",;\t|"
TITLE_ROWS = 30  # how far down the header may stand
BLANKS = frozenset({"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "none", "null"})

# A signed number is no formula. Apostrophes count, so that reading undoes writing exactly.
_FORMULA = re.compile(r"(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?\Z)'*(?:[\t\r]|\s*[-=+@])")


class Row(dict[str, str]):
    """The cells of one line, by column."""

    line: int = 0


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: list[Row]
    delimiter: str
    _marks: dict[str, str | None] = field(default_factory=dict)  # each column's decimal mark

    def number(
        self, row: Row, column: str, within: tuple[float, float] = (-math.inf, math.inf)
    ) -> float | None:
        """A cell as a number, or None where it is blank or the table has no such column."""
        text = row.get(column, "")
        if text.lower() in BLANKS:
            return None
        unit = column.rpartition("_")[2]  # `24.1 mm` under axial_length_mm
        readings = _readings(text) or _readings(text.removesuffix(unit).strip())
        if not readings:
            raise self.fault(row, f"{column} is '{text}', which is no number")
        low, high = within
        readings = {mark: value for mark, value in readings.items() if low <= value <= high}
        if not readings:
            raise self.fault(row, f"{column} is {text}; expected {low:g} to {high:g}")
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if mark := self._decimal_mark(text, column):
            return readings[mark]
        raise self.fault(
            row,
            f"{column} is '{text}', which may be {readings['.']:g} or {readings[',']:g}. "
            "Write it with no thousands separator, and with other than three decimals",
        )

    def fault(self, row: Row, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {row.line}: {message}")

    def _decimal_mark(self, text: str, column: str) -> str | None:
        """What the column's other numbers use; or else what goes with the delimiter."""
        if column not in self._marks:
            readings = (_readings(row[column]) for row in self.rows)
            self._marks[column] = next((min(each) for each in readings if len(each) == 1), None)
        usual = "," if self.delimiter == ";" else "."
        return self._marks[column] or (usual if usual in text else None)


def read_table(
    path: Path | str, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> Table:
    """Read a table whose header is the first line that has the `required` columns.

    `required` and `optional` columns are found however they are capitalised or spaced, and get
    the names given here. Other columns keep their own.
    """
    path = Path(path)
    text = _read_text(path)
    known = {plain_name(name): name for name in (*required, *optional)}
    try:
        delimiter, header_index = _find_header(path, text, required)
        reader = _reader(text, delimiter, strict=True)
        lines = [(reader.line_num, [_text(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{path} is no valid CSV; is a quote left open? ({error})") from error
    (_, header), *body = lines[header_index:]
    body = [(line, cells) for line, cells in body if any(cells) and cells != header]
    filled = {index for _, cells in body for index, cell in enumerate(cells) if cell}
    names = {
        index: known.get(plain_name(name), name or f"column_{index + 1}")
        for index, name in enumerate(header)
        if name or index in filled
    }
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise UsageError(f"{path} has two columns named '{twice[0]}'")
    table = Table(path, tuple(names.values()), [], delimiter)
    for line, cells in body:
        row = Row({name: cells[i] if i < len(cells) else "" for i, name in names.items()})
        row.line = line
        if any(cells[len(header) :]):
            problem = f"{len(cells)} cells under a header of {len(header)}"
            raise table.fault(row, f"{problem}. Put quotes around text that has a '{delimiter}'")
        table.rows.append(row)
    return table


def write_csv(path: Path, column_names: Sequence[str], rows: Iterable[Mapping]) -> None:
    """Write UTF-8 with the mark that Excel needs. None and missing keys are blank cells."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, column_names))
        for row in rows:
            cells = map(row.get, column_names)
            writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in cells])


def plain_name(name: str) -> str:
    """A column's name without what people vary: `Axial length (mm)` is `axiallengthmm`."""
    name = unicodedata.normalize("NFKC", name).lower().replace("\u03bc", "u").replace("/", "per")
    return re.sub(r"[\W_]", "", name)


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _text(cell: str) -> str:
    """A cell without its padding, and without the two wrappings that keep a cell text in Excel."""
    cell = cell.strip().strip("\ufeff\u200b")
    if cell.startswith("'") and _FORMULA.match(cell, 1):
        return cell[1:]
    return cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else cell


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UsageError(f"{path} is a workbook. Save it as 'CSV UTF-8'")
        return data.decode(json.detect_encoding(data))  # UTF-8, or what a byte-order mark says
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{path}, line {line}: the encoding is ambiguous, as the text is not UTF-8 and the "
            "file does not say what it is. Save it as 'CSV UTF-8'"
        ) from error


def _reader(text: str, delimiter: str, *, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int]:
    """The delimiter, and the index of the header among the records."""
    wanted = set(map(plain_name, required))
    heads = [
        (index, delimiter, [cell for cell in map(_text, cells) if cell])
        for delimiter in DELIMITERS
        for index, cells in enumerate(islice(_reader(text, delimiter), TITLE_ROWS))
    ]
    fitting = [head for head in heads if wanted <= set(map(plain_name, head[2]))]
    index, delimiter, cells = max(
        fitting or heads or [(0, ",", [])], key=lambda head: (len(head[2]), -head[0])
    )
    if not cells:
        raise UsageError(f"{path} is empty")
    if not fitting:
        missing = [name for name in required if plain_name(name) not in map(plain_name, cells)]
        raise UsageError(f"{path} has no column '{missing[0]}'. It has: {', '.join(cells)}")
    return delimiter, index


@cache
def _number_pattern(mark: str) -> re.Pattern[str]:
    group = "[" + ",."[mark == ","] + r"'\u2019\s]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d*"
    return re.compile(rf"([-+]?)(?=\D?\d)({whole})(?:[{mark}](\d*))?([eE][-+]?\d{{1,2}})?")


def _readings(text: str) -> dict[str, float]:
    """The number that a text is with a decimal point, and with a decimal comma, where it is one."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    readings = {}
    for mark in ".,":
        if match := _number_pattern(mark).fullmatch(text):
            sign, whole, decimals, exponent = match.groups("")
            digits = re.sub(r"\D", "", whole)
            readings[mark] = float(f"{sign}{digits}.{decimals}{exponent}")
    return readings
