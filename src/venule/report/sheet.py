"""The results by column, at four bytes a cell, and the files from which the page reads them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path

import numpy as np

from venule.columns import Column
from venule.report.scripts import packed, write_script

BATCH_ROWS = 2000
PAGE_ROWS = 250
NO_PLACE = 255


@dataclass(frozen=True)
class Text:
    """A column of text: its distinct values, of which the first is blank, and each row's."""

    levels: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, values: Iterable[str]) -> "Text":
        levels = _new_levels()
        codes = np.fromiter(map(levels.__getitem__, values), np.int32)
        return cls(list(levels), codes)

    def __getitem__(self, row: int) -> str:
        return self.levels[self.codes[row]]

    def equals(self, value: str) -> np.ndarray:
        return self.codes == (self.levels.index(value) if value in self.levels else -1)

    def tally(self, rows: np.ndarray) -> list[tuple[str, int]]:
        """The values of the chosen rows with their counts, the commonest first."""
        counts = np.bincount(self.codes[rows])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return [(self.levels[code], int(counts[code])) for code in order]


@dataclass(frozen=True)
class Sheet:
    size: int
    numbers: dict[str, np.ndarray]  # float32; NaN is blank
    texts: dict[str, Text]

    def number(self, name: str) -> np.ndarray:
        """A column of numbers, blank where the results have no such column."""
        return self.numbers.get(name, np.full(self.size, np.nan, np.float32))

    def text(self, name: str) -> Text:
        return self.texts.get(name, Text([""], np.zeros(self.size, np.int32)))

    def filled(self, name: str) -> np.ndarray:
        """Which rows have a number. A manifest's text never counts, whatever its column's name."""
        return ~np.isnan(self.number(name))

    @cached_property
    def cohort(self) -> np.ndarray:
        """The rows that make up the distributions: kept, and not excluded by a reviewer."""
        return self.text("status").equals("ok") & ~self.text("excluded").equals("true")


def gather(rows: Iterable[dict], columns: Sequence[Column]) -> Sheet:
    """Read the rows once, holding only a batch of them at a time."""
    numeric = [column.name for column in columns if column.type in (float, int)]
    levels = {column.name: _new_levels() for column in columns if column.name not in numeric}
    cells = {column.name: bytearray() for column in columns}
    size, rows = 0, iter(rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        size += len(batch)
        block = np.array([list(map(row.get, numeric)) for row in batch], np.float32)
        block[np.isinf(block)] = np.nan
        for name, values in zip(numeric, block.T, strict=True):
            cells[name] += values.tobytes()
        for name, known in levels.items():
            codes = [known[_as_text(row.get(name))] for row in batch]
            cells[name] += np.array(codes, np.int32).tobytes()
    return Sheet(
        size,
        {name: np.frombuffer(cells[name], np.float32) for name in numeric},
        {name: Text(list(levels[name]), np.frombuffer(cells[name], np.int32)) for name in levels},
    )


def write_sheet(sheet: Sheet, folder: Path) -> None:
    """Write each column, for the gallery, and each page of whole rows, for the viewer."""
    for index, values in enumerate(sheet.numbers.values()):
        write_script(folder / "numbers" / f"{index}.js", packed(values, "<f4"))
    for index, text in enumerate(sheet.texts.values()):
        coded = {"levels": text.levels, "codes": packed(text.codes, "<i4")}
        write_script(folder / "texts" / f"{index}.js", coded)
    places = [percentiles(values, sheet.cohort) for values in sheet.numbers.values()]
    for page, start in enumerate(range(0, sheet.size, PAGE_ROWS)):
        rows = slice(start, start + PAGE_ROWS)
        content = {
            "numbers": packed(np.array([each[rows] for each in sheet.numbers.values()]).T, "<f4"),
            "places": packed(np.array([each[rows] for each in places]).T, "u1"),
            "texts": [
                [text.levels[code] for code in text.codes[rows].tolist()]
                for text in sheet.texts.values()
            ],
        }
        write_script(folder / "rows" / f"{page}.js", content)


def percentiles(values: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """The share of the cohort below each value, in %, with ties counting half."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    rising = values[order]
    others = rising[cohort[order]]
    places = np.full(len(values), NO_PLACE, np.uint8)
    if len(others) > 1:
        twice_below = others.searchsorted(rising, "left") + others.searchsorted(rising, "right")
        places[order] = np.rint(50 * twice_below / len(others))
    return places


def _new_levels() -> defaultdict[str, int]:
    """Numbers each text as it is first seen."""
    return defaultdict(count(1).__next__, {"": 0})


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
