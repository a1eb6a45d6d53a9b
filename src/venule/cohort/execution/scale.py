"""One scale for a whole run holds only if all that it measures has the same field size."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from venule.analysis import SMALLEST_FIELD_PX
from venule.biomarkers import check_scale
from venule.cohort.execution.label_task import label_size
from venule.cohort.execution.run import Run
from venule.cohort.execution.tasks import Outcome, attempt, gate
from venule.errors import UsageError

TOLERANCE = 1.05  # one camera's fields differ by about 1 %


def check_one_scale(run: Run) -> None:
    """Before anything is stored, refuse a scale that cannot hold for all that it was given for."""
    job = run.job
    if job.um_per_px is None:
        return
    extremes: list[tuple[float, str]] = []
    for name, row in _rows(run):
        diameter_px = row.get("field_diameter_px")
        if not job.measures(row["status"]):
            continue
        if job.command == "analyze" and row["field_diameter_px"] < SMALLEST_FIELD_PX:
            continue
        sizes = sorted([*extremes, (diameter_px or row["width_px"], name)])
        (least_px, smallest), (most_px, largest) = extremes = [sizes[0], sizes[-1]]
        if most_px > TOLERANCE * least_px:
            raise UsageError(
                f"one scale cannot hold for fields of different sizes: {smallest} is "
                f"{least_px:.0f} px wide and {largest} {most_px:.0f} px. "
                "Give each its um_per_px in a manifest"
            )
        try:
            check_scale(job.um_per_px, diameter_px)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from error


def _rows(run: Run) -> Iterator[tuple[str, dict[str, Any]]]:
    """The status and sizes of each input under the one scale: stored, or else from a quick look."""
    names = {each.name for each in run.inputs if each.given["scale_source"] == "option"}
    unseen = [task for task in run.tasks if task.name in names]
    for name in sorted(names - {task.name for task in unseen}):
        yield name, json.loads(run.store.row(name))
    work = partial(attempt, work=label_size if run.job.command == "measure" else gate)
    for done, (task, outcome) in enumerate(run.pool.map(work, unseen), 1):
        if isinstance(outcome, Outcome):
            yield task.name, outcome.row
        run.progress("Checking the scale", done, len(unseen))
