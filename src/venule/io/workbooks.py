"""Excel workbooks, with each cell as the text that its user sees."""

import datetime
import re
import warnings
from pathlib import Path

import openpyxl
from openpyxl.worksheet.worksheet import Worksheet

from venule.errors import UsageError


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by the sheet's name. A formula gives its last result."""
    try:
        # openpyxl warns of each feature that it would lose in saving, which we never do.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, data_only=True, keep_links=False)
    except MemoryError:
        raise
    except Exception as error:  # of the archive, the XML or the workbook's parts
        raise UsageError(f"{path} is no .xlsx workbook, or is damaged. Save it as one") from error
    visible = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: _rows(sheet) for sheet in visible}


def _rows(sheet: Worksheet) -> list[list[str]]:
    rows = [[_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
    # One participant's cell, merged over the rows of both eyes, is meant for both.
    for merged in sheet.merged_cells.ranges:
        column = merged.min_col - 1
        for row in rows[merged.min_row : merged.max_row]:
            row[column] = rows[merged.min_row - 1][column]
    return rows


def _shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _shown_number(value, number_format)
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())  # year first, as the file does not hold its user's order
    return str(value)


def _shown_number(value: float, number_format: str) -> str:
    """With the zeros and the prefix of a format such as "P"000, but never rounded to it."""
    if number_format.endswith("%"):
        return f"{100 * value:.15g}%"
    text = f"{value:.15g}"  # Excel keeps 15 digits
    padded = re.fullmatch(r'((?:"[^"]*"|\\.)*)(0+)(?:\.(0+))?', number_format)
    if not padded or "e" in text:
        return text
    prefix, whole_zeros, decimal_zeros = padded.groups("")
    whole, _, decimals = text.partition(".")
    digits = f"{whole.zfill(len(whole_zeros))}.{decimals.ljust(len(decimal_zeros), '0')}"
    return re.sub(r'["\\]', "", prefix) + digits.removesuffix(".")
