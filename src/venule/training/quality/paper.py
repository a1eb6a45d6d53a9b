"""Six classifiers on the 30 descriptors, three of them tuned, one kept.

This is the study of Avilés-Rodríguez et al. 2021, "Topological Data Analysis for Eye Fundus Image
Quality Assessment". Tables are numbered as they are there.
"""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from venule.datasets.grades import Graded, Track, read_retinas, untracked
from venule.errors import UsageError
from venule.evaluation.quality.metrics import binary_metrics, tasks_in
from venule.io.files import replacing
from venule.quality.gate import GOOD, REJECT, USABLE
from venule.quality.view import View
from venule.training.cards import training_leg, write_card
from venule.training.quality.card import check_free, quality_settings

STUDY_FILE = "study.json"
HELD_OUT_FOLDS = 5  # one in five patients is held out
FOLDS = 3
FEWEST_PATIENTS = 10
LOGISTIC = "logistic regression"
CLASSIFIERS = {
    "SVM": SVC(),
    "decision tree": DecisionTreeClassifier(min_samples_leaf=2),
    "k-NN": KNeighborsClassifier(),
    "random forest": RandomForestClassifier(),
    LOGISTIC: LogisticRegression(max_iter=1000),
    "MLP": MLPClassifier(),
}
GRIDS: dict[str, dict[str, list]] = {
    "SVM": {"C": [1, 10, 100], "gamma": [0.003, 0.01, 0.03]},
    "MLP": {"alpha": [0.1, 1, 3], "hidden_layer_sizes": [(30,), (100,)]},
    # Table 4.
    LOGISTIC: {
        "tol": [1e-4, 1e-6, 1e-8],
        "C": [50_000, 100_000, 150_000],
        "solver": ["lbfgs", "saga", "liblinear"],
        "max_iter": [10_000, 50_000, 100_000],
    },
}


@dataclass(frozen=True)
class Sample:
    features: np.ndarray
    grades: np.ndarray
    patients: np.ndarray

    @property
    def gradable(self) -> np.ndarray:
        return self.grades != REJECT

    def __getitem__(self, rows: np.ndarray) -> Sample:
        return Sample(self.features[rows], self.grades[rows], self.patients[rows])

    def balanced(self, seed: int) -> Sample:
        """All of the smaller class, and as many of the larger, drawn at random."""
        classes = [np.flatnonzero(self.gradable == label) for label in (True, False)]
        rng, count = np.random.default_rng(seed), min(map(len, classes))
        return self[np.sort(np.concatenate([rng.permutation(rows)[:count] for rows in classes]))]

    def split(self, folds: int, seed: int) -> list[tuple[Sample, Sample]]:
        """Pairs of a training part and a test part that share no patient."""
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
        pairs = splitter.split(self.features, self.gradable, self.patients)
        return [(self[train], self[test]) for train, test in pairs]


def train_paper(
    graded: Sequence[Graded], out: Path, seed: int = 0, command: str = "", track: Track = untracked
) -> dict[str, Any]:
    """Write the study of both tasks, and the tuned logistic regression as a model."""
    check_free(out)
    check_enough(graded)
    sample = describe(graded, track)
    study = {
        task: run_study(sample[rows].balanced(seed), seed, track)
        for task, rows in tasks_in(sample.grades).items()
    }
    # The score is the probability of being gradable, so the model is that of the last task.
    result = study["reject against the rest"]
    tuned = _pipeline(LOGISTIC, seed, result["tuned"][LOGISTIC]["settings"])
    balanced = sample.balanced(seed)
    weights, bias = np.zeros((2, sample.features.shape[1])), np.zeros(2)
    weights[0], bias[0] = _as_linear(_fit(tuned, balanced.features, balanced.gradable))
    kept = sample[sample.gradable]
    if {GOOD, USABLE} <= set(kept.grades):
        finer = _fit(_pipeline(LOGISTIC, seed), kept.features, kept.grades == GOOD)
        weights[1], bias[1] = _as_linear(finer)
    with replacing(out / STUDY_FILE) as scratch:
        scratch.write_text(json.dumps(study, indent=2) + "\n")
    folders = list(dict.fromkeys(each.folder for each in graded))
    scores = {name: result["held_out"][name] for name in ("accuracy", "auc", "mcc")}
    settings = quality_settings(weights, bias, threshold=0.5, network=False)
    write_card(out, "quality", settings, training_leg(command, folders, seed, scores))
    return study


