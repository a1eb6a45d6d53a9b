import cv2
import numpy as np
import pytest

from venule.errors import UsageError
from venule.evaluation.av import score, score_saved
from venule.evaluation.connectivity import betti_numbers
from venule.evaluation.haze import through_cataract
from venule.evaluation.intervals import paired_difference, pooled
from venule.evaluation.trunks import stretched, trunk_scores
from venule.geometry import Circle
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
    return {k: v.value for k, v in pooled([score(true, probabilities, found, field, 1400)]).items()}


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


def test_centrelines_are_matched_within_a_share_of_the_field():
    found = np.zeros_like(two_vessels())
    found[14:19, 10:110] = found[45:50, 10:110] = ARTERY  # its edge 2 px off, and 3 px
    got = scores(two_vessels(), found)
    for name in ("recall", "precision", "f1"):
        assert got[f"centreline_{name}"] == pytest.approx(0.5, abs=0.03)


def spokes():
    """Two arteries and two veins, 10 px wide, that leave a disc at (300, 300)."""
    labels = np.zeros((600, 600), np.uint8)
    labels[295:305, 20:280] = labels[295:305, 320:580] = ARTERY
    labels[20:280, 295:305] = labels[320:580, 295:305] = VEIN
    return labels


def test_a_trunk_must_be_found_and_of_the_right_kind():
    found = spokes()
    found[295:305, :280], found[:280] = VEIN, 0
    assert trunk_scores(spokes(), found, Circle(300, 300, 40)) == {"trunks_right": (2, 4)}


@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_a_drawn_change_has_the_stated_size_and_spares_the_veins(factor):
    smooth = cv2.GaussianBlur((spokes() > 0).astype(np.float32), (0, 0), 1)
    changed = stretched(smooth, spokes() == ARTERY, factor)
    assert changed[250:350, 150].sum() == pytest.approx(10 * factor, rel=0.015)
    assert changed[150, 250:350].sum() == pytest.approx(10)


def test_a_cataract_halves_contrast_and_keeps_brightness():
    rgb = np.full((400, 400, 3), 150, np.uint8)
    rgb[198:202] = 50
    hazy = through_cataract(rgb, 400)
    assert hazy[20].mean() == pytest.approx(150, abs=1)
    assert hazy[200].mean() == pytest.approx(50 / 2 + 142 / 2, abs=3)


def test_betti_numbers():
    mask = np.zeros((20, 30), bool)
    mask[0:9, 0:9], mask[3:6, 3:6] = True, False
    mask[15, 15] = mask[16, 16] = True
    assert betti_numbers(mask) == (2, 1)


def test_pooling_weighs_pixels_and_resamples_photographs():
    estimate = pooled([{"a": (0, 10)}, {"a": (30, 30)}, {"a": (0, 0)}])["a"]
    assert (estimate.value, estimate.low, estimate.high) == (0.75, 0, 1)


def test_a_paired_interval_ignores_what_both_models_share():
    first = [{"a": (right, 100)} for right in (10, 50, 90)]
    second = [{"a": (right + 2, 100)} for right in (10, 50, 90)]
    gain = paired_difference(first, second, "a")
    assert (gain.value, gain.low, gain.high) == pytest.approx((0.02, 0.02, 0.02))


def test_saved_predictions_are_matched_by_name(tmp_path, retina_rgb):
    for name in ("labels/eye.png", "found/eye.jpg.png", "images/eye.jpg"):
        (tmp_path / name).parent.mkdir()
        cv2.imwrite(tmp_path / name, colours_from_labels(two_vessels())[..., ::-1])
    cv2.imwrite(tmp_path / "images/eye.jpg", cv2.resize(retina_rgb[400:900, 200:1200], (120, 60)))
    assert pooled(list(score_saved(tmp_path, tmp_path / "found")))["accuracy_all"].value == 1
    (tmp_path / "found/eye.jpg.png").rename(tmp_path / "found/other.png")
    with pytest.raises(UsageError, match=r"no mask for 1 of the images: eye\.jpg"):
        list(score_saved(tmp_path, tmp_path / "found"))
