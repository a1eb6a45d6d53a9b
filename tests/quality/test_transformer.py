import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from venule.quality import NAMES, TopologicalDescriptors, descriptors

IMAGES = np.random.default_rng(0).integers(0, 256, (12, 10, 10), np.uint8)


# scikit-learn's other checks feed an estimator tables of floats, which are no images.
@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_set_params",
        "check_valid_tag_types",
    ],
)
def test_scikit_learns_checks(check):
    getattr(estimator_checks, check)("TopologicalDescriptors", TopologicalDescriptors())


def test_a_row_is_its_own_images_descriptors_whatever_the_batch():
    images = [IMAGES[0], IMAGES[1, :3], IMAGES[2] // 9]
    rows = TopologicalDescriptors(n_jobs=2).fit(IMAGES).transform(images)
    assert rows.tolist() == [list(descriptors(image).values()) for image in images]
    assert TopologicalDescriptors().transform([]).shape == (0, 30)


def test_it_names_its_columns_and_survives_copying():
    copy = pickle.loads(
        pickle.dumps(clone(TopologicalDescriptors()).set_output(transform="pandas"))
    )
    assert tuple(copy.fit_transform(IMAGES).columns) == NAMES


def test_it_works_in_a_cross_validated_pipeline():
    images, faint = np.concatenate([IMAGES, IMAGES // 8]), np.arange(24) >= 12
    pipeline = make_pipeline(TopologicalDescriptors(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, images, faint, cv=3).min() == 1
