"""Adding a vessel, on photographs of drawn ones."""

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

import venule
from venule.errors import UsageError
from venule.io.labels import read_labels
from venule.labels import ARTERY, CROSSING, VEIN
from venule.review.following import add_vessel, follow_vessel, like_traced
from venule.review.profiles import Course
from venule.tracing.phantoms import BLUE, RED, draw, line, sine

FIELD_PX = 1200
NONE = np.zeros((300, 500), np.uint8)
WAVE = sine(400, 200, 25) + 50 + 150j


def photographed(*vessels, blur_px=1.2):
    """Vessels that take a fifth of the light, on a slope of light, with grain."""
    cover = draw((300, 500), *vessels).any(axis=2).astype(float)
    light = np.linspace(70, 140, 500) * (1 - 0.2 * cv2.GaussianBlur(cover, (0, 0), blur_px))
    grain = np.random.default_rng(0).normal(0, 2, light.shape)
    return np.repeat((light + grain).astype(np.uint8)[..., None], 3, axis=2)


def xy(points):
    return np.column_stack([points.real, points.imag])


@pytest.mark.parametrize("width_px", [5, 9, 14])
def test_path_and_width_follow_the_photograph(width_px):
    clicks = xy(WAVE[[5, 60, -5]]) + np.array([2, -2])
    course = follow_vessel(photographed((WAVE, width_px, RED)), NONE, clicks, FIELD_PX)
    fine = np.interp(np.arange(0, len(WAVE) - 1, 0.1), range(len(WAVE)), WAVE)
    assert KDTree(xy(fine)).query(course.xy)[0].max() < 2
    assert np.median(course.widths_px) == pytest.approx(width_px, abs=0.7)


def test_a_thin_vessel_is_not_left_for_a_trunk_beside_it():
    photo = photographed((line(50 + 150j, 450 + 150j), 4, RED), (line(180j, 500 + 180j), 14, BLUE))
    course = follow_vessel(photo, NONE, np.array([(60, 150), (440, 150)]), FIELD_PX)
    assert abs(course.xy[:, 1] - 150).max() < 2


def followed_in_blur(known_px, missed_px):
    """A missed vessel's course, and the same on the scale of a known one."""
    known = line(20 + 60j, 480 + 80j), known_px, BLUE
    missed = line(20 + 220j, 480 + 200j), missed_px, RED
    photo = photographed(known, missed, blur_px=3)
    course = follow_vessel(photo, NONE, xy(missed[0][[1, -2]]), FIELD_PX)
    trees = venule.measure(draw((300, 500), known), (0, 0, 40)).trees
    return course, like_traced(course, photo, trees, FIELD_PX)


def test_blur_widens_an_added_vessel_no_more_than_the_others():
    course, scaled = followed_in_blur(known_px=5, missed_px=5)
    assert np.median(course.widths_px) > 6.5
    assert np.median(scaled.widths_px) == pytest.approx(5, abs=0.5)


def test_the_paleness_of_a_thin_vessel_takes_back_a_third_of_what_blur_adds():
    course, scaled = followed_in_blur(known_px=10, missed_px=4)
    blurred_px, left_px = (np.median(each.widths_px) - 4 for each in (course, scaled))
    assert 0 < left_px < 2 / 3 * blurred_px


def test_an_added_vessel_crosses_the_other_kind_and_widens_none_of_its_own():
    there = (line(250, 250 + 300j), 10, BLUE), (line(20 + 150j, 120 + 150j), 5, RED)
    labels = read_labels(draw((300, 500), *there))
    course = Course(xy(np.linspace(20 + 150j, 480 + 150j, 400)), np.full(400, 9.0), depth=0.2)
    after = add_vessel(labels, course, ARTERY)
    assert np.array_equal(after[:, 30:110], labels[:, 30:110])
    assert (after[:, 400] == ARTERY).sum() == 9
    assert after[150, 250] == CROSSING
    assert np.array_equal(after & VEIN, labels & VEIN)


@pytest.mark.parametrize(
    ("clicks", "words"),
    [
        ([(50, 260), (400, 270)], "no vessel"),
        ([(50, 150), (51, 150)], "too close"),
        ([(50, 150), (50, 150)], "too close"),
        ([(50, 150), (600, 150)], "outside"),
    ],
)
def test_clicks_that_make_no_vessel_are_refused(clicks, words):
    with pytest.raises(UsageError, match=words):
        follow_vessel(
            photographed((line(10j, 500 + 10j), 8, RED)), NONE, np.array(clicks, float), FIELD_PX
        )
