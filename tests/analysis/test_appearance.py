import cv2
import numpy as np
import pytest

from venule.anatomy.appearance import describe_appearance
from venule.field import crop_to_field


@pytest.fixture(scope="module")
def looks(eye):
    def of(rgb):
        retina = crop_to_field(rgb.round().clip(0, 255).astype(np.uint8), eye.field_of_view)
        return describe_appearance(retina, eye.vessels, eye.landmarks.disc)

    return of


def test_blur_lowers_sharpness_and_noise_does_not_raise_it(looks, retina_rgb):
    sharp, soft, softer = (cv2.GaussianBlur(retina_rgb, (0, 0), s) for s in (0.1, 2, 4))
    assert looks(sharp).sharpness > 1.1 * looks(soft).sharpness > 1.3 * looks(softer).sharpness
    noisy = looks(soft + np.random.default_rng(0).normal(0, 12, soft.shape))
    assert noisy.sharpness == pytest.approx(looks(soft).sharpness, rel=0.03)
    assert noisy.clarity < looks(soft).clarity


def test_a_veil_halves_contrast_and_dimming_halves_illumination(looks, retina_rgb):
    clean, dim = looks(retina_rgb), looks(retina_rgb / 2)
    veiled = looks(retina_rgb / 2 + cv2.blur(retina_rgb, (151, 151)) / 2)
    assert veiled.contrast == pytest.approx(clean.contrast / 2, rel=0.15)
    assert veiled.sharpness == pytest.approx(clean.sharpness, rel=0.05)
    assert dim.illumination == pytest.approx(clean.illumination / 2, rel=0.02)
    assert dim.contrast == pytest.approx(clean.contrast, rel=0.07)
    assert dim.pigmentation == pytest.approx(clean.pigmentation, rel=0.02)


@pytest.mark.parametrize("level", [3, 250])
def test_shadow_and_glare_are_found_but_not_the_disc_or_the_macula(looks, retina_rgb, level):
    assert not looks(retina_rgb).obscured.any()
    spoilt = retina_rgb.copy()
    spoilt[1000:] = level
    assert list(looks(spoilt).hides(700 + 1j * np.array([900, 1020, 1390]))) == [0, 1, 1]
