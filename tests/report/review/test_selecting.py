"""Selecting and relabelling, on drawn vessels."""

import numpy as np
import pytest

import venule
from venule.geometry import Point
from venule.io.labels import read_labels
from venule.labels import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN
from venule.review.selecting import relabel, select
from venule.tracing.phantoms import BLUE, RED, WHITE, draw, line, star

DISC = (60, 250, 40)
# An artery that forks at (250, 250), and whose upper branch forks again at (400, 150).
FORKED = [
    (line(60 + 250j, 250 + 250j), 11, RED),
    (line(250 + 250j, 400 + 150j), 9, RED),
    (line(250 + 250j, 500 + 400j), 8, RED),
    (line(400 + 150j, 560 + 150j), 6, RED),
    (line(400 + 150j, 480 + 30j), 6, RED),
]
PLACES = {"trunk": (180, 250), "upper": (325, 200), "lower": (375, 325), "twig": (500, 150)}


def edited(labels, click, code, scope="branches", disc=DISC):
    trees = venule.measure(labels, disc).trees
    return relabel(labels, select(labels, trees, Point(*click), 8, scope), code)


@pytest.mark.parametrize(
    ("scope", "swapped"),
    [("stretch", {"upper"}), ("branches", {"upper", "twig"}), ("whole", {*PLACES})],
)
def test_the_scope_says_how_much_is_swapped(scope, swapped):
    labels = read_labels(draw((480, 600), *FORKED))
    after = edited(labels, (329, 206), VEIN, scope)  # a click that just misses
    assert {name for name, (x, y) in PLACES.items() if after[y, x] == VEIN} == swapped
    assert np.array_equal(after > 0, labels > 0)


def test_a_dropped_branch_leaves_no_crumbs_and_its_trunk_whole():
    after = edited(read_labels(draw((480, 600), *FORKED)), PLACES["upper"], BACKGROUND)
    rest = read_labels(draw((480, 600), FORKED[0], FORKED[2]))
    assert (after[rest > 0] == ARTERY).all()
    assert not after[:235].any()


@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_a_swap_moves_no_width(degrees):
    rgb, disc = star([8, 9, 10, 7], [14, 12, 11, 13], degrees)
    labels = read_labels(rgb)
    before = venule.measure(labels, disc).trunks
    point = max(before, key=lambda trunk: trunk.width_px).points[3]
    after = venule.measure(edited(labels, (point.real, point.imag), ARTERY, disc=disc), disc).trunks
    assert [trunk.kind for trunk in after].count("artery") == 5
    widths = [sorted(trunk.width_px for trunk in trunks) for trunks in (before, after)]
    assert widths[1] == pytest.approx(widths[0], abs=0.1)


def test_a_crossing_goes_and_comes_back_with_a_swap():
    crossed = (line(250 + 20j, 330 + 460j), 9, RED), (line(60 + 280j, 550 + 130j), 11, BLUE)
    labels = read_labels(draw((480, 600), *crossed))
    swapped = edited(labels, (257, 60), VEIN)
    assert np.array_equal(swapped, (labels > 0) * VEIN)
    back = edited(swapped, (257, 60), ARTERY)
    assert (back[labels == CROSSING] == CROSSING).all()
    assert (back[labels == VEIN] & VEIN).all()
    assert (back != labels).sum() < 0.01 * labels.astype(bool).sum()
    dropped = edited(labels, (257, 60), BACKGROUND)
    assert np.array_equal(dropped, labels & VEIN)


def test_a_patch_of_the_other_kind_goes_with_its_vessel():
    labels = read_labels(draw((480, 600), FORKED[0], (line(250 + 250j, 550 + 250j), 11, RED)))
    labels[:, 300:312] *= VEIN
    assert np.array_equal(edited(labels, (200, 250), ARTERY), labels > 0)


def test_what_was_never_traced_is_one_piece():
    unknown = (line(100 + 400j, 200 + 450j), 5, WHITE), (line(100 + 50j, 200 + 20j), 5, WHITE)
    labels = read_labels(draw((480, 600), *FORKED, *unknown))
    after = edited(labels, (150, 425), VEIN)
    assert (after[400, 100], after[50, 100]) == (VEIN, UNKNOWN)
    assert np.array_equal(after == ARTERY, labels == ARTERY)


@pytest.mark.parametrize("click", [(300, 450), (-50, 10), (5000, 5000)])
def test_a_click_on_nothing_selects_nothing(click):
    labels = read_labels(draw((480, 600), *FORKED))
    assert select(labels, venule.measure(labels, DISC).trees, Point(*click), 8) is None
