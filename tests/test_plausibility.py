import cv2
import numpy as np
import pytest

from venule.anatomy.landmarks import Landmarks
from venule.anatomy.plausibility import implausible, implausible_field
from venule.field import crop_to_field
from venule.geometry import Circle, Point

DISC, FOVEA = Circle(225, 640, 100), Point(700, 700)  # of the example, by eye


def code(blank):
    return blank and blank.code


@pytest.mark.parametrize(
    ("width", "cause"), [(1, None), (1.05, None), (0.85, "squeezed"), (1.2, "squeezed")]
)
def test_only_a_nearly_round_field_is_measured(retina_rgb, width, cause):
    photo = cv2.resize(retina_rgb, None, fx=width / 2, fy=0.5, interpolation=cv2.INTER_AREA)
    assert code(implausible_field(crop_to_field(photo))) == cause


def test_a_scan_by_red_and_green_lasers_is_named(retina_rgb):
    scan = cv2.transform(retina_rgb[::2, ::2], np.diag([0.5, 1.1, 0]))
    assert code(implausible_field(crop_to_field(scan))) == "ultra_wide"
    no_blue = cv2.transform(retina_rgb[::2, ::2], np.diag([1, 1, 0]))
    assert implausible_field(crop_to_field(no_blue)) is None


def test_a_strip_is_no_field(retina_rgb):
    assert code(implausible_field(crop_to_field(retina_rgb[500:900, 200:1200]))) == "two_fields"


@pytest.mark.parametrize(
    "found", [Circle(150, 150, 100), Circle(150, 150, 35), None], ids=["disc", "cup", "nothing"]
)
def test_a_close_up_of_the_disc_is_named_whatever_was_found_in_it(retina_rgb, found):
    close_up = crop_to_field(retina_rgb[490:790, 75:375])
    assert code(implausible(close_up, Landmarks(found))) == "disc_crop"


@pytest.mark.parametrize("fovea", [FOVEA, None])
def test_a_whole_field_is_measured_with_or_without_its_border(retina_rgb, fovea):
    for photo in (retina_rgb, retina_rgb[330:1080, 120:1200]):
        retina = crop_to_field(photo)
        assert implausible_field(retina) is None
        assert implausible(retina, Landmarks(DISC, fovea)) is None


def test_a_disc_that_is_tiny_for_its_field_is_named(retina_rgb):
    tiny = Landmarks(DISC._replace(radius=30), FOVEA)
    assert code(implausible(crop_to_field(retina_rgb), tiny)) == "disc_too_small"
