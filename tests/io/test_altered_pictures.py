"""From end to end: an altered picture gives the clean one's numbers, or none and its real cause."""

import cv2
import numpy as np
import pytest

import venule
from venule.errors import PhotographError


@pytest.fixture(scope="module")
def photo(retina_rgb):
    return cv2.resize(retina_rgb, (705, 705), interpolation=cv2.INTER_AREA)


def test_swapped_red_and_blue_give_the_same_numbers_and_say_so(photo):
    clean, swapped = (venule.analyze(each).to_dict() for each in (photo, photo[..., ::-1]))
    assert clean["vessel_density"]
    for name in ("quality_score", "crae_px", "crve_px", "vessel_density"):
        assert swapped[name] == clean[name]
    assert "red and blue were swapped" in swapped["reason"]


@pytest.mark.parametrize(
    ("alter", "cause"),
    [
        (lambda photo: cv2.resize(photo, None, fx=0.85, fy=1), "squeezed"),
        (lambda photo: cv2.resize(photo, None, fx=0.6, fy=1), "squeezed"),
        (lambda photo: cv2.transform(photo, np.diag([0.5, 1.1, 0])), "ultra-wide-field"),
        (lambda photo: cv2.resize(photo[220:420, 20:220], (512, 512)), "close-up"),
    ],
)
def test_no_ordinary_retina_has_a_grade_and_no_measures(photo, alter, cause):
    row = venule.analyze(alter(photo), measure_rejected=True).to_dict()
    assert row["quality_grade"]
    assert cause in row["reason"]
    assert row["avr"] is row["vessel_density"] is None


def test_a_squeezed_picture_is_graded_as_the_round_one(photo):
    clean, squeezed = (
        venule.analyze(cv2.resize(photo, None, fx=width, fy=1), quality_only=True).to_dict()
        for width in (1, 0.6)
    )
    assert squeezed["status"] == "ok"
    assert squeezed["quality_score"] == pytest.approx(clean["quality_score"], abs=0.03)


@pytest.mark.parametrize(
    ("alter", "code"),
    [
        (lambda photo: np.hstack([photo, photo]), "two_fields"),
        (lambda photo: (photo[..., 1:2] * (1, 0.7, 0.4)).astype(np.uint8), "monochrome"),
    ],
)
def test_what_is_not_one_colour_photograph_fails(photo, alter, code):
    with pytest.raises(PhotographError) as refusal:
        venule.analyze(alter(photo))
    assert refusal.value.code == code
