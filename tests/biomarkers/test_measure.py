"""`measure` as users call it: its inputs, scales, blanks, catalogue, and a real eye's symmetry."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import venule
from venule import measure
from venule.anatomy.calls import ArteryVeinCalls
from venule.biomarkers import COLUMNS, MAIN, check_scale
from venule.biomarkers.catalogue import reference
from venule.biomarkers.formulas import parr_hubbard
from venule.biomarkers.inputs import field_mask
from venule.biomarkers.measuring import make_eye, measure_eye
from venule.biomarkers.optional import ALL
from venule.errors import UsageError
from venule.geometry import Frame
from venule.io.labels import read_labels
from venule.tracing.phantoms import WHITE, star

RGB, DISC = star([7] * 6, [9] * 6, 7)


@pytest.fixture(scope="module")
def eye(retina_path):
    return venule.analyze(retina_path)


def test_every_form_of_labels_gives_the_same(tmp_path):
    cv2.imwrite(str(tmp_path / "eye.png"), RGB[..., ::-1])
    rgba = np.dstack([RGB, np.full(RGB.shape[:2], 255, np.uint8)])
    forms = (tmp_path / "eye.png", str(tmp_path / "eye.png"), rgba, RGB / 255, RGB.astype(int))
    expected = measure(RGB, DISC)
    for labels in (*forms, read_labels(RGB), np.asfortranarray(RGB)):
        assert measure(labels, DISC) == expected


def test_white_and_plain_masks_are_vessels_of_unknown_kind():
    mask = RGB.any(axis=2)
    coloured = measure(RGB, DISC, field=(240, 240, 240))
    for labels in (mask[..., None] * np.uint8(WHITE), mask, mask * np.uint8(255)):
        found = measure(labels, DISC, field=(240, 240, 240))
        assert found["avr"] is found["artery_tortuosity"] is None
        assert found["vessel_density"] == coloured["vessel_density"]
        assert found["fractal_dimension"] == coloured["fractal_dimension"]


def test_no_micrometres_without_a_scale():
    found = measure(RGB, DISC, fovea=(470, 240))
    for column in COLUMNS:
        if column.name in found and (column.unit == "µm" or "hubbard" in column.name):
            assert found.reasons[column.name] == "no scale given"


def test_micrometres_and_bennetts_correction():
    found = measure(RGB, DISC, um_per_px=12)
    assert found["crae_um"] == pytest.approx(12 * found["crae_px"])
    assert found["crve_hubbard_um"] == pytest.approx(parr_hubbard([108] * 6, "vein"), rel=0.01)
    assert found["avr_hubbard"] == pytest.approx(
        found["crae_hubbard_um"] / found["crve_hubbard_um"]
    )
    long = measure(RGB, DISC, um_per_px=12, axial_length_mm=27)
    assert long["crae_um"] / found["crae_um"] == pytest.approx(25.18 / 22.565)
    assert (long["crae_px"], long["avr"]) == (found["crae_px"], found["avr"])


@pytest.mark.parametrize(
    ("um_per_px", "field_px"),
    [(0.006, None), (0, None), (np.nan, None), (6000, None), (60, 2000), (0.6, 2000)],
)
def test_an_implausible_scale_is_refused(um_per_px, field_px):
    check_scale(6, field_px)
    with pytest.raises(UsageError, match="implausible"):
        check_scale(um_per_px, field_px)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"labels": np.zeros(9)}, "shape"),
        ({"labels": RGB * -1.0}, "0 to 255"),
        ({"disc": (1, 2)}, "x, y, radius"),
        ({"disc": (1, np.nan, 50)}, "x, y, radius"),
        ({"disc": (0.5, 0.5, 0.1)}, "radius is in pixels"),
        ({"fovea": DISC[:2]}, "on the disc"),
        ({"field": np.ones((9, 9))}, "shape"),
        ({"field": (-50, -50, 10)}, "covers none"),
        ({"um_per_px": 0.006}, "millimetres"),
        ({"axial_length_mm": 2.4}, "axial length"),
    ],
)
def test_a_wrong_call_names_its_cause(wrong, cause):
    with pytest.raises(UsageError, match=cause):
        measure(**{"labels": RGB, "disc": DISC} | wrong)


@pytest.mark.parametrize(
    ("labels", "disc"),
    [
        (RGB, None),
        (RGB * 0, DISC),
        (RGB[:1, :1], DISC),
        (RGB, (5000, 5000, 60)),
        (RGB, (240, 240, 900)),
    ],
)
def test_every_blank_has_a_reason(labels, disc):
    found = measure(labels, disc, field=(0, 0, 700))
    assert found["avr"] is None
    assert {name for name, value in found.items() if value is None} == set(found.reasons)
    assert all(cause in found.reason for cause in found.reasons.values())


def test_a_photograph_is_no_label_image(retina_rgb):
    with pytest.raises(UsageError, match="looks like a photograph"):
        measure(retina_rgb, DISC)


def test_a_mask_of_noise_is_refused():
    with pytest.raises(UsageError, match="like noise"):
        measure(np.random.default_rng(0).random((700, 700, 3)) > 0.4, (50, 50, 10))


def test_what_needs_no_disc_is_given_without_one():
    found = measure(RGB, field=(240, 240, 240))
    assert found["artery_calibre_px"] == pytest.approx(7, rel=0.03)
    assert found["vessel_density"] > 0
    assert found.reasons["crae_px"] == found.reasons["artery_calibre_dd"] == "no disc"


def test_probabilities_give_the_doubt_and_change_nothing_else():
    side = len(RGB)
    probabilities = np.broadcast_to(np.float32([0.8, 0.2, 1])[:, None, None], (3, side, side))
    calls = ArteryVeinCalls.of(probabilities, Frame((side, side), 0, 0, side, side))
    found = measure_eye(replace(make_eye(RGB, DISC), calls=calls))
    assert (found["crae_doubt"], found["crve_doubt"]) == pytest.approx((0.2, 0.8), abs=1 / 128)
    plain = measure(RGB, DISC)
    assert all(found[name] == plain[name] for name in plain if "doubt" not in name)


def test_a_real_eye_gives_each_column_its_type(eye):
    assert list(eye.measurements) == [column.name for column in COLUMNS]
    assert set(MAIN) <= set(eye.measurements)
    for column in COLUMNS:
        assert type(eye.measurements[column.name]) in (column.type, type(None))


@pytest.mark.parametrize("quarter_turn", [False, True])
def test_a_real_eye_measures_the_same_mirrored_or_turned(eye, quarter_turn):
    x, y, radius = eye.landmarks.disc
    last = eye.labels.shape[1] - 1
    if quarter_turn:
        # All in view: without a fovea, what a cut zone costs is judged from the horizontal.
        field = np.ones(eye.labels.shape, bool)
        moved = measure(np.rot90(eye.labels), (y, last - x, radius), field=field.T)
    else:
        field = None
        moved = measure(eye.labels[:, ::-1], (last - x, y, radius))
    found = measure(eye.labels, (x, y, radius), field=field)
    assert moved.reasons == found.reasons
    for name in found.keys() - found.reasons.keys():
        assert moved[name] == pytest.approx(found[name], rel=1e-3), name


@pytest.mark.parametrize("zoom", [1, 2])
def test_a_real_eye_needs_no_field_and_ignores_padding(eye, zoom):
    labels = eye.labels.repeat(zoom, axis=0).repeat(zoom, axis=1)
    disc, field = (
        np.multiply(each, zoom) for each in (eye.landmarks.disc, eye.retina.field.circle)
    )
    # A given field would drop the few vessel pixels that spill over its rim, and a guess would not.
    labels *= field_mask(field, labels.shape)
    given = measure(labels, disc, field=field)
    guessed = measure(np.pad(labels, ((300, 0), (301, 7))), np.add(disc, (301, 300, 0)))
    assert guessed["zone_b_in_view"] == pytest.approx(given["zone_b_in_view"], abs=0.02)
    for name in ("artery_tortuosity", "fractal_dimension"):
        assert guessed[name] == pytest.approx(given[name], rel=1e-4), name
    for name in ("crae_px", "crve_px", "avr"):  # the nasal trunks are measured up to that rim
        assert guessed[name] == pytest.approx(given[name], rel=1e-3), name


def test_the_reference_page_is_the_catalogue():
    page = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
    assert f"\n{reference()}\n\n" in page
    assert page.endswith(f"\n{reference(ALL)}\n")


def test_parr_hubbard_takes_every_vessel_of_zone_b():
    found = measure(*star([7] * 8, [9] * 8, 7), um_per_px=12)
    crae_um, crve_um = parr_hubbard([84] * 8, "artery"), parr_hubbard([108] * 8, "vein")
    assert crae_um > 1.1 * parr_hubbard([84] * 6, "artery")
    got = [found[name] for name in ("crae_hubbard_um", "crve_hubbard_um", "avr_hubbard")]
    assert got == pytest.approx([crae_um, crve_um, crae_um / crve_um], rel=0.02)
