"""Centrelines, thinning and smoothing, and the trees that users get."""

import json

import cv2
import numpy as np
import pytest

from venule import measure
from venule.labels import COLOURS
from venule.tracing.centrelines import smoothed
from venule.tracing.phantoms import (
    RED,
    alone,
    arc,
    draw,
    fork,
    line,
    sine,
    star,
)
from venule.tracing.skeleton import thin

DISC = (60, 100, 60)
VESSEL = (line(60 + 100j, 560 + 160j), 8, RED)


def test_centrelines_are_ordered_and_sub_pixel():
    (segment,) = measure(draw((200, 600), VESSEL), DISC).trees.artery.segments
    x, y = segment.xy.T
    assert (np.diff(x) > 0).all()
    assert abs(y - 100 - 0.12 * (x - 60))[segment.clear].max() < 0.25
    assert segment.widths_px.mean() == pytest.approx(8, rel=0.01)


def test_loops_are_counted():
    ring = arc(50, 360) + 300 + 20j
    assert measure(draw((200, 600), (ring, 6, RED)), DISC)["artery_loops"] == 1
    found = measure(draw((300, 600), VESSEL, (ring + 70j, 6, RED)), DISC)
    assert found["artery_components"] == 1
    assert found["artery_loops"] >= 1


def test_json_holds_the_graph():
    found = measure(*fork(30, 30))
    tree = json.loads(json.dumps(found.trees.to_json()))["artery"]
    assert [segment["parent"] for segment in tree["segments"]] == [None, 0, 0]
    assert tree["bifurcations"][0]["angle_deg"] == found["artery_branching_angle_deg"]
    assert json.loads(json.dumps(found.drawing()))["bifurcations"][0]["kind"] == "artery"


def test_thinning_keeps_the_topology_of_random_masks():
    rng = np.random.default_rng(0)
    for _ in range(20):
        mask = np.pad(cv2.blur(rng.random((60, 60)), (5, 5)) > 0.5, 1).astype(np.uint8)
        pixels = thin(mask).pixels
        skeleton = np.zeros_like(mask)
        skeleton[pixels.imag.astype(int), pixels.real.astype(int)] = 1
        assert (skeleton <= mask).all()
        assert cv2.connectedComponents(skeleton)[0] == cv2.connectedComponents(mask)[0]
        holes = (cv2.connectedComponents(1 - each, connectivity=4)[0] for each in (skeleton, mask))
        assert len(set(holes)) == 1


def test_smoothing_keeps_parabolas_and_keeps_lines_apart():
    t = np.arange(30.0)
    lines = [t + 0.1j * t**2, 500 - 2j * t[:7]]
    for before, after in zip(lines, smoothed(lines, 4), strict=True):
        assert after == pytest.approx(before, abs=1e-5)


def test_noise_gives_finite_values_or_reasons():
    rng = np.random.default_rng(1)
    for blur in (1, 1, 2, 3, 3, 5, 5, 9, 9, 15):
        noise = cv2.blur(rng.normal(size=(*rng.integers(20, 140, 2), 3)), (blur, blur))
        rgb = COLOURS[(noise > rng.uniform(1, 1.5) * noise.std()) @ [1, 2, 4] % 5]
        disc = (*rng.uniform(-10, 100, 2), rng.uniform(5, 40))
        found = measure(rgb, disc, field=(50, 50, 70), fovea=(150, 60), um_per_px=40)
        for name, value in found.items():
            assert name in found.reasons if value is None else np.isfinite(value)


@pytest.mark.parametrize("shape", [star([7] * 6, [9] * 6, 5), alone(sine(400, 160, 25), 20)])
def test_doubling_the_image_doubles_lengths_and_keeps_the_rest(shape):
    rgb, (x, y, radius) = shape
    small = measure(rgb, (x, y, radius))
    large = measure(rgb.repeat(2, 0).repeat(2, 1), (2 * x + 0.5, 2 * y + 0.5, 2 * radius))
    for name in (
        "artery_calibre_px",
        "crae_px",
        "crae_dd",
        "artery_tortuosity",
        "fractal_dimension",
    ):
        if small[name]:
            assert large[name] == pytest.approx(small[name] * (1 + name.endswith("_px")), rel=0.01)
