"""What users do with diagrams: distances, masks and plots."""

import cv2
import numpy as np
import pytest
from matplotlib.figure import Figure

from venule.errors import UsageError
from venule.quality import (
    Diagram,
    bar_masks,
    bottleneck_distance,
    descriptors,
    diagram,
    gray_field,
    plots,
    wasserstein_distance,
)

NONE = np.zeros((0, 2), int)
EMPTY = Diagram(NONE, NONE)
SMALL = Diagram(np.array([[0, 40], [10, 14]]), np.array([[5, 25]]))


def test_distances_of_known_diagrams():
    other = Diagram(np.array([[3, 40]]), NONE)
    assert bottleneck_distance(SMALL, other) == (3, 10)
    assert wasserstein_distance(SMALL, other) == pytest.approx((3 + 2, 10), rel=0.01)
    assert wasserstein_distance(SMALL, other, 2) == pytest.approx((13**0.5, 10), rel=0.01)
    assert bottleneck_distance(EMPTY, EMPTY) == wasserstein_distance(SMALL, SMALL) == (0, 0)
    with pytest.raises(UsageError, match="order"):
        wasserstein_distance(SMALL, other, 0.5)


def test_the_descriptors_are_distances_to_the_empty_diagram(retina_rgb):
    gray = gray_field(retina_rgb)
    values, found = descriptors(gray), diagram(gray)
    for name, distances in {
        "bottleneck": bottleneck_distance(found, EMPTY),
        "wasserstein1": wasserstein_distance(found, EMPTY),
        "wasserstein2": wasserstein_distance(found, EMPTY, 2),
    }.items():
        assert distances == pytest.approx((values[f"h0_{name}"], values[f"h1_{name}"]), rel=0.01)


def test_the_bottleneck_distance_is_at_most_the_largest_change_of_a_pixel(retina_path):
    gray = gray_field(retina_path, 64)
    noisy = cv2.add(gray, np.random.default_rng(0).integers(0, 4, gray.shape, np.uint8))
    assert 0 < max(bottleneck_distance(diagram(gray), diagram(noisy))) <= 3


def test_masks_pick_out_a_drawn_field_disc_and_macula():
    y, x = np.indices((80, 100))  # the field runs off the top and the bottom
    field = np.hypot(x - 50, y - 40) < 46
    disc, macula, speck = (np.hypot(x - at, y - 40) < r for at, r in ((78, 7), (45, 6), (20, 3)))
    gray = (100 * field + 120 * disc - 40 * macula - 15 * speck).astype(np.uint8)
    for found, drawn in zip(bar_masks(gray), (field, disc, macula), strict=True):
        assert (found ^ drawn).sum() < 0.1 * drawn.sum()  # the median rounds the macula off


def test_masks_of_a_black_image_are_empty():
    assert not np.any(bar_masks(np.zeros((5, 5), np.uint8)))


def test_plots_show_the_diagrams_own_numbers():
    axes = Figure().subplots(4)
    assert plots.plot_diagram(SMALL, axes[0]).lines[1].get_xydata().tolist() == SMALL.h0.tolist()
    (bar,) = plots.plot_barcode(SMALL, axes[1], longest=1).collections[0].get_segments()
    assert bar[:, 0].tolist() == [0, 40]
    assert plots.plot_betti_curves(SMALL, axes[2]).lines[0].get_ydata()[8:16:2].tolist() == [
        1,
        2,
        2,
        1,
    ]
    peaks = [line.get_ydata().max() for line in plots.plot_landscapes(SMALL, axes[3]).lines]
    assert peaks == [20, 2, 10, 0]


@pytest.mark.parametrize("name", ["diagram", "barcode", "betti_curves", "landscapes"])
def test_an_empty_diagram_can_be_plotted(name):
    figure = Figure()
    assert getattr(plots, f"plot_{name}")(EMPTY, figure.subplots()).get_legend()
    figure.draw_without_rendering()
