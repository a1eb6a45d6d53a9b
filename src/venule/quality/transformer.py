"""The descriptors as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed

from venule.quality.persistence import diagram
from venule.quality.vectors import NAMES, vectorise


class TopologicalDescriptors(TransformerMixin, BaseEstimator):
    """2-D uint8 images, of one size or many, to rows of the 30 descriptors.

    It learns nothing, so a row depends on its own image alone. `n_jobs` counts threads.
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[np.ndarray], y: object = None) -> Self:
        return self

    def transform(self, X: Iterable[np.ndarray]) -> np.ndarray:
        describe = delayed(lambda gray: vectorise(diagram(gray)))
        rows = Parallel(self.n_jobs, prefer="threads")(describe(gray) for gray in X)
        return np.reshape(rows, (-1, len(NAMES)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(NAMES, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags
