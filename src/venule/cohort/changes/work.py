"""One participant's task, as a worker does it. No network runs, and no photograph is read."""

from typing import Any, NamedTuple

from venule.analysis.storage import load_analysis
from venule.cohort.changes.planning import ParticipantTask
from venule.cohort.store.paths import analysis_path
from venule.reasons import Blank, in_words
from venule.registration.change import Change
from venule.registration.drawing import change_drawing
from venule.registration.pairs import pattern_of
from venule.registration.pattern import VesselPattern
from venule.registration.visits import Comparison, follow

SAME_FILE = "the same file as the baseline"


class FollowUp(NamedTuple):
    """What came of a participant's photographs."""

    rows: list[dict[str, Any]]  # of changes.csv, without the blank cells
    drawings: dict[str, dict[str, Any]]  # by image


def follow_up(task: ParticipantTask) -> FollowUp:
    stored = {each.filed.image for each in task.photographs if each.basis}

    def load(image: str) -> VesselPattern | None:
        if image not in stored:
            return None
        return pattern_of(load_analysis(analysis_path(task.out, image))[0])

    comparisons = follow([each.filed for each in task.photographs], load)
    drawings = {
        each.image: change_drawing(each.outcome)
        for each in comparisons
        if isinstance(each.outcome, Change)
    }
    return FollowUp(rows_of(task, comparisons), drawings)


def failed_follow_up(task: ParticipantTask, cause: str) -> FollowUp:
    """Blank rows for all but the first photograph of each side."""
    blank = Blank("not_compared", f"not compared: {cause}")
    baselines: dict[str | None, str] = {}
    comparisons = []
    for each in (photograph.filed for photograph in task.photographs):
        if (baseline := baselines.setdefault(each.side, each.image)) != each.image:
            comparisons.append(Comparison(each.image, each.side, baseline, None, blank))
    return FollowUp(rows_of(task, comparisons), {})


def rows_of(task: ParticipantTask, comparisons: list[Comparison]) -> list[dict[str, Any]]:
    photographs = {each.filed.image: each for each in task.photographs}
    rows = []
    for each in sorted(comparisons, key=lambda each: each.side or ""):
        if each.outcome is None:
            continue
        photograph, baseline = photographs[each.image], photographs.get(each.baseline_image or "")
        cells, reasons = _cells(each.outcome)
        if baseline and baseline.digest and baseline.digest == photograph.digest:
            reasons.append(SAME_FILE)
        row = {
            "participant": task.participant,
            "laterality": each.side,
            "visit": photograph.visit,
            "image": each.image,
            "baseline_visit": baseline and baseline.visit,
            "baseline_image": each.baseline_image,
            "same_eye": each.same_eye,
            "reason": "; ".join(reasons) or None,
        }
        rows.append({name: cell for name, cell in (row | cells).items() if cell is not None})
    return rows


def _cells(outcome: Change | Blank) -> tuple[dict[str, float | None], list[str]]:
    """The numbers, and what there is to say of them."""
    if isinstance(outcome, Blank):
        return {}, [outcome.text]
    blanks = {name: cell for name, cell in outcome.cells.items() if isinstance(cell, Blank)}
    reasons = [in_words(blanks)] if blanks else []
    if swapped := outcome["swapped_trunks"]:
        trunks = "1 trunk is" if swapped == 1 else f"{swapped} trunks are"
        reasons.append(f"{trunks} artery at one visit and vein at the other, and left out")
    return {name: outcome[name] for name in outcome.cells}, reasons
