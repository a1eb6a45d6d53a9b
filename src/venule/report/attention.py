"""Which photographs to look at first, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from venule.columns import Column
from venule.report.sheet import Sheet

OUTLIER_SPREADS = 3.5
FEWEST_FOR_OUTLIERS = 10
SPREADS_PER_IQR = 1.349  # of a normal distribution
DOUBT_COLUMNS = {"crae_doubt": "CRAE", "crve_doubt": "CRVE"}
DOUBT_LIMIT = 1 / 6  # as if one of six equal vessels were surely of the other kind
BORDERLINE_ODDS = 2


@dataclass(frozen=True)
class Flagged:
    kind: str
    title: str
    rule: str
    why: dict[int, str]  # by row, the most pressing first


def outliers(sheet: Sheet, measures: Sequence[Column]) -> Flagged:
    """By median and quartiles, which the outliers themselves cannot move."""
    worst = np.zeros(sheet.size)
    culprit = np.zeros(sheet.size, int)
    for index, measure in enumerate(measures):
        values = np.where(sheet.cohort, sheet.numbers[measure.name], np.nan)
        if np.count_nonzero(~np.isnan(values)) < FEWEST_FOR_OUTLIERS:
            continue
        lower, median, upper = np.nanpercentile(values, (25, 50, 75))
        if upper > lower:
            spreads = (values - median) * SPREADS_PER_IQR / (upper - lower)
            worse = abs(spreads) > abs(worst)
            worst[worse], culprit[worse] = spreads[worse], index

    def why(row: int) -> str:
        measure = measures[culprit[row]]
        value = measure.quantity(sheet.numbers[measure.name][row])
        name = measure.title if measure.title.isupper() else measure.title.lower()
        return f"Very {'high' if worst[row] > 0 else 'low'} {name}: {value}"

    rule = f"A main measure over {OUTLIER_SPREADS} robust SD from the median."
    return Flagged("outlier", "Outliers", rule, _ranked(abs(worst) - OUTLIER_SPREADS, why))


def doubtful_calls(sheet: Sheet) -> Flagged:
    doubts = np.nan_to_num([sheet.number(name) for name in DOUBT_COLUMNS]) * sheet.cohort

    def why(row: int) -> str:
        measure = list(DOUBT_COLUMNS.values())[doubts[:, row].argmax()]
        return f"Doubt of {doubts[:, row].max():.2f} in the vessels of {measure}"

    rule = f"Doubt over {DOUBT_LIMIT:.2f} in the vessels of CRAE or CRVE."
    ranked = _ranked(doubts.max(axis=0) - DOUBT_LIMIT, why)
    return Flagged("doubt", "Doubtful artery/vein calls", rule, ranked)


def borderline_quality(sheet: Sheet, threshold: float) -> Flagged:
    """Scores whose odds are near the threshold's, so that the band narrows towards 0 and 1."""
    low, high = (
        factor * threshold / (factor * threshold + 1 - threshold)
        for factor in (1 / BORDERLINE_ODDS, BORDERLINE_ODDS)
    )
    scores, status = sheet.number("quality_score"), sheet.text("status")
    inside = (scores > low) & (scores < high) & ~sheet.text("excluded").equals("true")

    def why(row: int) -> str:
        return (
            f"Narrowly {'kept' if status[row] == 'ok' else 'rejected'}: quality {scores[row]:.3f}"
        )

    rule = f"A score of {low:.2f} to {high:.2f}; the threshold is {threshold:.2f}."
    ranked = _ranked(inside * (1 - abs(scores - threshold)), why)
    return Flagged("borderline", "Borderline quality", rule, ranked)


def _ranked(urgency: np.ndarray, why: Callable[[int], str]) -> dict[int, str]:
    rows = np.flatnonzero(urgency > 0)
    return {row: why(row) for row in rows[np.argsort(-urgency[rows], kind="stable")].tolist()}
