"""`eyes.csv` and `participants.csv`: the best photograph of each eye, and the mean of both eyes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import hypot, inf
from statistics import fmean
from typing import Any

from venule.analysis.row import OK
from venule.cohort.inputs.manifest import GROUPING
from venule.cohort.results.rows import CORRECTION_COLUMNS, Results
from venule.columns import PHOTOGRAPH, Column

HEADER = (*GROUPING, "photographs", "eyes", "left_image", "right_image", "reason")
NO_EYE = "no photograph of a known side was measured and kept"


@dataclass(slots=True)
class Visit:
    """One participant's photographs at one visit."""

    agreed: tuple[str | None, ...]  # the manifest's cells, where all the photographs have the same
    photographs: int = 0
    best: dict[str, tuple] = field(default_factory=dict)  # by side, a rank that ends in the name


class Participants:
    def __init__(self, manifest_columns: Sequence[str], misfiled: Collection[str]) -> None:
        """`misfiled` names the photographs of another eye than the manifest says."""
        self._misfiled = misfiled
        self._carried = [name for name in manifest_columns if name not in (*HEADER, "laterality")]
        self._visits: dict[tuple[str, str], Visit] = {}

    def __bool__(self) -> bool:
        return bool(self._visits)

    def count(self, row: dict[str, Any]) -> None:
        if not row.get("participant"):
            return
        cells = tuple(row[name] for name in self._carried)
        visit = self._visits.setdefault((row["participant"], row.get("visit") or ""), Visit(cells))
        visit.photographs += 1
        visit.agreed = tuple(
            a if a == b else None for a, b in zip(visit.agreed, cells, strict=True)
        )
        kept = row["status"] == OK and not row.get("excluded")
        if (side := row.get("laterality")) and kept and row["image"] not in self._misfiled:
            rank = photograph_rank(row)
            visit.best[side] = min(visit.best.get(side, rank), rank)

    def best_images(self) -> list[str]:
        """For each participant, visit and side in order, the image that stands for it."""
        visits = (self._visits[key] for key in sorted(self._visits))
        return [visit.best[side][-1] for visit in visits for side in sorted(visit.best)]

    def header(self, results: Results) -> list[str]:
        return [*HEADER, *self._carried, *(column.name for column in _averaged(results))]

    def rows(self, results: Results) -> Iterator[dict[str, Any]]:
        columns = _averaged(results)
        for key, visit in sorted(self._visits.items()):
            images = {side: rank[-1] for side, rank in visit.best.items()}
            eyes = [row for image in images.values() for row in results.rows(image)]
            yield {
                **dict(zip(GROUPING, key, strict=True)),
                "photographs": visit.photographs,
                "eyes": len(eyes),
                **{f"{side}_image": image for side, image in images.items()},
                "reason": _reason(eyes),
                **dict(zip(self._carried, visit.agreed, strict=True)),
                **{column.name: _of_both(column, eyes) for column in columns},
            }


def photograph_rank(row: dict[str, Any]) -> tuple[bool, float, float, str]:
    """Sorts an eye's photographs, the best first: with an AVR, surest, and best graded."""
    error, score = row.get("expected_error_percent") or inf, row.get("quality_score") or 0
    return row.get("avr") is None, error, -score, row["image"]


def _averaged(results: Results) -> list[Column]:
    numbers = (each for each in results.columns if each.type in (float, int))
    return [each for each in numbers if each.group != PHOTOGRAPH and each not in CORRECTION_COLUMNS]


def _of_both(column: Column, eyes: Sequence[dict[str, Any]]) -> float | None:
    """The mean of the eyes that have a value; for a standard error, the error of that mean."""
    measure = column.error_of or column.name
    values = [eye[column.name] for eye in eyes if eye[measure] is not None]
    if not values or None in values:
        return None
    return hypot(*values) / len(values) if column.error_of else fmean(values)


def _reason(eyes: Sequence[dict[str, Any]]) -> str:
    reasons = dict.fromkeys(eye["reason"] for eye in eyes if eye["reason"])
    return "; ".join(reasons) if eyes else NO_EYE
