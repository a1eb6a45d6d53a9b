"""Repeatability: how far the photographs of one eye disagree, against how far eyes do."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from venule.columns import Column
from venule.errors import UsageError
from venule.evaluation.intervals import RESAMPLES, Estimate

Scores = dict[str, Estimate]

Z_95 = 1.96
FEWEST_EYES = 3
FEWEST_PAIRS_FOR_THIRDS = 9


def repeat_photographs(results: pd.DataFrame, source: str) -> pd.DataFrame:
    """The rows of eyes that were photographed more than once, numbered in a column `eye`.

    An eye is a participant's side, whatever the visit. A photograph whose side is unknown goes
    with the participant's others, if those all show one side. What a reviewer excluded is left out.

    Args:
        results: As from `venule.read_results`, with the manifest's `participant`.
        source: What to call the table in an error.

    Raises:
        UsageError: No eye has two photographs.
    """
    if "participant" not in results or "laterality" not in results:
        raise UsageError(f"{source} needs an analysis whose manifest has the column participant")
    rows = results[results["participant"].notna()]
    if "excluded" in rows:
        rows = rows[~rows["excluded"].astype(bool)]
    sides = rows.groupby("participant")["laterality"]
    side = rows["laterality"].where(sides.transform("nunique") > 1, "the only one")
    eye = rows.groupby([rows["participant"], side]).ngroup()
    rows = rows.assign(eye=eye)[eye.notna() & eye.duplicated(keep=False)]
    if rows.empty:
        raise UsageError(f"{source} has no eye with two photographs")
    return rows


def score_repeats(studies: Sequence[pd.DataFrame], columns: Iterable[Column]) -> dict[str, Scores]:
    """Score each column over one or more studies, with 95 % intervals from resampling eyes.

    Args:
        studies: Each from `repeat_photographs`. Each is scaled to its own mean, so that a
            difference between cameras does not pass for one between eyes.
        columns: The measures and their standard errors.

    Returns:
        For each measure that some photograph has, those of these that can be told:
        `given`, the share of photographs with a value; `icc`, the one-way intraclass correlation;
        `cv`, the root mean square of the eyes' coefficients of variation; `within_interval`, the
        share of pairs that differ by less than their standard errors allow at 95 %; and
        `error_ratio`, the error of the least sure third of the pairs over the surest third's.
    """
    table = pd.concat(studies, keys=range(len(studies)), names=["study", None]).reset_index("study")
    eyes = table.groupby(["study", "eye"]).ngroup().to_numpy()
    count = eyes.max() + 1
    # How often each eye counts: once each in the first row, and then in each resample.
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES)
    counts = np.vstack([np.ones(count), draws])
    columns = [column for column in columns if column.name in table]
    errors = {column.error_of: column.name for column in columns if column.error_of}
    scores = {}
    for name in (column.name for column in columns if not column.error_of):
        values = table[name].to_numpy(float, na_value=np.nan)
        if np.isnan(values).all():
            continue
        with np.errstate(divide="ignore", invalid="ignore"):  # a resample may have nothing to say
            drawn = _agreement(values, eyes, table["study"].to_numpy(), counts)
            if name in errors:
                standard_errors = table[errors[name]].to_numpy(float, na_value=np.nan)
                drawn |= _calibration(values, standard_errors, eyes, counts)
        scores[name] = {key: _estimate(each) for key, each in drawn.items() if np.isfinite(each[0])}
    return scores


def _agreement(
    values: np.ndarray, eyes: np.ndarray, studies: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """Every eye weighs the same, however many photographs it has."""
    by_eye = pd.Series(values).groupby(eyes)
    sizes = by_eye.count().to_numpy()
    scores = {"given": counts @ sizes / (counts @ by_eye.size().to_numpy())}
    repeated = sizes > 1
    if not repeated.any():
        return scores
    counts, sizes = counts[:, repeated], sizes[repeated]
    means, variances = by_eye.mean().to_numpy()[repeated], by_eye.var().to_numpy()[repeated]
    study = pd.Series(studies).groupby(eyes).first().to_numpy()[repeated]
    mean_over_eyes = _averager(counts)
    scores["cv"] = np.sqrt(mean_over_eyes(np.where(variances > 0, variances / means**2, 0)))
    scale = pd.Series(means).groupby(study).transform("mean").to_numpy()
    freedom = len(means) - len(set(study))
    if freedom >= FEWEST_EYES - 1:
        within = variances / scale**2
        of_means = mean_over_eyes((means / scale - 1) ** 2) * len(means) / freedom
        between = of_means - mean_over_eyes(within / sizes)
        scores["icc"] = between / (between + mean_over_eyes(within))
    return scores


def _calibration(
    values: np.ndarray, standard_errors: np.ndarray, eyes: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """Over every pair of photographs of one eye."""
    known = np.flatnonzero(np.isfinite(values + standard_errors))
    groups = pd.Series(known).groupby(eyes[known])
    pairs = [pair for _, rows in groups for pair in combinations(rows, 2)]
    if not pairs:
        return {}
    first, second = np.transpose(pairs)
    middle = (values[first] + values[second]) / 2
    errors = abs(values[first] - values[second]) / middle
    expected = np.hypot(standard_errors[first], standard_errors[second]) / middle
    counts = counts[:, eyes[first]]
    scores = {"within_interval": _averager(counts)(errors <= Z_95 * expected)}
    if len(pairs) >= FEWEST_PAIRS_FOR_THIRDS:
        surest, _, least_sure = (
            _averager(counts[:, third])(errors[third] ** 2)
            for third in np.array_split(np.argsort(expected), 3)
        )
        scores["error_ratio"] = np.sqrt(least_sure / surest)
    return scores


def _averager(counts: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Takes a number for each column of `counts`, and gives their mean under each of its rows."""
    return lambda terms: counts @ terms / counts.sum(axis=1)


def _estimate(drawn: np.ndarray) -> Estimate:
    low, high = np.percentile(drawn[np.isfinite(drawn)], (2.5, 97.5)).tolist()
    return Estimate(float(drawn[0]), low, high)
