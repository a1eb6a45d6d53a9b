import cv2
import numpy as np
import pytest

from venule.errors import UsageError
from venule.evaluation.av import score, score_saved
from venule.evaluation.connectivity import betti_numbers
from venule.evaluation.intervals import pooled
from venule.labels import ARTERY, CROSSING, UNKNOWN, VEIN, colours_from_labels


def two_vessels(width=5):
    labels = np.zeros((60, 120), np.uint8)
    labels[10 : 10 + width, 10:110] = ARTERY
    labels[40 : 40 + width, 10:110] = VEIN
    return labels


def hard(labels):
    return np.stack([labels & ARTERY > 0, labels & VEIN > 0, labels > 0]).astype(np.float32)


def scores(true, found, probabilities=None, field=None):
    probabilities = hard(found) if probabilities is None else probabilities
    field = np.ones(true.shape, bool) if field is None else field
    return {k: v.value for k, v in pooled([score(true, probabilities, found, field)]).items()}


def test_a_perfect_prediction_has_no_errors():
    for name, value in scores(two_vessels(), two_vessels()).items():
        assert value == (0 if name.startswith(("betti", "inf")) else 1), name


def test_artery_is_the_positive_class():
    found = two_vessels()
    found[10:15, 10:30] = VEIN
    got = scores(two_vessels(), found)
    assert (got["accuracy_all"], got["sensitivity_all"], got["specificity_all"]) == (0.9, 0.8, 1)
    assert got["dice_vessel"] == 1
    assert got["dice_artery"] == pytest.approx(2 * 400 / 900)
    assert got["betti0_error_vein"] == 1


def test_the_rules_differ_on_undetected_vessels():
    true, found = two_vessels(), two_vessels()
    found[10:15, 10:60] = 0
    probabilities = hard(found)
    probabilities[:, 10:15, 10:35] = np.array([0.2, 0.1, 0.3])[:, None, None]
    got = scores(true, found, probabilities)
    assert got["accuracy_all"] == 0.875  # the faint half is right, and the tie is wrong
    assert (got["accuracy_detected"], got["share_detected"]) == (1, 0.75)
    assert got["accuracy_centreline"] == pytest.approx(0.875, abs=0.01)
    assert got["cldice_artery"] == pytest.approx(2 / 3, abs=0.02)


def test_crossings_and_uncertain_pixels_count_only_as_vessel():
    true, found = two_vessels(), two_vessels()
    true[10:15, 10:20], true[10:15, 20:30] = CROSSING, UNKNOWN
    found[10:15, 10:30] = 0
    got = scores(true, found)
    assert got["accuracy_all"] == 1
    assert got["dice_vessel"] == pytest.approx(2 * 900 / 1900)


def test_pixels_outside_the_field_do_not_count():
    found, field = two_vessels(), np.ones((60, 120), bool)
    found[:, 100:], field[:, 100:] = VEIN, False
    got = scores(two_vessels(), found, field=field)
    assert got["accuracy_all"] == got["dice_vessel"] == 1


def test_a_cut_in_the_middle_parts_half_of_the_pairs():
    found = two_vessels()
    found[10:15, 60] = 0
    got = scores(two_vessels(), found)
    assert got["inf_artery"] == pytest.approx(0.5, abs=0.08)
    assert (got["inf_vein"], got["cor_vein"]) == (0, 1)


def test_a_detour_is_feasible_but_not_correct():
    found = two_vessels()
    found[10:15, 60] = 0
    found[10:35, 54:57] = found[10:35, 64:67] = found[32:35, 54:67] = ARTERY
    got = scores(two_vessels(), found)
    assert got["inf_artery"] < 0.05
    assert got["cor_artery"] == pytest.approx(0.5, abs=0.1)


def test_centreline_labels_get_no_score_that_needs_widths():
    got = scores(two_vessels(width=1), two_vessels())
    assert got["accuracy_centreline"] == 1
    assert not {"accuracy_all", "dice_vessel", "betti0_error_artery"} & set(got)


def test_betti_numbers():
    mask = np.zeros((20, 30), bool)
    mask[0:9, 0:9], mask[3:6, 3:6] = True, False
    mask[15, 15] = mask[16, 16] = True
    assert betti_numbers(mask) == (2, 1)


def test_pooling_weighs_pixels_and_resamples_photographs():
    estimate = pooled([{"a": (0, 10)}, {"a": (30, 30)}, {"a": (0, 0)}])["a"]
    assert (estimate.value, estimate.low, estimate.high) == (0.75, 0, 1)


def test_saved_predictions_are_matched_by_name(tmp_path):
    for name in ("labels/eye.png", "found/eye.jpg.png", "images/eye.jpg"):
        (tmp_path / name).parent.mkdir()
        cv2.imwrite(tmp_path / name, colours_from_labels(two_vessels())[..., ::-1])
    assert pooled(list(score_saved(tmp_path, tmp_path / "found")))["accuracy_all"].value == 1
    (tmp_path / "found/eye.jpg.png").rename(tmp_path / "found/other.png")
    with pytest.raises(UsageError, match=r"no mask for 1 of the images: eye\.jpg"):
        list(score_saved(tmp_path, tmp_path / "found"))
