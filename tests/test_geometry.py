import numpy as np
import pytest

from venule.geometry import Frame, fit_circle


def blob(shape, x, y):
    rows, columns = np.indices(shape)
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 50).astype(np.float32)


def centroid(image):
    return [(image * axis).sum() / image.sum() for axis in np.indices(image.shape)[::-1]]


@pytest.mark.parametrize("seed", range(8))
def test_images_and_points_move_together(seed):
    rng = np.random.default_rng(seed)
    frame, other = (
        Frame((120, 160), *rng.integers(-30, 20, 2), 170, int(rng.integers(70, 400))) for _ in "ab"
    )
    xy = rng.uniform(50, 80, 2)
    image = frame.image_from_photo(blob((120, 160), *xy))
    assert centroid(image) == pytest.approx(frame.points_from_photo(xy), abs=0.05)
    assert centroid(frame.image_to_photo(image)) == pytest.approx(xy, abs=0.05)
    moved = other.image_from_frame(image, frame)
    assert other.points_to_photo(centroid(moved)) == pytest.approx(xy, abs=0.08)


def test_an_arc_gives_its_circle():
    angles = np.linspace(0, 1, 20)
    arc = (3, -7) + 40 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert fit_circle(arc) == pytest.approx((3, -7, 40))


@pytest.mark.parametrize("window_px", [170, 171, 333])
def test_a_strong_shrink_shifts_nothing(window_px):
    frame = Frame((120, 160), -7, -20, window_px, 64)
    image = frame.image_from_photo(blob((120, 160), 101.3, 80.6))
    assert image.shape == (64, 64)
    assert centroid(image) == pytest.approx(frame.points_from_photo((101.3, 80.6)), abs=0.02)
