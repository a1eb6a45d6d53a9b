"""Standard errors, and the blanks and rejections that follow from expected errors."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import venule
from venule.analysis.route import conclude, traced
from venule.biomarkers import COLUMNS, MAIN
from venule.biomarkers.measuring import measure_eye
from venule.biomarkers.shortfalls import CAUSES
from venule.biomarkers.uncertainty import LIMITS, ErrorModel, error_models
from venule.evaluation.haze import through_cataract
from venule.labels import ARTERY


@pytest.fixture(scope="module")
def eye(retina_path):
    return venule.analyze(retina_path, um_per_px=9)


def test_errors_add_as_squares_and_biases_as_they_are():
    model = ErrorModel(0.03, {"haze": 0.02}, {"blur": 0.2, "haze": -0.04})
    error = model.expect({"blur": 1, "haze": 2, "zone_cut": 0.05, "missing_veins": 0.04})
    assert error.standard == pytest.approx(0.05)
    assert error.total == pytest.approx(np.linalg.norm([0.05, 0.12, 0.09]))
    assert error.cause.code == "too_blurred"


def test_the_bundled_models_fit_the_catalogue():
    assert error_models().keys() == LIMITS.keys()
    assert all(set(model.spread) <= set(CAUSES) for model in error_models().values())
    assert set(MAIN) <= {column.error_of for column in COLUMNS}


def test_a_standard_error_is_in_its_measures_unit(eye):
    row = eye.to_dict()
    for column in COLUMNS:
        if column.error_of:
            assert 0.001 < row[column.name] / row[column.error_of] < 0.07, column.name
    assert row["crae_se_um"] == pytest.approx(9 * row["crae_se_px"])
    assert row["expected_error_percent"] >= 100 * row["avr_se"] / row["avr"]


def test_haze_widens_the_errors_and_hardly_moves_the_values(eye, retina_rgb):
    hazy = venule.analyze(through_cataract(retina_rgb, eye.field_of_view.diameter_px)).to_dict()
    clear = eye.to_dict()
    assert hazy["crae_se_px"] / hazy["crae_px"] > clear["crae_se_px"] / clear["crae_px"]
    assert hazy["expected_error_percent"] > clear["expected_error_percent"]
    for name, share in (("vessel_density", 0.06), ("fractal_dimension", 0.03)):
        assert hazy[name] == pytest.approx(clear[name], rel=share), name


def test_haze_hardly_moves_avr(eye, retina_rgb):
    # Over mirror images, since one copy's AVR moves by a point with OpenCV's rounding.
    copies = (np.flip(retina_rgb, axes).copy() for axes in ((), 0, 1, (0, 1)))
    avrs = [
        [venule.analyze(each).to_dict()["avr"] for each in (rgb, hazy)]
        for rgb in copies
        for hazy in [through_cataract(rgb, eye.field_of_view.diameter_px)]
    ]
    clear, hazy = np.mean(avrs, axis=0)
    assert hazy == pytest.approx(clear, rel=0.03)


def test_a_shadow_is_no_vessel_loss(eye, retina_rgb):
    light = np.interp(np.arange(len(retina_rgb)), (950, 1050), (1, 0.01))[:, None, None]
    shaded = venule.analyze((retina_rgb * light).astype(np.uint8))
    lit = eye.field_of_view.contains(*np.meshgrid(np.arange(1411), np.arange(1411)))
    lit[1010:] = False
    expected = venule.measure(eye.labels, eye.landmarks.disc, field=lit)["vessel_density"]
    assert shaded.measurements["vessel_density"] == pytest.approx(expected, rel=0.04)


def as_if_found(eye, labels):
    findings = replace(eye.findings, anatomy=replace(eye.anatomy, labels=labels))
    return conclude(eye.name, findings, eye.facts, eye.settings)


def test_missed_arterioles_leave_avr_blank_unless_a_user_drew_them_so(eye):
    arteries = (eye.labels == ARTERY).view(np.uint8)
    thinned = cv2.erode(arteries, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    labels = eye.labels - arteries + thinned
    missed = as_if_found(eye, labels).measurements
    assert missed["avr"] is missed["avr_se"] is None
    assert missed.blanks["avr"].code == "unbalanced_trees"
    drawn = venule.with_corrections(eye, venule.Corrections(labels)).measurements
    assert drawn["avr_temporal"] < 0.5
    assert drawn["avr_temporal_se"] > eye.measurements["avr_temporal_se"]


def test_a_saved_mask_gives_the_same_numbers_without_the_errors(eye):
    places = eye.landmarks
    again = venule.measure(
        eye.labels, places.disc, field=eye.field_of_view, fovea=places.fovea, um_per_px=9
    )
    assert "avr_se" not in again
    assert all(again[name] == eye.measurements[name] for name in again if "doubt" not in name)


def test_a_correction_needs_no_pixels(eye):
    stored = replace(eye, findings=replace(eye.findings, read_retina=None))
    moved = venule.with_corrections(stored, venule.Corrections(fovea=(700, 690)))
    assert moved.measurements["crae_se_px"] == pytest.approx(eye.to_dict()["crae_se_px"], rel=0.1)


def test_a_soft_photograph_loses_its_calibres_first(retina_rgb):
    eye = venule.analyze(cv2.GaussianBlur(retina_rgb, (0, 0), 6))
    assert eye.blanks["crae_px"] == eye.blanks["crve_px"] == eye.blanks["avr"] == CAUSES["blur"]


def test_a_photograph_that_is_too_soft_is_rejected_unless_asked_for(retina_rgb):
    soft = cv2.GaussianBlur(retina_rgb, (0, 0), 8)
    eye = venule.analyze(soft)
    assert (eye.status, eye.row.vessels) == ("rejected", [])
    assert "too blurred" in eye.reason
    assert eye.to_dict()["sharpness"] < 0.2
    assert set(eye.measurements.cells.values()) == {CAUSES["blur"]}
    anyway = venule.analyze(soft, measure_rejected=True)
    assert anyway.status == "rejected"
    assert anyway.measurements["crae_px"] > 0
    assert anyway.measurements["expected_error_percent"] > 100 * LIMITS["crae"]


def test_an_eye_with_no_measure_is_not_ok(eye):
    emptied = as_if_found(eye, np.zeros_like(eye.labels))
    assert emptied.status == "rejected"
    assert emptied.measurements["vessel_density"] is None


def test_the_side_stands_in_for_a_fovea_out_of_view(eye):
    places = replace(eye.landmarks, fovea=None)
    found = measure_eye(traced(eye, replace(eye.anatomy, landmarks=places)))
    assert found["avr_temporal"] == pytest.approx(eye.measurements["avr_temporal"], rel=0.03)
    assert found.reasons["artery_calibre_upper_dd"] == found.reasons["crae_df"] == "no fovea"
