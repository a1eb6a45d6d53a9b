"""The results as a DataFrame of four bytes a cell or less, so that 500,000 rows fit in memory."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import batched
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from venule.columns import Column
from venule.errors import UsageError
from venule.io.tables import BLANKS, Row, Table
from venule.report.cells import as_text

BATCH_ROWS = 4000
SAMPLED_ROWS = 200  # enough to tell whether a column of text is meant as numbers


def gather(rows: Iterable[dict], columns: Sequence[Column]) -> pd.DataFrame:
    """Read rows once, a batch at a time: numbers as float32, and all else as categories of text.

    A blank is NaN among numbers, and "" in text.
    """
    numeric = [column.name for column in columns if column.type in (float, int)]
    texts: dict[str, list] = {column.name: [] for column in columns if column.name not in numeric}
    numbers = bytearray()  # which grows in place, where blocks would be copied
    size = 0
    for batch in batched(rows, BATCH_ROWS, strict=False):
        size += len(batch)
        block = np.array([list(map(row.get, numeric)) for row in batch], np.float32)
        numbers += np.where(np.isinf(block), np.nan, block).tobytes()
        for name, pieces in texts.items():
            pieces.append(pd.Categorical([as_text(row.get(name)) for row in batch]))
    block = np.frombuffer(numbers, np.float32).reshape(size, len(numeric))
    table = pd.DataFrame(block, columns=numeric, copy=False)
    words = {name: union_categoricals(each or [pd.Categorical([])]) for name, each in texts.items()}
    return pd.concat([table, pd.DataFrame(words)], axis=1)


def is_text(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def number(table: pd.DataFrame, name: str) -> pd.Series:
    """A measure; blank if the results lack it. A manifest's text of that name is no measure."""
    if name in table and not is_text(table[name]):
        return table[name]
    return pd.Series(np.nan, table.index, np.float32)


def text(table: pd.DataFrame, name: str) -> pd.Series:
    """A column of text; blank if the results lack it."""
    return table[name] if name in table else pd.Series("", table.index, "category")


def cohort(table: pd.DataFrame) -> pd.Series:
    """Which rows make up the distributions: those with status ok that no reviewer excluded."""
    return (table["status"] == "ok") & (text(table, "excluded") != "true")


def read_as_numbers(values: pd.Series) -> pd.Series | None:
    """The number that each distinct text of a column stands for, by the rules for a manifest.

    It is NaN for a text such as ">89". None, unless most of the column's cells are numbers.
    """
    filled = values[~values.isin([each for each in values.cat.categories if _is_blank(each)])]
    sample = filled.iloc[:: len(filled) // SAMPLED_ROWS + 1].tolist()
    if not sample or np.isnan(_read(sample)).mean() >= 1 / 2:
        return None
    levels = values.cat.categories.tolist()
    return pd.Series(_read(levels), levels)


def _is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def _read(cells: list[str]) -> np.ndarray:
    rows = [Row(cell=cell) for cell in cells]
    # Where no cell settles the decimal mark, a last one does: "1,200" is then twelve hundred.
    column = Table(Path(), {"cell": "cell"}, [*rows, Row(cell="0.5")], ",")
    numbers = np.full(len(rows), np.nan)
    for index, row in enumerate(rows):
        with suppress(UsageError):
            numbers[index] = column.number(row, "cell")
    return numbers
