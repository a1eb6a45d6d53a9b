"""Scores that are ratios of sums over photographs, with bootstrap intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000

Ratios = Mapping[str, tuple[float, float]]  # one photograph's numerator and denominator, by score


@dataclass(frozen=True)
class Estimate:
    """A score and its 95 % interval."""

    value: float
    low: float
    high: float


def pooled(photographs: Sequence[Ratios], seed: int = 0) -> dict[str, Estimate]:
    """Pool each score, resampling whole photographs. A score with nothing to count is left out."""
    estimates = {}
    for name in dict.fromkeys(name for ratios in photographs for name in ratios):
        terms = np.array([ratios[name] for ratios in photographs if name in ratios], float)
        terms = terms[terms[:, 1] > 0]
        if count := len(terms):
            draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
            low, high = np.percentile(np.divide(*(draws @ terms).T), (2.5, 97.5)).tolist()
            estimates[name] = Estimate(float(np.divide(*terms.sum(axis=0))), low, high)
    return estimates


def paired_difference(first: Sequence[Ratios], second: Sequence[Ratios], name: str) -> Estimate:
    """How much higher a score is for `second`, resampling the same photographs for both."""
    terms = np.array([(*a[name], *b[name]) for a, b in zip(first, second, strict=True)], float)
    count = len(terms)
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES)
    sums = np.vstack([terms.sum(axis=0), draws @ terms])
    value, *resampled = sums[:, 2] / sums[:, 3] - sums[:, 0] / sums[:, 1]
    return Estimate(float(value), *np.percentile(resampled, (2.5, 97.5)).tolist())


def dice(true: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """The numerator and the denominator of two masks' Dice coefficient."""
    return 2 * int((true & found).sum()), int(true.sum() + found.sum())
