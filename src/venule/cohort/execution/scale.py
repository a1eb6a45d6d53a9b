"""One scale for a whole run holds only if all that it measures has the same field size."""

from collections.abc import Iterator
from typing import Any

from venule.analysis.facts import OPTION
from venule.biomarkers import check_scale
from venule.cohort.execution.run import Run
from venule.cohort.execution.work import size_to_measure
from venule.errors import UsageError

TOLERANCE = 1.05  # one camera's fields differ by about 1 %


def check_one_scale(run: Run) -> None:
    """Before anything is stored, refuse a scale that cannot hold for all that it was given for."""
    if run.job.um_per_px is None:
        return
    extremes: list[tuple[float, str]] = []
    for name, row in _measured_rows(run):
        diameter_px = row.get("field_diameter_px")
        sizes = sorted([*extremes, (diameter_px or row["width_px"], name)])
        (least_px, smallest), (most_px, largest) = extremes = [sizes[0], sizes[-1]]
        if most_px > TOLERANCE * least_px:
            raise UsageError(
                f"one scale cannot hold for fields of different sizes: {smallest} is "
                f"{least_px:.0f} px wide and {largest} {most_px:.0f} px. "
                "Give each its um_per_px in a manifest"
            )
        try:
            check_scale(run.job.um_per_px, diameter_px)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from error


def _measured_rows(run: Run) -> Iterator[tuple[str, dict[str, Any]]]:
    """The sizes of what is measured under the one scale: stored, or else from a quick look."""
    names = {each.name for each in run.inputs if each.stated.scale_source == OPTION}
    unseen = [task for task in run.tasks if task.name in names]
    for name in sorted(names - {task.name for task in unseen}):
        if "vessel_density" in (row := run.store.row(name)) or row["status"] == "ok":
            yield name, row
    for done, (task, outcome) in enumerate(run.outcomes(size_to_measure, unseen), 1):
        if outcome.row.get("status") == "ok":
            yield task.name, outcome.row
        run.progress("Checking the scale", done, len(unseen))
