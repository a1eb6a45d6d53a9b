"""Registration against control points, as FIRE (Hernandez-Matas et al. 2017) provides them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from venule.analysis import Analysis
from venule.io.tables import read_table
from venule.registration import register

COORDINATES = ("x_a", "y_a", "x_b", "y_b")


@dataclass(frozen=True)
class PairScore:
    """`error_px` is the mean distance at the control points, in the pixels of `image_a`.

    It is None if the pair was not matched.
    """

    pair: str
    image_a: str
    image_b: str
    error_px: float | None


def score_control_points(points: Path, analysis_of: Callable[[str], Analysis]) -> list[PairScore]:
    """Register each pair of a table, the second photograph onto the first.

    Args:
        points: A table with a row for each control point: `image_a`, `image_b`, `x_a`, `y_a`,
            `x_b`, `y_b`, and optionally a name for the `pair`.
        analysis_of: From an image's name in that table to its analysis.

    Raises:
        UsageError: The table lacks a column, or a cell is blank or no number.
    """
    table = read_table(points, ("image_a", "image_b", *COORDINATES), ("pair",))
    by_pair = defaultdict(list)
    for row in table.rows:
        images = row["image_a"], row["image_b"]
        coordinates = [table.number(row, name) for name in COORDINATES]
        if None in coordinates or not all(images):
            raise table.fault(row, "a control point has a blank")
        by_pair[row.get("pair") or " and ".join(images), *images].append(coordinates)
    scores = []
    for (pair, image_a, image_b), rows in by_pair.items():
        in_a, in_b = np.hsplit(np.array(rows, float), 2)
        error_px = None
        if match := register(analysis_of(image_a), analysis_of(image_b)):
            error_px = float(np.linalg.norm(match.transform(in_b) - in_a, axis=1).mean())
        scores.append(PairScore(pair, image_a, image_b, error_px))
    return scores
