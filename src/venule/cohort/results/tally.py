"""What is counted as the rows go by, and which row is the best of each eye."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from venule.analysis.row import FAILED, OK, REJECTED
from venule.columns import CAUSES

FAILURES_SHOWN = 5


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    rejections: Counter[str] = field(default_factory=Counter)  # by the code of the first cause
    failures: list[tuple[str, str]] = field(default_factory=list)  # the first few, with reasons
    scale_sources: set[str] = field(default_factory=set)
    axial_lengths: bool = False
    corrected: int = 0
    excluded: int = 0
    _best: dict[tuple[str, ...], tuple] = field(default_factory=dict)

    def counting(self, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Pass the rows on."""
        for row in rows:
            self._count(row)
            self._rank(row)
            yield row

    @property
    def best_of_each_eye(self) -> list[str]:
        """For each participant, visit and side in order, the image that stands for it."""
        return [self._best[eye][-1] for eye in sorted(self._best)]

    def _count(self, row: dict[str, Any]) -> None:
        self.statuses[row["status"]] += 1
        self.corrected += bool(row.get("corrected"))
        self.excluded += bool(row.get("excluded"))
        if row["status"] == REJECTED:  # in format 1, quality was the only cause
            self.rejections[row[CAUSES][0][0] if row.get(CAUSES) else "poor_quality"] += 1
        if row["status"] == FAILED and len(self.failures) < FAILURES_SHOWN:
            self.failures.append((row["image"], row["reason"]))
        if isinstance(row.get("artery_calibre_um"), float):
            self.scale_sources.add(row["scale_source"])
            self.axial_lengths |= bool(row["axial_length_mm"])

    def _rank(self, row: dict[str, Any]) -> None:
        participant, side = row.get("participant"), row.get("laterality")
        if participant and side and row["status"] == OK and not row.get("excluded"):
            eye = (participant, row.get("visit") or "", side)
            rank = (row.get("avr") is None, -(row.get("quality_score") or 0), row["image"])
            self._best[eye] = min(self._best.get(eye, rank), rank)
