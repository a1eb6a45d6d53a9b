"""One row of the results: its values, and the cause of every blank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from venule.anatomy.landmarks import Landmarks
from venule.columns import DISC_COLUMNS, FOVEA_COLUMNS, PHOTOGRAPH, QUALITY, Column
from venule.reasons import NO_DISC, NO_FOVEA, NO_SCALE, Blank, in_words

OK, REJECTED, FAILED = STATUSES = "ok", "rejected", "failed"
NO_SIDE = Blank("no_side", "side of the eye unclear")
NOT_STORED_THEN = Blank("later_column", "the release that analysed it had no such column")
NOT_CORRECTED = Blank("not_corrected", "nothing was corrected")


@dataclass(frozen=True)
class ResultRow:
    """Every column is in `values` or in `blanks`.

    Attributes:
        values: The cells that hold something, as plain Python values. `reason` is among them,
            as None if there is nothing to say.
        blanks: The cause of each other cell.
        causes: Why the photograph was rejected or failed.
        vessels: Its rows of vessels.csv, with the keys of `VESSEL_COLUMNS`.
    """

    values: dict[str, object]
    blanks: dict[str, Blank]
    causes: tuple[Blank, ...]
    vessels: list[dict[str, Any]] = field(default_factory=list)


def make_row(
    columns: Sequence[Column],
    cells: Mapping[str, Any],
    causes: Sequence[Blank] = (),
    notes: Iterable[Blank] = (),
    vessels: Iterable[dict[str, Any]] = (),
) -> ResultRow:
    """Sort cells into values and blanks, and only then put the reasons into words.

    Args:
        columns: The columns of the table.
        cells: A value or a `Blank` for each column.
        causes: Why the photograph was rejected or failed. The first stands for every column that
            `cells` lacks.
        notes: What else `reason` says of the photograph as a whole.
        vessels: Its rows of vessels.csv.
    """
    values: dict[str, object] = {}
    blanks = {}
    for column in (each for each in columns if each.name != "reason"):
        cell = cells.get(column.name, causes[0] if causes else NOT_STORED_THEN)
        if cell == NO_SCALE:
            cell = cells["um_per_px"]  # which knows why there is none
        if isinstance(cell, Blank):
            blanks[column.name] = cell
        else:
            values[column.name] = column.type(cell)
    whole = dict.fromkeys((*causes, *notes))
    measures = [column.name for column in columns if column.group not in (PHOTOGRAPH, QUALITY)]
    rest = {name: blanks[name] for name in measures if name in blanks and blanks[name] not in whole}
    parts = (*(blank.text for blank in whole), in_words(rest))
    values["reason"] = "; ".join(filter(None, parts)) or None
    return ResultRow(values, blanks, tuple(causes), list(vessels))


def landmark_cells(landmarks: Landmarks) -> dict[str, object]:
    """The disc's and the fovea's columns."""
    cells: dict[str, object] = {}
    for columns, place, missing in (
        (DISC_COLUMNS, landmarks.disc, NO_DISC),
        (FOVEA_COLUMNS, landmarks.fovea, NO_FOVEA),
    ):
        cells |= {c.name: place[index] if place else missing for index, c in enumerate(columns)}
    return cells
