"""Tables, read as spreadsheets in any locale save them, and written so that text stays text."""

import csv
import io
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from venule.errors import UsageError
from venule.io.files import replacing

DELIMITERS = ",;\t|"
TITLE_ROWS = 30  # how far down the header may stand
BLANKS = frozenset({"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "none", "null"})

Line = tuple[int, list[str]]  # its number in the file, from 1, and its cells

# A signed number is no formula. Apostrophes count, so that reading undoes writing exactly.
_FORMULA = re.compile(r"(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?\Z)'*(?:[\t\r]|\s*[-=+@])")


class Row(dict[str, str]):
    """The cells of one line, by column."""

    line: int = 0


@dataclass(frozen=True)
class Table:
    """A table as read, with every cell as text.

    Attributes:
        path: The file.
        headers: For each column's name, its header as the user wrote it.
        rows: The rows below the header that are not empty.
        delimiter: What parted the cells; a comma for a workbook.
    """

    path: Path
    headers: dict[str, str]
    rows: list[Row]
    delimiter: str
    _marks: dict[str, str | None] = field(default_factory=dict)  # each column's decimal mark

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.headers)

    def number(
        self,
        row: Row,
        column: str,
        within: tuple[float, float] = (-math.inf, math.inf),
        unit: str | None = None,
    ) -> float | None:
        """A cell as a number, with a decimal point or a decimal comma.

        Args:
            row: One of `rows`.
            column: The column's name.
            within: The lowest and the highest value that it may have.
            unit: What may follow the digits. By default the end of the name, as in `length_mm`.

        Returns:
            The number, or None where the cell is blank or the table has no such column.

        Raises:
            UsageError: If it is no number, is out of range, or may be read in two ways.
        """
        text = row.get(column, "")
        if text.lower() in BLANKS:
            return None
        unit = unit or column.rpartition("_")[2]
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
        """An error that names the file and the row's line."""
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
    """Read a CSV file or an .xlsx workbook. Its header is the line with the `required` columns.

    Args:
        path: The file. Its content decides its format.
        required: The columns that it must have.
        optional: Others that it may have. Both kinds are found however they are capitalised or
            spaced, and get the names given here. The remaining columns keep their own.

    Returns:
        The table. Of a workbook, that is the one sheet with the `required` columns.

    Raises:
        UsageError: If it cannot be read, lacks a column, or is ambiguous.
    """
    path = Path(path)
    known = {plain_name(name): name for name in (*required, *optional)}
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(
            f"{path} is an old or a locked workbook. Save it as .xlsx, with no password"
        )
    if data.startswith(b"PK\x03\x04"):
        delimiter, lines = ",", _workbook_lines(path, required)
    else:
        delimiter, lines = _csv_lines(path, _decoded(path, data), required)
    (_, header), *body = lines
    body = [(line, cells) for line, cells in body if any(cells) and cells != header]
    filled = {index for _, cells in body for index, cell in enumerate(cells) if cell}
    names = {
        index: known.get(plain_name(name), name or f"column_{index + 1}")
        for index, name in enumerate(header)
        if name or index in filled
    }
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise UsageError(f"{path} has two columns named '{twice[0]}'")
    table = Table(
        path, {name: header[index] or name for index, name in names.items()}, [], delimiter
    )
    for line, cells in body:
        row = Row({name: cells[i] if i < len(cells) else "" for i, name in names.items()})
        row.line = line
        if any(cells[len(header) :]):
            problem = f"{len(cells)} cells under a header of {len(header)}"
            raise table.fault(row, f"{problem}. Put quotes around text that has a '{delimiter}'")
        table.rows.append(row)
    return table


def write_csv(path: Path, column_names: Sequence[str], rows: Iterable[Mapping]) -> None:
    """Write a table whole or not at all, as UTF-8 with the mark that Excel needs.

    Args:
        path: The file.
        column_names: The header, which also picks and orders the cells of each row.
        rows: The values by column. None and missing keys are blank cells, and text that a
            spreadsheet would run as a formula gets a leading apostrophe.
    """
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, column_names))
        for row in rows:
            cells = map(row.get, column_names)
            writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in cells])


def plain_name(name: str) -> str:
    """A column's name without what people vary: `Axial length (mm)` is `axiallengthmm`."""
    name = unicodedata.normalize("NFKC", name).lower().replace("\u03bc", "u").replace("/", "per")
    return re.sub(r"[\W_]", "", name)


def _as_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unwrapped(cell: str) -> str:
    """A cell without its padding, and without the two wrappings that keep a cell text in Excel."""
    cell = cell.strip().strip("\ufeff\u200b")
    if cell.startswith("'") and _FORMULA.match(cell, 1):
        return cell[1:]
    return cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else cell


def _decoded(path: Path, data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))  # UTF-8, or what a byte-order mark says
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{path}, line {line}: the encoding is ambiguous, as the text is not UTF-8 and the "
            "file does not say what it is. Save it as 'CSV UTF-8'"
        ) from error


def _csv_lines(path: Path, text: str, required: Sequence[str]) -> tuple[str, list[Line]]:
    """The delimiter, and the lines from the header on."""

    def split(delimiter: str, *, strict: bool) -> Iterator[Line]:
        file = io.StringIO(text, newline="")
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        return ((reader.line_num, [_unwrapped(cell) for cell in cells]) for cells in reader)

    try:
        attempts = {delimiter: split(delimiter, strict=False) for delimiter in DELIMITERS}
        delimiter, header_index = next(iter(_find_headers(path, attempts, required).items()))
        return delimiter, list(split(delimiter, strict=True))[header_index:]
    except csv.Error as error:
        raise UsageError(f"{path} is no valid CSV; is a quote left open? ({error})") from error


def _workbook_lines(path: Path, required: Sequence[str]) -> list[Line]:
    """The lines from the header on, of the one sheet that has such a header."""
    from venule.io.workbooks import read_sheets  # openpyxl is slow to import

    sheets = {
        name: [
            (number, [_unwrapped(cell) for cell in cells]) for number, cells in enumerate(rows, 1)
        ]
        for name, rows in read_sheets(path).items()
    }
    (name, header_index), *others = _find_headers(path, sheets, required).items()
    if others:
        raise UsageError(
            f"{path}: the table may be the sheet '{name}' or '{others[0][0]}'. Hide or delete one"
        )
    return sheets[name][header_index:]


def _find_headers(
    path: Path, attempts: Mapping[str, Iterable[Line]], required: Sequence[str]
) -> dict[str, int]:
    """Which attempts at a table have a header, and at which index. The widest header is first."""
    heads = [
        (attempt, index, [cell for cell in cells if cell])
        for attempt, lines in attempts.items()
        for index, (_, cells) in enumerate(islice(lines, TITLE_ROWS))
        if any(cells)
    ]
    if not heads:
        raise UsageError(f"{path} is empty")
    heads.sort(key=lambda head: (-len(head[2]), head[1]))
    wanted = set(map(plain_name, required))
    found: dict[str, int] = {}
    for attempt, index, cells in heads:
        if wanted <= set(map(plain_name, cells)):
            found.setdefault(attempt, index)
    if not found:
        widest = heads[0][2]
        missing = [name for name in required if plain_name(name) not in map(plain_name, widest)]
        raise UsageError(f"{path} has no column '{missing[0]}'. It has: {', '.join(widest)}")
    return found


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
