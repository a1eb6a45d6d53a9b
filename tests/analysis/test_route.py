from dataclasses import replace

import cv2
import numpy as np
import pytest

import venule
from venule.analysis import Facts, Settings, findings
from venule.analysis.route import conclude
from venule.anatomy.landmarks import Landmarks
from venule.biomarkers.formulas import knudtson
from venule.biomarkers.vessel_table import VESSEL_COLUMNS
from venule.geometry import Circle


@pytest.mark.parametrize("side_px", [None, 200])
def test_every_blank_cell_has_a_cause(eye, retina_rgb, side_px):
    if side_px:
        eye = venule.analyze(cv2.resize(retina_rgb, (side_px,) * 2), quality_threshold=0)
        assert (eye.status, eye.blanks["avr"].code) == ("rejected", "too_small")
    assert {name for name, value in eye.to_dict().items() if value is None} == set(eye.blanks)
    assert not {"biomarker_raised", "no_number"} & {each.code for each in eye.blanks.values()}


def test_a_corrected_disc_finds_the_vessels_again_unless_the_mask_was_edited(
    eye, retina_rgb, monkeypatch
):
    disc = eye.landmarks.disc
    cup = Landmarks(Circle(disc.x, disc.y, disc.radius / 2), eye.landmarks.fovea)
    monkeypatch.setattr(findings, "find_landmarks", lambda *_: cup)
    mistaken = venule.analyze(retina_rgb)
    assert not np.array_equal(mistaken.labels, eye.labels)
    mended = venule.with_corrections(mistaken, venule.Corrections(disc=disc))
    assert mended.measurements == eye.measurements
    painted = mistaken.labels[::-1].copy()
    assert venule.with_corrections(mistaken, venule.Corrections(painted, disc)).labels is painted
    reset = venule.with_corrections(mended, venule.Corrections())
    assert reset.to_dict() == mistaken.to_dict()


def test_a_stated_side_that_contradicts_the_picture_is_noted(eye, retina_rgb):
    assert eye.to_dict()["laterality_source"] == "inferred"
    row = venule.analyze(retina_rgb, laterality="right").to_dict()
    assert (row["laterality"], row["laterality_source"]) == ("right", "stated")
    assert "stated to be a right eye, but looks like a left one" in row["reason"]


@pytest.mark.parametrize("function", [venule.analyze, venule.analyze_folder])
def test_a_mistyped_option_is_named_with_its_function(function, retina_path):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\).*'flip'"):
        function(retina_path, flip=True)


@pytest.mark.parametrize(
    ("options", "status", "measured"),
    [
        ({}, "ok", True),
        ({"quality_only": True}, "rejected", False),
        ({"quality_threshold": 0.5}, "rejected", False),
        ({"quality_threshold": 0.5, "measure_rejected": True}, "rejected", True),
    ],
)
def test_the_grade_rejects_only_when_asked_to(eye, options, status, measured):
    poor = replace(eye.quality, score=0.1, grade="reject", faults=("dark",))
    found = replace(eye.findings, quality=poor)
    if options.get("quality_only"):
        found = replace(found, anatomy=None)
    row = conclude("eye", found, Facts(), Settings(**options)).to_dict()
    assert (row["status"], row["quality_grade"]) == (status, "reject")
    assert (row.get("avr") is not None) == measured


def test_the_vessels_of_a_row_give_its_equivalents(eye):
    for kind, name in (("artery", "crae_px"), ("vein", "crve_px")):
        used = [each for each in eye.row.vessels if each["kind"] == kind and each["in_equivalent"]]
        widths_px = [each["width_px"] for each in used]
        assert knudtson(widths_px, kind) == pytest.approx(eye.measurements[name], rel=1e-3)
        assert {each["temporal"] for each in used} == {True, False}
    assert list(eye.row.vessels[0]) == [column.name for column in VESSEL_COLUMNS]
