import cv2
import numpy as np
import pytest

import venule
from venule.biomarkers.focus import BLURRED, edge_spread
from venule.biomarkers.trunks import Trunk
from venule.field import Field, crop_to_field
from venule.geometry import Circle


@pytest.mark.parametrize("sigma_px", [2, 3])
def test_the_spread_of_a_gaussian_edge_is_known_also_in_noise(sigma_px):
    sharp = np.full((400, 400, 3), 160, np.float32)
    sharp[190:210] = 60
    noise = np.random.default_rng(0).normal(0, 4, sharp.shape)
    photo = (cv2.GaussianBlur(sharp, (0, 0), sigma_px) + noise).astype(np.uint8)
    retina = crop_to_field(photo, Field(Circle(199.5, 199.5, 200), (0, 0, 399, 399)))
    trunk = Trunk("vein", np.linspace(100, 300, 80) + 199.5j, 20)
    expected_px = sigma_px * np.sqrt(2 * np.pi)
    assert 100 * edge_spread(retina, [trunk], 100) == pytest.approx(expected_px, rel=0.1)


def test_a_photograph_that_is_too_soft_gets_no_measures(retina_rgb):
    assert venule.analyze(retina_rgb).measurements["avr"]
    eye = venule.analyze(cv2.GaussianBlur(retina_rgb, (0, 0), 6))
    assert eye.status == "rejected"
    assert BLURRED.text in eye.reason
    for found in (
        eye.measurements,
        venule.with_corrections(eye, venule.Corrections(eye.labels)).measurements,
    ):
        assert set(found.values()) == {None}
        assert set(found.blanks.values()) == {BLURRED}
