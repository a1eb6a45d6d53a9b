import cv2
import numpy as np
import pytest
from PIL import Image

from venule.errors import PhotographError
from venule.io.labels import read_labels, read_mask
from venule.labels import ARTERY, CROSSING, UNKNOWN, VEIN, colours_from_labels

STROKE = ((20, 150), (280, 190))


@pytest.fixture
def codes():
    codes = np.zeros((240, 300), np.uint8)
    for row, kind in enumerate((ARTERY, VEIN, CROSSING, UNKNOWN), 1):
        cv2.line(codes, (20, 25 * row), (280, 25 * row + 12), kind, 5)
    return cv2.line(codes, (150, 10), (140, 230), ARTERY, 3)


def painted(codes, colour, width=7):
    return cv2.line(colours_from_labels(codes), *STROKE, colour, width)


@pytest.mark.parametrize("width", [1, 7])
@pytest.mark.parametrize(
    ("kind", "colours"),
    [
        (ARTERY, [(255, 112, 66), (237, 28, 36), (136, 0, 21), (192, 0, 0), (100, 0, 0)]),
        (VEIN, [(56, 168, 255), (0, 162, 232), (63, 72, 204), (0, 0, 127), (0, 32, 96)]),
        (VEIN, [(153, 217, 234), (64, 224, 208), (0, 255, 255)]),
        (CROSSING, [(250, 235, 110), (34, 177, 76), (255, 0, 255)]),
        (UNKNOWN, [(235, 235, 235)]),
    ],
)
def test_any_plausible_paint_is_its_kind(codes, kind, colours, width):
    expected = cv2.line(codes.copy(), *STROKE, kind, width)
    for colour in colours:
        assert (read_labels(painted(codes, colour, width)) == expected).all(), colour


@pytest.mark.parametrize(
    ("name", "colour"),
    [
        ("yellow", (255, 255, 0)),
        ("orange", (255, 165, 0)),
        ("purple", (163, 73, 164)),
        ("grey", (127, 127, 127)),
    ],
)
def test_a_colour_of_no_kind_is_refused_by_name(codes, name, colour):
    with pytest.raises(PhotographError, match=name) as refusal:
        read_labels(painted(codes, colour))
    assert str(colour) in str(refusal.value)
    assert refusal.value.code == "not_labels"


@pytest.mark.parametrize("colour", [(0, 0, 255), (56, 168, 255), (0, 0, 120)])
def test_a_soft_stroke_keeps_its_width_and_kind(codes, colour):
    soft = read_labels(cv2.GaussianBlur(painted(codes, colour, 11), (0, 0), 1))
    expected = cv2.line(codes.copy(), *STROKE, VEIN, 11)
    assert (soft[140:] == VEIN).sum() == pytest.approx((expected[140:] == VEIN).sum(), rel=0.03)


def test_a_mask_saved_as_jpeg_is_read(codes, tmp_path):
    Image.fromarray(colours_from_labels(codes)).save(tmp_path / "mask.jpg", quality=90)
    assert (read_labels(tmp_path / "mask.jpg") == codes).mean() > 0.99


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_png_of_codes_is_the_array(codes, tmp_path, dtype):
    Image.fromarray(codes.astype(dtype)).save(tmp_path / "codes.png")
    assert (read_labels(tmp_path / "codes.png") == codes).all()


def test_other_codes_are_not_read_as_empty(codes):
    with pytest.raises(PhotographError, match="neither colours nor codes"):
        read_labels(codes * 2)


@pytest.mark.parametrize("light", [1, 0.4, 0.1])
def test_a_photograph_is_refused_however_dim(retina_rgb, light):
    dim = (retina_rgb[::3, ::3] * light).astype(np.uint8)
    for read in (read_labels, read_mask):
        with pytest.raises(PhotographError, match=r"photograph|more than two levels"):
            read(dim)


@pytest.mark.parametrize("colour", [(255, 255, 255), (1, 1, 1), (255, 0, 0), (0, 0, 255)])
def test_a_mask_may_have_any_one_colour(colour):
    mask = cv2.circle(np.zeros((90, 90, 3), np.uint8), (40, 50), 20, colour, cv2.FILLED)
    assert (read_mask(mask, (90, 90)) == mask.any(axis=2)).all()
    assert not read_mask(mask * 0).any()


def test_what_is_no_field_or_disc_is_refused(codes):
    disc = cv2.circle(np.zeros_like(codes), (150, 120), 40, 1, cv2.FILLED)
    with_cup = cv2.circle(disc.copy(), (150, 120), 20, 2, cv2.FILLED)
    for wrong, cause in (
        (colours_from_labels(codes), "label image"),
        (codes > 0, "label image"),
        (with_cup, "more than two levels"),
        (disc == 0, "black on white"),
        (disc[1:], "300 x 239 px; expected 300 x 240"),
    ):
        with pytest.raises(PhotographError, match=cause):
            read_mask(wrong, codes.shape)
