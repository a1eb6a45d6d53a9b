"""The bundled gate on the example photograph, changed and spoilt in known ways."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from matplotlib import cbook

from venule.errors import PhotographError, UsageError
from venule.field import crop_to_field
from venule.geometry import resize
from venule.io.images import read_rgb
from venule.models import load_model
from venule.quality import assess

SIDE_PX = 400
X, Y = np.meshgrid(*[np.linspace(-1, 1, SIDE_PX)] * 2)
RADIUS = np.hypot(X, Y)


@pytest.fixture(scope="module")
def eye(retina_rgb):
    return resize(retina_rgb, (SIDE_PX, SIDE_PX))


def graded(rgb, model=None, threshold=None):
    return assess(crop_to_field(rgb), load_model("quality", model), threshold)


def blurred(rgb, sigma_px):
    return cv2.GaussianBlur(rgb, (0, 0), sigma_px)


def lit(rgb, gain=1, light=0):
    return cv2.convertScaleAbs(rgb * np.atleast_3d(gain) + np.atleast_3d(light))


@pytest.mark.parametrize("model", [None, "paper"])
def test_a_good_photograph_is_kept(eye, model):
    quality = graded(eye, model)
    assert (quality.grade, quality.reason) == ("good", "")
    assert 0.9 < quality.score < 1
    assert len(quality.diagram.h0) > 20


def test_the_threshold_moves_the_grade_but_not_the_score(eye):
    strict, lenient = graded(eye, threshold=1), graded(blurred(eye, 8), threshold=0)
    assert (strict.grade, strict.score) == ("reject", graded(eye).score)
    assert (lenient.grade, lenient.reason) == ("usable", "")
    with pytest.raises(UsageError, match="from 0 to 1"):
        graded(eye, threshold=50)


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        ("dark", lambda rgb: lit(rgb, 0.08)),
        ("blurred", lambda rgb: blurred(rgb, 7)),
        ("glare", lambda rgb: lit(rgb, light=260 * np.exp(-3 * RADIUS**2) * (RADIUS < 0.98))),
        ("uneven light", lambda rgb: lit(rgb, (0.45 + 0.7 * X).clip(0.08, 1))),
        ("cut off", lambda rgb: rgb[: SIDE_PX // 2]),
    ],
)
def test_a_rejection_names_its_fault_first(eye, fault, spoil):
    quality = graded(spoil(eye))
    assert quality.grade == "reject"
    assert fault in quality.faults
    assert quality.reason == ", ".join(sorted(quality.faults))


def test_a_shadow_that_spares_the_disc_and_the_macula_leaves_it_usable(eye):
    assert graded(lit(eye, (0.45 - 0.7 * X).clip(0.08, 1))).grade == "usable"


def test_the_score_falls_as_blur_or_darkness_grows(eye):
    for series in (
        [blurred(eye, sigma_px) for sigma_px in (0.3, 2, 3, 5, 8)],
        [lit(eye, gain) for gain in (1, 0.5, 0.25, 0.12, 0.05)],
    ):
        scores = [graded(rgb).score for rgb in series]
        assert scores == sorted(scores, reverse=True)
        assert scores[-1] < 0.05


@pytest.mark.parametrize(
    "change",
    [
        lambda rgb: resize(rgb, (160, 160)),
        lambda rgb: resize(rgb, (900, 900)),
        lambda rgb: np.pad(rgb, ((30, 80), (100, 20), (0, 0))),
        lambda rgb: rgb[:, ::-1],
        lambda rgb: rgb[::-1],
    ],
)
def test_size_padding_and_mirroring_leave_the_score_alone(eye, change):
    dim = lit(eye, 0.5)  # off the ceiling, where any change would pass
    assert graded(change(dim)).score == pytest.approx(graded(dim).score, abs=0.05)


def screenshot():
    rgb = np.full((300, 400, 3), 240, np.uint8)
    rgb[:40], rgb[60:280, 10:390] = (30, 90, 200), (250, 200, 150)
    for row in range(80, 300, 30):
        cv2.putText(rgb, "Results of the second visit", (15, row), 0, 0.7, (20, 20, 20))
    return rgb


OTHERS = {
    "face": lambda: read_rgb(Path(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8),
    "screenshot": screenshot,
    "flat disc": lambda: np.uint8((200, 90, 40)) * (RADIUS < 0.9)[..., None],
}


@pytest.mark.parametrize("model", [None, "paper"])
@pytest.mark.parametrize("name", OTHERS)
def test_what_is_no_fundus_photograph_fails(name, model):
    with pytest.raises(PhotographError, match="not a colour fundus photograph") as raised:
        graded(OTHERS[name](), model)
    assert raised.value.code != "unreadable"


def test_a_grey_field_fails_though_its_caption_is_coloured(eye):
    rgb = np.pad(eye[..., [1, 1, 1]], ((60, 0), (0, 0), (0, 0)))
    cv2.putText(rgb, "Red-free", (10, 35), 0, 1, (255, 255, 0), 2)
    with pytest.raises(PhotographError, match="greyscale"):
        graded(rgb)
