"""How the page shows each column: its title, its heading, and the columns that go with it."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from venule.columns import PHOTOGRAPH, QUALITY, Column
from venule.io.tables import BLANKS
from venule.report.parts import places
from venule.report.table import is_text, read_as_numbers

MAIN_GROUP, MANIFEST_GROUP = "Main measures", "Manifest"
SHOWN_APART = {"image", "excluded", "reviewer_note"}
GRADES = ("reject", "usable", "good")
MOST_EXAMPLES = 3


def text_orders(table: pd.DataFrame, manifest: Collection[str]) -> dict[str, pd.Series]:
    """For each column of text with an order of its own, the number that each text stands for."""
    orders = {name: read_as_numbers(table[name]) for name in manifest if is_text(table[name])}
    orders["quality_grade"] = pd.Series(np.arange(len(GRADES)), GRADES)
    return {name: order for name, order in orders.items() if order is not None}


def describe_columns(
    table: pd.DataFrame,
    catalogue: Mapping[str, Column],
    main: Sequence[str],
    manifest: Collection[str],
    orders: Mapping[str, pd.Series],
) -> list[dict]:
    """Each column's place among the files, and its wording, with the main measures first."""
    found, described = places(table), []
    errors = {column.error_of: name for name, column in catalogue.items() if column.error_of}
    for name in dict.fromkeys([*main, *catalogue]):
        column, values = catalogue[name], table[name]
        used = (values != "").any() if is_text(values) else values.notna().any()
        entry = found.pop(name) | {
            "title": name if name in manifest else column.title,
            "unit": column.short_unit,
            "definition": column.definition,
            "group": _group(column, main, manifest) if used else None,
        }
        if column.type is int:
            entry["kind"] = "int"
        if f"{name}_automatic" in catalogue:
            entry["automatic"] = f"{name}_automatic"
        if name in errors:
            entry["error"] = errors[name]
        if column.icc is not None and column.cv_percent is not None:
            entry["definition"] = column.definition + (
                f" In repeat photographs of one eye its ICC is {column.icc:.2f}, and it varies by"
                f" {column.cv_percent:.2g} %."
            )
        if name in orders:
            unread = orders[name].index[orders[name].isna()]
            if examples := [each for each in unread if each.lower() not in BLANKS]:
                entry["not_numbers"] = examples[:MOST_EXAMPLES]
        described.append(entry)
    return [*described, *found.values()]


def measure_groups(described: Sequence[dict]) -> list[str]:
    """The headings under which the measures stand, in their order."""
    beside_others = {column.get(key) for column in described for key in ("automatic", "error")}
    groups = dict.fromkeys(c.get("group") for c in described if c["name"] not in beside_others)
    return [group for group in groups if group not in (None, QUALITY, PHOTOGRAPH, MANIFEST_GROUP)]


def _group(column: Column, main: Sequence[str], manifest: Collection[str]) -> str | None:
    """The heading under which a column stands; None if the page has its own place for it."""
    if column.name in SHOWN_APART or column.name.startswith("venule:"):
        return None
    if column.name in main:
        return MAIN_GROUP
    return MANIFEST_GROUP if column.name in manifest else column.group
