"""Which photographs to look at first, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from venule.columns import Column
from venule.report.table import cohort, number, text

OUTLIER_SPREADS = 3.5  # the limit of Iglewicz and Hoaglin (1993) for a robust z-score
FEWEST_FOR_OUTLIERS = 10
SPREADS_PER_IQR = 1.349  # of a normal distribution
EXPECTED_ERROR = "expected_error_percent"
UNCERTAIN_PERCENT = 5  # about twice that of a good photograph
BORDERLINE_ODDS = 2


@dataclass(frozen=True)
class Flagged:
    """A list to look at. `why` has the words for each of its rows, the most pressing first."""

    kind: str
    title: str
    rule: str
    why: dict[int, str]
    if_empty: str = "None."


def lists(table: pd.DataFrame, main: Sequence[Column], threshold: float | None) -> list[Flagged]:
    """Every list that these results have the columns for.

    `threshold` is the quality score below which photographs were rejected, if any were.
    """
    flagged = [least_certain(table)] if number(table, EXPECTED_ERROR).notna().any() else []
    if main:
        flagged.append(outliers(table, main))
    if threshold is not None and number(table, "quality_score").notna().any():
        flagged.append(borderline_quality(table, threshold))
    return flagged


def review_order(table: pd.DataFrame, first: Sequence[Flagged]) -> list[int]:
    """The cohort's rows: those of some lists, and then the rest by their expected error."""
    counted = cohort(table)
    errors = number(table, EXPECTED_ERROR)[counted].sort_values(ascending=False, kind="stable")
    listed = [row for each in first for row in each.why if counted.iat[row]]
    return list(dict.fromkeys([*listed, *errors.index]))


def least_certain(table: pd.DataFrame) -> Flagged:
    errors = number(table, EXPECTED_ERROR)[cohort(table)]

    def why(rows: pd.Index) -> list[str]:
        return [f"Expected error of {error:.1f} %" for error in errors[rows]]

    rule = f"An error of over {UNCERTAIN_PERCENT} % is expected in CRAE, CRVE or AVR."
    return Flagged("uncertain", "Least certain", rule, _ranked(errors - UNCERTAIN_PERCENT, why))


def outliers(table: pd.DataFrame, measures: Sequence[Column]) -> Flagged:
    """By median and quartiles, which the outliers themselves cannot move."""
    values = table.loc[cohort(table), [measure.name for measure in measures]]
    tested = values.loc[:, values.count() >= FEWEST_FOR_OUTLIERS]
    spread = (tested.quantile(0.75) - tested.quantile(0.25)) / SPREADS_PER_IQR
    scores = (tested - tested.median()) / spread.where(spread > 0)
    by_name = {measure.name: measure for measure in measures}

    def why(rows: pd.Index) -> list[str]:
        words = []
        for row, name in scores.loc[rows].abs().idxmax(axis=1).items():
            measure, way = by_name[name], "high" if scores.at[row, name] > 0 else "low"
            title = measure.title
            if not title[:2].isupper():  # an abbreviation keeps its capitals
                title = title[0].lower() + title[1:]
            words.append(f"Very {way} {title}: {measure.quantity(values.at[row, name])}")
        return words

    return Flagged(
        "outlier",
        "Outliers",
        f"A main measure over {OUTLIER_SPREADS} robust SD from the median.",
        _ranked(scores.abs().max(axis=1) - OUTLIER_SPREADS, why),
        "None." if tested.size else f"Not tested: that takes {FEWEST_FOR_OUTLIERS} photographs.",
    )


def borderline_quality(table: pd.DataFrame, threshold: float) -> Flagged:
    """Scores whose odds are near the threshold's, so that the band narrows towards 0 and 1."""
    low, high = (
        factor * threshold / (factor * threshold + 1 - threshold)
        for factor in (1 / BORDERLINE_ODDS, BORDERLINE_ODDS)
    )
    scores = number(table, "quality_score")
    inside = scores.between(low, high, "neither") & (text(table, "excluded") != "true")

    def why(rows: pd.Index) -> list[str]:
        return [
            f"Narrowly {'kept' if status == 'ok' else 'rejected'}: quality {score:.3f}"
            for status, score in zip(table["status"][rows], scores[rows], strict=True)
        ]

    rule = f"A score of {low:.2f} to {high:.2f}; the threshold is {threshold:.2f}."
    ranked = _ranked(1 - np.abs(scores[inside] - threshold), why)
    return Flagged("borderline", "Borderline quality", rule, ranked)


def _ranked(urgency: pd.Series, why: Callable[[pd.Index], list[str]]) -> dict[int, str]:
    """The words for the rows whose urgency is above zero, the highest first."""
    rows = urgency[urgency > 0].sort_values(ascending=False, kind="stable").index
    return dict(zip(rows.tolist(), why(rows), strict=True)) if len(rows) else {}
