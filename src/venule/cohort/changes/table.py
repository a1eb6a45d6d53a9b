"""Bringing every participant's changes up to date, and writing them as one table."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from venule.cohort.changes import files
from venule.cohort.changes.planning import ParticipantTask, plan, replan
from venule.cohort.changes.work import FollowUp, failed_follow_up, follow_up
from venule.cohort.execution.job import ANALYZE
from venule.cohort.execution.pool import Dispatcher, Workers
from venule.cohort.results.rows import Results
from venule.cohort.store import Store
from venule.errors import UsageError
from venule.io.tables import write_csv
from venule.registration.columns import COLUMNS
from venule.report.visits import MISFILED, VISITS

FILE = "changes.csv"
NAMED_OWNERS = 3


@dataclass
class Changes:
    """What the report and the closing lines need of changes.csv."""

    compared: int = 0  # photographs that match their baseline
    mismatched: set[str] = field(default_factory=set)  # those whose same_eye is false
    misfiled: dict[str, str] = field(default_factory=dict)  # those and shared files, in words
    keys: dict[str, str] = field(default_factory=dict)  # by participant, of those with any row

    def report_cells(self, row: dict[str, Any]) -> dict[str, str | None]:
        """What the report's row of a photograph gains."""
        key = self.keys.get(row.get("participant") or "")
        return {VISITS: key, MISFILED: self.misfiled.get(row["image"])}


def update_changes(
    store: Store,
    *,
    report: bool,
    dispatcher: Dispatcher | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Changes | None:
    """Compare the visits of those participants whose results have changed, and write changes.csv.

    Args:
        store: Of a finished run.
        report: Whether the report's scripts are wanted.
        dispatcher: Where the comparisons run. By default, on this machine's CPUs.
        progress: Is told the step, and how many participants are done, of how many.

    Returns:
        None, and no table, unless the manifest gives participants and visits.
    """
    out = store.folder
    if not _has_visits(store):
        files.sweep(out, ())
        (out / FILE).unlink(missing_ok=True)
        return None
    tasks = plan(store, Results(store).rows())
    followed = [task for task in tasks if len(task.photographs) > 1]
    files.sweep(out, [task.participant for task in followed])
    stale = [
        each for each in followed if files.read_kept(out, each.participant).basis != each.basis
    ]
    for done, (task, outcome) in enumerate(_outcomes(stale, dispatcher), 1):
        _keep(task, outcome)
        if progress:
            progress("Comparing visits", done, len(stale))
    changes = Changes(misfiled=_shared_files(tasks))
    write_csv(out / FILE, [column.name for column in COLUMNS], _rows(tasks, changes))
    for participant in changes.keys if report else ():
        files.show(out, participant)
    return changes


def refresh_changes(store: Store, image: str) -> None:
    """After an edit, compare that one participant's visits again, for the report's view of them.

    It takes a time that does not grow with the cohort. changes.csv follows with the other tables.
    """
    participant = store.input(image).cells.get("participant")
    if not participant or not (kept := files.read_kept(store.folder, participant)).images:
        return
    results = Results(store)
    task = replan(store, participant, [row for name in kept.images for row in results.rows(name)])
    if task.basis != kept.basis:
        _keep(task, _attempt(task))
    files.show(store.folder, participant)


def _has_visits(store: Store) -> bool:
    is_analysis = store.get("job")["command"] == ANALYZE
    return is_analysis and {"participant", "visit"} <= set(store.get("manifest_columns"))


def _attempt(task: ParticipantTask) -> FollowUp | Exception:
    try:
        return follow_up(task)
    except UsageError as error:  # a stored analysis is missing or damaged
        return error


def _outcomes(
    tasks: Sequence[ParticipantTask], dispatcher: Dispatcher | None
) -> Iterator[tuple[ParticipantTask, FollowUp | Exception]]:
    if tasks:
        with nullcontext(dispatcher) if dispatcher else Dispatcher(Workers()) as ready:
            yield from ready.map(_attempt, tasks)


def _keep(task: ParticipantTask, outcome: FollowUp | Exception) -> None:
    if isinstance(outcome, Exception):
        files.keep(task, failed_follow_up(task, str(outcome)), lasting=False)
    else:
        files.keep(task, outcome)


def _shared_files(tasks: Sequence[ParticipantTask]) -> dict[str, str]:
    """The words for each image whose very file also stands under another participant."""
    owners = defaultdict(list)
    for task in tasks:
        for digest in {each.digest for each in task.photographs} - {""}:
            owners[digest].append(task.participant)
    words = {}
    for task in tasks:
        for each in task.photographs:
            first = owners.get(each.digest, [])[: NAMED_OWNERS + 1]
            if others := [owner for owner in first if owner != task.participant]:
                names = ", ".join(others[:NAMED_OWNERS])
                words[each.filed.image] = f"the same file stands under participant {names}"
    return words


def _rows(tasks: Sequence[ParticipantTask], changes: Changes) -> Iterator[dict[str, Any]]:
    """The kept rows, with what only the whole cohort shows. `changes` is filled as they go by."""
    shared = dict(changes.misfiled)
    for task in tasks:
        followed = len(task.photographs) > 1
        rows = (files.read_kept(task.out, task.participant).rows or []) if followed else []
        if rows:
            changes.keys[task.participant] = files.key_of(task.participant)
        for row in rows:
            image, baseline = row["image"], shared.get(row.get("baseline_image", ""))
            reasons = (
                row.get("reason"),
                shared.get(image),
                baseline and f"the baseline: {baseline}",
            )
            row["reason"] = "; ".join(filter(None, reasons)) or None
            changes.compared += row.get("same_eye") is True
            if row.get("same_eye") is False:
                changes.mismatched.add(image)
                changes.misfiled[image] = row["reason"]
        named = {row.get(column) for row in rows for column in ("image", "baseline_image")}
        for each in task.photographs:
            if (image := each.filed.image) in shared and image not in named:
                place = {"laterality": each.filed.side, "visit": each.visit, "image": image}
                rows.append({"participant": task.participant, **place, "reason": shared[image]})
        yield from rows
