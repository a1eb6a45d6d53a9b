"""From the rows of the results to one task for each participant."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import venule
from venule.analysis.row import OK
from venule.cohort.results.participants import photograph_rank
from venule.cohort.store import Store
from venule.cohort.store.paths import ANALYSIS
from venule.columns import DIGEST
from venule.reasons import Blank
from venule.registration.order import visit_ranks
from venule.registration.visits import Filed

EXCLUDED = Blank("excluded", "excluded by a reviewer")
NO_VISIT = Blank("no_visit", "no visit given")
NOT_STORED = Blank("not_stored", "its analysis was not stored: run again with pictures")
UNCLEAR_ORDER = Blank(
    "unclear_order", "dates could have the day or the month first: use 2024-03-31"
)


class VisitPhotograph(NamedTuple):
    filed: Filed
    visit: str
    digest: str  # of the file
    basis: str  # changes with its result; empty if it has no stored analysis
    rank: tuple  # within its visit


@dataclass(frozen=True)
class ParticipantTask:
    out: Path
    participant: str
    photographs: tuple[VisitPhotograph, ...]  # in order of time

    @cached_property
    def basis(self) -> str:
        """A digest of all that the changes depend on."""
        return hashlib.sha256(repr((venule.__version__, self.photographs)).encode()).hexdigest()


def plan(store: Store, rows: Iterable[dict[str, Any]]) -> list[ParticipantTask]:
    """A task for each participant, in order of name. Visits are read in the light of all."""
    by_participant = defaultdict(list)
    for row in rows:
        if row["participant"]:
            by_participant[row["participant"]].append(visit_photograph(store, row))
    visits = {each.visit for photographs in by_participant.values() for each in photographs}
    readings = visit_ranks(visits)
    return [
        ParticipantTask(store.folder, participant, _in_order(photographs, readings))
        for participant, photographs in sorted(by_participant.items())
    ]


def replan(store: Store, participant: str, rows: Sequence[dict[str, Any]]) -> ParticipantTask:
    """One participant's task, from rows that are in the order of their visits already."""
    photographs = [visit_photograph(store, row) for row in rows]
    visits = dict.fromkeys(each.visit for each in photographs)
    ranks = {visit: place for place, visit in enumerate(visits)}
    return ParticipantTask(store.folder, participant, _in_order(photographs, [ranks]))


def visit_photograph(store: Store, row: dict[str, Any]) -> VisitPhotograph:
    stored, visit = store.stored(row["image"]), row["visit"] or ""
    has_analysis = ANALYSIS in stored.outputs.split()
    obstacle = None
    if row["status"] != OK and row["artery_components"] is None:
        obstacle = Blank(row["status"], f"{row['status']}, and so not measured")
    elif not has_analysis:
        obstacle = NOT_STORED
    elif row.get("excluded"):
        obstacle = EXCLUDED
    elif not visit:
        obstacle = NO_VISIT
    is_stated = row.get("laterality_source") != "inferred" and bool(row["laterality"])
    filed = Filed(row["image"], row["laterality"], is_stated, row["status"] == OK, obstacle)
    rank = photograph_rank(row)
    return VisitPhotograph(filed, visit, row[DIGEST] or "", stored.basis * has_analysis, rank)


def _in_order(
    photographs: Sequence[VisitPhotograph], readings: Sequence[dict[str, int]]
) -> tuple[VisitPhotograph, ...]:
    first, *others = (
        sorted(photographs, key=lambda each: (not each.visit, ranks[each.visit], each.rank))
        for ranks in readings
    )
    if any(other != first for other in others):
        first = [each._replace(filed=each.filed._replace(obstacle=UNCLEAR_ORDER)) for each in first]
    return tuple(first)
