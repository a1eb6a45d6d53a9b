"""What is counted as the rows go by, for the summary and for `methods.txt`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from venule.analysis.row import FAILED
from venule.cohort.results.flow import Flow
from venule.cohort.results.participants import Participants

FAILURES_SHOWN = 5


class Tally:
    def __init__(self, manifest_columns: Sequence[str], misfiled: Collection[str] = ()) -> None:
        self.flow = Flow(manifest_columns)
        self.participants = Participants(manifest_columns, misfiled)
        self.statuses: Counter[str] = Counter()
        self.failures: list[tuple[str, str]] = []  # the first few, with their reasons
        self.scale_sources: set[str] = set()
        self.axial_lengths = False
        self.corrected = 0

    def counting(self, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Pass the rows on."""
        for row in rows:
            self.flow.count(row)
            self.participants.count(row)
            self.statuses[row["status"]] += 1
            self.corrected += bool(row.get("corrected"))
            if row["status"] == FAILED and len(self.failures) < FAILURES_SHOWN:
                self.failures.append((row["image"], row["reason"]))
            if isinstance(row.get("artery_calibre_um"), float):
                self.scale_sources.add(row["scale_source"])
                self.axial_lengths |= bool(row["axial_length_mm"])
            yield row