def check_enough(graded: Sequence[Graded]) -> None:
    for name, grades in (("reject", {REJECT}), ("good or usable", {GOOD, USABLE})):
        count = len({each.patient for each in graded if each.grade in grades})
        if count < FEWEST_PATIENTS:
            raise UsageError(
                f"training needs photographs graded {name} from at least {FEWEST_PATIENTS} "
                f"patients; the labels have {count}"
            )


def describe(graded: Sequence[Graded], track: Track = untracked) -> Sample:
    rows = [
        (View.of(retina).features, each.grade, each.patient)
        for each, retina in read_retinas(graded, track)
        if retina
    ]
    return Sample(*map(np.array, zip(*rows, strict=True)))


def run_study(sample: Sample, seed: int, track: Track = untracked) -> dict[str, Any]:
    """Tables 2 (`compared`), 3 (`tuned`) and 5 (`held_out`), on balanced classes."""
    train, test = sample.split(HELD_OUT_FOLDS, seed)[0]
    folds = train.split(FOLDS, seed)
    compared = {
        name: _cross_validate(_pipeline(name, seed), folds)
        for name in track(list(CLASSIFIERS), "Comparing classifiers")
    }
    tuned = {}
    for name in GRIDS:
        settings = _tune(name, folds, seed, track)
        fitted = _fit(_pipeline(name, seed, settings), train.features, train.gradable)
        parts = {"train": train, "test": test}
        scores = {key: binary_metrics(*_calls(fitted, part)) for key, part in parts.items()}
        tuned[name] = {"settings": settings, **scores}
    return {"compared": compared, "tuned": tuned, "held_out": tuned[LOGISTIC]["test"]}


def _tune(name: str, folds: list[tuple[Sample, Sample]], seed: int, track: Track) -> dict[str, Any]:
    """The settings with the best cross-validated AUC; of equals, the first."""
    results: list[tuple[float, dict[str, Any]]] = []
    converged = []
    for settings in track(ParameterGrid(GRIDS[name]), f"Tuning the {name}"):
        # A higher cap on iterations changes nothing for a solver that stopped below the last.
        uncapped = {key: value for key, value in settings.items() if key != "max_iter"}
        if uncapped not in converged:
            scores = _cross_validate(_pipeline(name, seed, settings), folds)
            results.append((scores["auc"], settings))
            if scores["iterations"] < settings.get("max_iter", 0):
                converged.append(uncapped)
    return max(results, key=lambda result: result[0])[1]


def _pipeline(name: str, seed: int, settings: dict[str, Any] | None = None) -> Pipeline:
    settings = dict(settings or {})
    if name == LOGISTIC and "C" in settings:  # the study keeps the paper's term
        settings["alpha"] = 1 / settings.pop("C")
    classifier: BaseEstimator = clone(CLASSIFIERS[name]).set_params(**settings)
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=seed)
    if name != LOGISTIC:
        return make_pipeline(StandardScaler(), classifier)
    # Several descriptors are all but collinear. Unwhitened, saga needs minutes for one fit.
    return make_pipeline(StandardScaler(), PCA(1 - 1e-4, whiten=True), classifier)


def _fit(pipeline: Pipeline, features: np.ndarray, labels: np.ndarray) -> Pipeline:
    # The cap on iterations is one of the settings under study, so reaching it is no fault.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return clone(pipeline).fit(features, labels)


def _calls(fitted: Pipeline, sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if hasattr(fitted, "decision_function"):
        score = fitted.decision_function(sample.features)
    else:
        score = fitted.predict_proba(sample.features)[:, 1]
    return sample.gradable, fitted.predict(sample.features), score


def _cross_validate(pipeline: Pipeline, folds: list[tuple[Sample, Sample]]) -> dict[str, Any]:
    fits = [(_fit(pipeline, train.features, train.gradable), test) for train, test in folds]
    pooled = map(np.concatenate, zip(*(_calls(*fit) for fit in fits), strict=True))
    iterations = max(np.max(getattr(fitted[-1], "n_iter_", 0)) for fitted, _ in fits)
    return {**binary_metrics(*pooled), "iterations": int(iterations)}


def _as_linear(fitted: Pipeline) -> tuple[np.ndarray, float]:
    """Scaling, whitening and regression are together one affine map. Read it off the axes."""
    count = fitted.n_features_in_
    bias = fitted.decision_function(np.zeros((1, count)))[0]
    return fitted.decision_function(np.eye(count)) - bias, bias
