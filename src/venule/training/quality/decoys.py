"""Drawn and borrowed pictures that are no colour fundus photograph, for the gate to tell apart."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from venule.geometry import resize
from venule.io.images import read_rgb
from venule.training.augment import log_uniform, random_view, smooth_noise
from venule.training.quality.views import Shot, X, Y, random_outline

CANVAS_PX = 256
# Sample pictures that come with scikit-image.
SCENES = (
    *("astronaut.png", "chelsea.png", "coffee.png", "color.png", "hubble_deep_field.jpg"),
    *("ihc.png", "motorcycle_left.png", "rocket.jpg", "brick.png", "camera.png", "cell.png"),
    *("coins.png", "grass.png", "gravel.png", "text.png", "phantom.png"),
)


def decoy(rng: np.random.Generator, fundus: Shot) -> Shot:
    """One decoy. Some are made from `fundus`, as masks and angiograms resemble one."""
    if rng.random() < 0.2:
        return Shot(_from_fundus(rng, fundus.rgb).astype(np.float32), fundus.inside)
    draw = (_scene, _scene, _scene, _outer_eye, _outer_eye, _screenshot, _pattern)[rng.integers(7)]
    rgb = resize(draw(rng).astype(np.float32), X.shape).clip(0, 255)
    if rng.random() < 0.25:  # a fundus's colours alone must not be enough
        rgb *= np.array([1, rng.uniform(0.4, 0.9), rng.uniform(0.1, 0.7)], np.float32)
    return Shot(rgb * np.float32(rng.uniform(0.6, 1.1)), random_outline(rng, borderless=0.55))


@cache
def _read_scene(name: str) -> np.ndarray:
    return read_rgb(Path(str(files("skimage") / "data" / name)))


def _scene(rng: np.random.Generator) -> np.ndarray:
    rgb = _read_scene(SCENES[rng.integers(8 if rng.random() < 0.6 else len(SCENES))])
    centre = rng.uniform(0.25, 0.75, 2) * rgb.shape[1::-1]
    view = random_view(rng, centre, CANVAS_PX, log_uniform(rng, 0.6, 2.5))
    patch = cv2.warpAffine(rgb, view, (CANVAS_PX,) * 2, borderMode=cv2.BORDER_REFLECT)
    return patch[..., rng.permutation(3)] if rng.random() < 0.2 else patch


def _outer_eye(rng: np.random.Generator) -> np.ndarray:
    """Skin, lids, lashes, a white, an iris and a pupil."""
    centre, size = rng.normal(0, 0.15, 2), log_uniform(rng, 0.4, 1.5)
    x, y = (X - centre[0]) / size, (Y - centre[1]) / size
    opening = rng.uniform(0.35, 0.7)
    skin = rng.uniform(110, 250) * np.array([1, 0.78, 0.66]) * np.exp(rng.normal(0, 0.06, 3))
    from_lid = abs(y) - opening * (1 - x**2)
    rgb = skin * (1 - rng.uniform(0.1, 0.6) * np.exp(-5 * abs(from_lid)))[..., None]
    iris = np.hypot(x - rng.normal(0, 0.1), y - rng.normal(0, 0.07)) / rng.uniform(0.38, 0.6)
    colour = np.array([(110, 65, 35), (110, 135, 160), (115, 115, 75)][rng.integers(3)])
    fibres = np.exp(0.2 * smooth_noise(rng, X.shape, 3) + rng.normal(0, 0.25))
    ball = np.where(iris[..., None] < 1, colour * fibres, rng.uniform(170, 245) * np.ones(3))
    ball[iris < rng.uniform(0.25, 0.7)] = (rng.uniform(5, 40), 12, 12)
    rgb = np.where(from_lid[..., None] < 0, ball, rgb).astype(np.float32)
    for along in rng.uniform(-1, 1, rng.integers(10, 90)):
        side = 1 if rng.random() < 0.3 else -1
        root = np.array([along, side * opening * (1 - along**2)])
        tip = root + rng.uniform(0.05, 0.3) * np.array([along + rng.normal(0, 0.3), side])
        ends = ((np.array([root, tip]) * size + centre + 1) * len(X) / 2).astype(int).tolist()
        cv2.line(rgb, ends[0], ends[1], (rng.uniform(15, 90) * np.array([1, 0.8, 0.7])).tolist())
    glint = ((centre + rng.normal(0, 0.1, 2) + 1) * len(X) / 2).astype(int).tolist()
    cv2.circle(rgb, glint, int(rng.integers(1, 5)), (255, 255, 255), cv2.FILLED)
    rgb *= np.exp(0.1 * smooth_noise(rng, X.shape, 40) + 0.03 * smooth_noise(rng, X.shape, 3))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.3))


def _screenshot(rng: np.random.Generator) -> np.ndarray:
    """Panels, discs, chart lines and text."""

    def colour() -> list[float]:
        tint = rng.uniform(0, 255, 3) if rng.random() < 0.4 else rng.normal(0, 6, 3)
        return (tint + (tint.max() < 30) * rng.choice((25, 60, 215, 245))).tolist()

    def point() -> list[int]:
        return rng.integers(-20, CANVAS_PX + 20, 2).tolist()

    rgb = np.zeros((CANVAS_PX, CANVAS_PX, 3), np.uint8)
    cv2.rectangle(rgb, (0, 0), (CANVAS_PX, CANVAS_PX), colour(), cv2.FILLED)
    for _ in range(rng.integers(6)):
        cv2.rectangle(rgb, point(), point(), colour(), int(rng.choice((cv2.FILLED, 1))))
    for _ in range(rng.integers(3)):
        cv2.circle(rgb, point(), int(rng.integers(4, 120)), colour(), cv2.FILLED)
        cv2.line(rgb, point(), point(), colour(), int(rng.integers(1, 4)))
    ink, (left, top), step = colour(), point(), int(rng.integers(6, 24))
    for row in range(rng.integers(2, 20)):
        text = bytes(rng.integers(32, 123, rng.integers(5, 50)).tolist()).decode()
        cv2.putText(rgb, text, (left // 3, top // 3 + row * step), 0, step / 40, ink)
    return rgb


def _pattern(rng: np.random.Generator) -> np.ndarray:
    """Noise of any grain and strength, down to a flat colour."""
    noise = smooth_noise(rng, X.shape, log_uniform(rng, 1, 10), channels=int(rng.choice((1, 3))))
    level = rng.uniform(0, 255, 3) if rng.random() < 0.6 else log_uniform(rng, 2, 160) * np.ones(3)
    return level + noise * level.mean() * log_uniform(rng, 0.01, 0.6) * (rng.random() < 0.85)


def _from_fundus(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    """A vessel mask, or an angiogram: bright vessels, with a slight tint at most."""
    green = rgb[..., 1]
    ridges = cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8))
    ridges = (ridges / (np.percentile(ridges, 95) + 1e-3))[..., None]
    if rng.random() < 0.5:
        first, second = np.array(
            [(255, 0, 0), (0, 0, 255)] if rng.random() < 0.6 else [(255,) * 3] * 2
        )
        return (ridges - 0.3).clip(0, 1) * np.where(
            smooth_noise(rng, X.shape, 12) > 0, first, second
        )
    background = green[..., None] / (green.mean() + 1) * rng.uniform(20, 90)
    return (background + rng.uniform(50, 140) * ridges.clip(0, 1.5)) * np.exp(rng.normal(0, 0.1, 3))
