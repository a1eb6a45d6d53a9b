"""The metrics of Avilés-Rodríguez et al. 2021, for two ways of making three grades into two."""

from typing import Any

import numpy as np
from sklearn import metrics

from venule.quality.gate import GOOD, REJECT, USABLE

# The grades that count as gradable, against reject.
TASKS = {"good against reject": (GOOD,), "reject against the rest": (GOOD, USABLE)}
CALIBRATION_BINS = 10


def tasks_in(grades: np.ndarray) -> dict[str, np.ndarray]:
    """For each task that has photographs of both classes, which photographs take part."""
    return {
        task: np.isin(grades, (*gradable, REJECT))
        for task, gradable in TASKS.items()
        if np.isin(grades, gradable).any() and REJECT in grades
    }


def binary_metrics(gradable: np.ndarray, kept: np.ndarray, score: np.ndarray) -> dict[str, Any]:
    """Overall precision, recall and F1 weigh each class by its size.

    The confusion matrix has a row for each true class, gradable first.
    """
    order = [True, False]
    each = metrics.precision_recall_fscore_support(
        gradable, kept, labels=order, average=None, zero_division=0
    )
    *rates, counts = each
    names = ("precision", "recall", "f1")
    return {
        "count": len(gradable),
        "accuracy": metrics.accuracy_score(gradable, kept),
        "balanced_accuracy": metrics.balanced_accuracy_score(gradable, kept),
        **{name: np.average(rate, weights=counts) for name, rate in zip(names, rates, strict=True)},
        "auc": metrics.roc_auc_score(gradable, score),
        "mcc": metrics.matthews_corrcoef(gradable, kept),
        "classes": {
            label: dict(zip((*names, "count"), (column[i].item() for column in each), strict=True))
            for i, label in enumerate(("gradable", REJECT))
        },
        "confusion": metrics.confusion_matrix(gradable, kept, labels=order).tolist(),
    }


def calibration_error(gradable: np.ndarray, score: np.ndarray) -> float:
    """The mean gap between the score and the share gradable, over ten equal bins of score."""
    bins = np.minimum(score * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(abs(np.bincount(bins, score - gradable)).sum() / len(score))
