"""Which of a manifest's columns stands for each of ours."""

import re

from venule.errors import UsageError
from venule.io.tables import BLANKS, Table, plain_name

_MICRONS = "(in)?(um|microns?|micromet(er|re)s?)"
_NUMBER = "(id|no|nr|num|number|code)"
# Other headers under which a column is found, as patterns for `plain_name`. A later pattern
# counts only if no column fits an earlier one.
SPELLINGS = {
    "um_per_px": (
        f"(scale|resolution|pixelsize|pixelspacing)?{_MICRONS}per(px|pixel)"
        f"|pixel(size|spacing){_MICRONS}",
    ),
    "axial_length_mm": ("(al|axl|axiallength)((in)?mm)?",),
    "laterality": ("side|eye|eyeside|imagelaterality",),
    "participant": (f"(participant|patient|subject){_NUMBER}?",),
    "visit": (f"(visit|timepoint)({_NUMBER}|name)?", "(visit|exam)date|dateof(visit|exam)"),
}
SIDES = {"left": ("left", "l", "os", "le"), "right": ("right", "r", "od", "re")}
YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "case", "control", "patient"}


def find_columns(table: Table) -> dict[str, str]:
    """For each name of `SPELLINGS` that the table gives, the column that gives it.

    Our own name wins over other spellings.

    Raises:
        UsageError: If two other spellings fit one name, and their columns disagree.
    """
    found = {}
    for name, patterns in SPELLINGS.items():
        for pattern in (plain_name(name), *patterns):
            fitting = [
                column
                for column in table.columns
                if re.fullmatch(pattern, plain_name(column)) and _can_be(table, column, name)
            ]
            if fitting:
                found[name] = _only_one(table, fitting, name)
                break
    return found


def side_of(cell: str) -> str | None:
    """The side that a cell names, as "left" or "right", if it names one."""
    word = plain_name(cell).removesuffix("eye")
    return next((side for side, words in SIDES.items() if word in words), None)


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or says that its value is not known."""
    return cell.lower() in BLANKS or cell.lower() in ("unknown", "missing", "?")


def _can_be(table: Table, column: str, name: str) -> bool:
    """`eye` may number the eyes, and `patient` may tell patients from controls."""
    values = {row[column].lower() for row in table.rows if not is_blank(row[column])}
    if name == "laterality" and column != name:
        return any(map(side_of, values))
    if name == "participant" and values:
        is_flag = plain_name(column) == "patient" and values == {"0", "1"}
        return not (is_flag or values <= YES_OR_NO)
    return bool(values)


def _only_one(table: Table, columns: list[str], name: str) -> str:
    first, *others = columns
    for other in others:
        pairs = {(row[first], row[other]) for row in table.rows}
        if name in ("participant", "visit"):  # a name and a number for each are the same groups
            agree = len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
        else:
            agree = all((side_of(a) or a) == (side_of(b) or b) for a, b in pairs)
        if not agree:
            raise UsageError(
                f"{table.path}: the columns '{first}' and '{other}' may both be meant as {name}, "
                f"and they disagree. Name the right one '{name}'"
            )
    return first
