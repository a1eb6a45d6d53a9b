from math import dist

import numpy as np
import pytest

from venule.anatomy.landmarks import Landmarks, find_landmarks, with_corrections
from venule.field import crop_to_field
from venule.geometry import Circle, Point
from venule.models import load_model

DISC, FOVEA = (225, 645), (700, 700)  # in the example photograph, model-labelled


def found_in(rgb):
    return find_landmarks(crop_to_field(np.ascontiguousarray(rgb)), load_model("landmarks"))


def test_the_example_is_a_left_eye_and_its_mirror_image_a_right_one(retina_rgb):
    found, mirrored = found_in(retina_rgb), found_in(retina_rgb[:, ::-1])
    assert dist(found.disc[:2], DISC) < 25
    assert dist(found.fovea, FOVEA) < 35
    assert 80 < found.disc.radius < 115
    assert (found.laterality, found.centring, found.notes) == ("left", "macula", ())
    assert mirrored.laterality == "right"
    assert 1410 - mirrored.disc.x == pytest.approx(found.disc.x, abs=3)
    assert mirrored.disc.radius == pytest.approx(found.disc.radius, rel=0.03)


def test_a_disc_out_of_view_is_not_guessed(retina_rgb):
    y, x = np.indices(retina_rgb.shape[:2])
    found = found_in(retina_rgb * (np.hypot(x - 900, y - 700) < 480)[..., None])
    assert found.disc is None
    assert "no optic disc in view" in found.notes
    assert dist(found.fovea, FOVEA) < 35


def test_a_correction_moves_the_side_and_the_centring_and_drops_the_old_outline():
    field = Circle(500, 500, 500)
    before = Landmarks(Circle(150, 500, 60), Point(520, 500), "left", "macula", np.zeros((4, 2)))
    after = with_corrections(before, field, disc=Circle(510, 500, 60), fovea=Point(150, 520))
    assert (after.laterality, after.centring, after.disc_outline) == ("right", "disc", None)
    assert with_corrections(before, field, disc=before.disc).disc_outline is before.disc_outline
    assert with_corrections(Landmarks(Circle(150, 500, 60)), field).centring == "other"
