"""The files from which the page reads the results: by column, and by page of rows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from venule.report.scripts import packed, write_script
from venule.report.table import cohort, is_text

PAGE_ROWS = 250


def places(table: pd.DataFrame) -> dict[str, dict]:
    """Where the page finds each column: among the numbers or the texts, and as which of them."""
    return {
        name: {"name": name, "kind": kind, "index": index}
        for kind, names in zip(("float", "text"), _names(table), strict=True)
        for index, name in enumerate(names)
    }


def write_parts(table: pd.DataFrame, orders: Mapping[str, pd.Series], folder: Path) -> None:
    """Write each column, for the gallery, and each page of whole rows, for the viewer.

    `orders` gives, for some columns of text, the number that each text sorts and filters as.
    """
    number_names, text_names = _names(table)
    numbers = [table[name].to_numpy(np.float32) for name in number_names]
    texts = [_coded(table[name]) for name in text_names]
    for index, values in enumerate(numbers):
        write_script(folder / "numbers" / f"{index}.js", packed(values))
    for index, (name, (levels, codes)) in enumerate(zip(text_names, texts, strict=True)):
        content = _joined(levels) | {"codes": packed(codes)}
        if name in orders:
            content["numbers"] = packed(orders[name].reindex(levels).to_numpy(float))
        write_script(folder / "texts" / f"{index}.js", content)
    counted = cohort(table).to_numpy()
    steps = {index: percentiles(values[counted]) for index, values in enumerate(numbers)}
    write_script(folder / "percentiles.js", {i: packed(s) for i, s in steps.items() if len(s)})
    for page, start in enumerate(range(0, len(table), PAGE_ROWS)):
        rows = slice(start, start + PAGE_ROWS)
        content = {
            "numbers": packed(np.array([values[rows] for values in numbers], np.float32).T),
            "texts": [_page_of_text(levels, codes[rows]) for levels, codes in texts],
        }
        write_script(folder / "rows" / f"{page}.js", content)


def percentiles(values: np.ndarray) -> np.ndarray:
    """The value in the middle of each hundredth of the known ones; none for fewer than two."""
    rising = np.sort(values[~np.isnan(values)])
    if len(rising) < 2:
        return rising[:0]
    return rising[((np.arange(100) + 0.5) / 100 * len(rising)).astype(int)]


def _names(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    texts = [name for name in table if is_text(table[name])]
    return [name for name in table if name not in texts], texts


def _coded(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The distinct texts, of which the first is blank, and each row's place among them."""
    levels = ["", *values.cat.categories.drop("", errors="ignore")]
    codes = values.cat.set_categories(levels).cat.codes.to_numpy()
    return np.array(levels, object), codes.astype(np.min_scalar_type(len(levels)))


def _joined(levels: np.ndarray) -> dict[str, object]:
    """Texts as one, which a browser reads far quicker, and their lengths as JavaScript counts."""
    lengths = np.array([len(each.encode("utf-16-le", "surrogatepass")) // 2 for each in levels])
    return {
        "text": "".join(levels),
        "lengths": packed(lengths.astype(np.min_scalar_type(lengths.max()))),
    }


def _page_of_text(levels: np.ndarray, codes: np.ndarray) -> dict[str, list]:
    used, codes = np.unique(codes, return_inverse=True)
    return {"levels": levels[used].tolist(), "codes": codes.tolist()}
