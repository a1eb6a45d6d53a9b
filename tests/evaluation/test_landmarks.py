import numpy as np
import pytest

from venule.anatomy.landmarks import Landmarks
from venule.evaluation.landmarks import score_outlines, score_points
from venule.geometry import Circle, Point


def test_errors_are_shares_of_the_distance_and_a_miss_is_all_of_it():
    found = Landmarks(Circle(303, 104, 40), None, "right")
    got = score_points(found, Point(300, 100), Point(100, 100))
    assert got == {"disc_error": 0.025, "fovea_error": 1, "side_right": True}


def test_a_disc_a_tenth_too_small():
    y, x = np.indices((400, 400))
    angles = np.linspace(0, 2 * np.pi, 90)
    outline = 200 + 135 * np.column_stack([np.cos(angles), np.sin(angles)])
    found = Landmarks(Circle(200, 200, 135), disc_outline=outline)
    got = score_outlines(found, np.hypot(x - 200, y - 200) < 150, None)
    wanted = {"disc_dice": 2 * 0.81 / 1.81, "radius_error": 0.1, "disc_missed": 0, "disc_wrong": 0}
    assert {name: float(value) for name, value in got.items()} == pytest.approx(wanted, abs=0.005)


def test_discs_that_are_wrong_missed_or_invented():
    y, x = np.indices((400, 400))
    disc = np.hypot(x - 200, y - 200) < 50
    for circle in (Circle(230, 200, 50), Circle(200, 200, 38)):
        assert score_outlines(Landmarks(circle), disc, None)["disc_wrong"]
    missed = score_outlines(Landmarks(), disc, None)
    assert (missed["disc_missed"], "disc_wrong" in missed) == (True, False)
    assert score_outlines(Landmarks(circle), disc & False, None) == {"disc_invented": True}
