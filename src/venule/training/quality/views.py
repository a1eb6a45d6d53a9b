"""Training views for the gate: the same eye through other cameras, and spoilt in known ways.

Every range that is drawn from here was set by eye, against real photographs with that fault.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from venule.field import Retina
from venule.geometry import resize
from venule.quality.view import SIDE_PX, View
from venule.training.augment import log_uniform, random_view, smooth_noise

STORED_SIDE_PX = 288  # enough to zoom in 2.2 times, as a narrow field does
X, Y = np.meshgrid(*[np.linspace(-1, 1, SIDE_PX, dtype=np.float32)] * 2)
RADIUS = np.hypot(X, Y)
CENTRED_DISC, SHADED_SHARE = 0.25, 0.4  # in field radii; and how many such views get a shadow
# In a view that is turned towards the disc, a narrow pupil often leaves a dark patch on the macula.
OFF_CENTRE_DISC = 0.35  # in field radii: a macula-centred view has its disc further out
PATCH_SHARE, PATCH_DISTANCES, PATCH_RADII, PATCH_DEPTHS = (
    0.6,
    (0.45, 0.85),
    (0.25, 0.45),
    (0.8, 2.6),
)


@dataclass(frozen=True)
class Shot:
    """A field at the gate's size, in float32 levels, before noise and rounding."""

    rgb: np.ndarray
    inside: np.ndarray
    shaded: bool = False  # usable at best

    def view(self) -> View:
        return View.masked(self.rgb.clip(0, 255).round().astype(np.uint8), self.inside)


@dataclass(frozen=True)
class Source:
    rgb: np.ndarray
    inside: np.ndarray
    disc: np.ndarray  # the brightest spot, in radii from the centre

    @classmethod
    def of(cls, retina: Retina) -> Source:
        small = retina.resized(min(retina.frame.side_px, STORED_SIDE_PX))
        green = View.of(retina).rgb[..., 1].astype(np.float32)
        spot = cv2.GaussianBlur(green, (0, 0), 3) - cv2.GaussianBlur(green, (0, 0), 10)
        peak = (spot * (RADIUS < 0.8)).argmax()
        return cls(small.rgb, small.inside.view(np.uint8), np.array([X.flat[peak], Y.flat[peak]]))


def framed(rng: np.random.Generator, source: Source, may_narrow: bool) -> Shot:
    """Turned and mirrored, cut as sensors cut, and at times a narrow field towards the disc."""
    side_px, narrow = len(source.rgb), may_narrow and len(source.rgb) == STORED_SIDE_PX
    rgb, inside, disc = source.rgb, source.inside, source.disc
    zoom, centre = rng.uniform(1, 1.05), rng.normal(0, 0.02, 2)
    if narrow and rng.random() < 0.2:
        zoom, centre = rng.uniform(1.1, 2.2), disc
    elif may_narrow and side_px > 1.2 * SIDE_PX and rng.random() < (0.25 if narrow else 0.1):
        zoom = rng.uniform(1.2, min(side_px / SIDE_PX, 1.8))
        rgb, inside = (_disc_centred(each, disc) for each in (rgb, inside))
        disc = np.zeros(2)
    centre = centre * min(1, (1 - 1 / zoom) / (np.hypot(*centre) + 1e-6))
    out_px = round(side_px / zoom)
    turn_deg = 180 if rng.random() < 0.05 else 8
    view = random_view(rng, (centre + 1) * (side_px - 1) / 2, out_px, 1, turn_deg)
    flags = cv2.INTER_LINEAR if out_px > 1.5 * SIDE_PX else cv2.INTER_CUBIC
    rgb = resize(cv2.warpAffine(rgb, view, (out_px, out_px), flags=flags), X.shape)
    inside = resize(cv2.warpAffine(inside * 255, view, (out_px, out_px)), X.shape) > 127
    light = np.ones_like(X)
    if zoom > 1.1:  # around a centred disc, the light usually falls off
        light = np.exp(-rng.uniform(0, 0.9) * RADIUS**1.5 + rng.normal(0, 0.2) * X)
    disc_offset = zoom * np.hypot(*(disc - centre))
    shaded = bool(may_narrow and disc_offset < CENTRED_DISC and rng.random() < SHADED_SHARE)
    if shaded:
        # The iris shades one side, which around a centred disc spares the zones.
        beyond = _across(rng) - rng.uniform(0.3, 0.7)
        light = light * np.exp(-rng.uniform(0.5, 2) / (1 + np.exp(-rng.uniform(5, 10) * beyond)))
    elif may_narrow and disc_offset < OFF_CENTRE_DISC and rng.random() < PATCH_SHARE:
        light, shaded = light * _dark_patch(rng), True
    shot = Shot(rgb * light[..., None], inside & random_outline(rng), shaded)
    return Shot(shot.rgb[::-1], shot.inside[::-1], shaded) if rng.random() < 0.5 else shot


def _dark_patch(rng: np.random.Generator) -> np.ndarray:
    x = rng.choice((-1, 1)) * rng.uniform(*PATCH_DISTANCES)
    radii = np.hypot(X - x, Y) / rng.uniform(*PATCH_RADII)
    return np.exp(-rng.uniform(*PATCH_DEPTHS) * np.exp(-(radii**3)))


def _disc_centred(image: np.ndarray, disc: np.ndarray) -> np.ndarray:
    """Centre the disc. The nasal retina, which is out of view, is the temporal one mirrored."""
    half = (len(image) - 1) / 2
    x, y = np.meshgrid(*[np.linspace(-1, 1, len(image), dtype=np.float32)] * 2)
    if abs(disc[0]) > 0.3:
        x = np.where(x * disc[0] > 0, -0.8 * x, x)
    maps = ((x + disc[0] + 1) * half, (y + disc[1] + 1) * half)
    return cv2.remap(image, np.dstack(maps).astype(np.float32), None, cv2.INTER_CUBIC)


def random_outline(rng: np.random.Generator, borderless: float = 0.06) -> np.ndarray:
    """A full circle, one with its top and bottom cut, or a crop with little or no border."""
    if rng.random() < borderless:
        corner, reach = rng.uniform(0.55, 0.8), max(rng.uniform(0.85, 1.15), 1)
        return (RADIUS <= 1) & (abs(X) < reach * np.cos(corner)) & (abs(Y) < reach * np.sin(corner))
    return (RADIUS <= 1) & (abs(Y) < (rng.uniform(0.68, 1) if rng.random() < 0.2 else 2))


def recoloured(rng: np.random.Generator, shot: Shot) -> Shot:
    """Another camera's white balance, exposure and tone curve."""
    if rng.random() < 0.35:  # colour is evidence too, as of haze
        return shot
    gains = np.exp(rng.normal(0, (0.1, 0.07, 0.2))) * log_uniform(rng, 0.7, 1.25)
    if rng.random() < 0.15:  # many cameras give a saturated red and next to no blue
        gains *= (rng.uniform(1, 1.6), rng.uniform(0.7, 1), rng.uniform(0.05, 0.7))
    level = np.mean(cv2.mean(shot.rgb, shot.inside.astype(np.uint8))[:3]) + 1
    toned = cv2.pow(shot.rgb / np.float32(level), log_uniform(rng, 0.85, 1.2))
    return replace(shot, rgb=cv2.transform(toned, np.diag(level * gains)).clip(0, 255))


def resampled(rng: np.random.Generator, shot: Shot) -> Shot:
    """As another size, sensor or compression would leave it."""
    blurred = cv2.GaussianBlur(shot.rgb, (3, 3), 0)
    sharpening = rng.uniform(-0.25, 0.45)
    rgb = cv2.addWeighted(shot.rgb, 1 + sharpening, blurred, -sharpening, 0)
    if rng.random() < 0.2:
        rgb = rgb + rng.uniform(0.2, 1.2) * rng.standard_normal(rgb.shape, np.float32)
    if rng.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(85, 100))]
        _, encoded = cv2.imencode(".jpg", cv2.convertScaleAbs(rgb.clip(0)[..., ::-1]), quality)
        rgb = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.float32)
    return replace(shot, rgb=rgb)


def moved(rng: np.random.Generator, shot: Shot) -> Shot:
    """Changed in ways that must leave the score alone: mirrored, shifted, red, less border."""
    if rng.random() < 0.35:
        shot = replace(shot, rgb=cv2.transform(shot.rgb, np.diag([rng.uniform(1.1, 1.8), 1, 1])))
    elif rng.random() < 0.2:
        shot = replace(shot, inside=shot.inside & random_outline(rng, borderless=1))
    axes = tuple(np.flatnonzero(rng.random(2) < 0.5).tolist())
    shift = rng.integers(-1, 2, 2).tolist()
    rgb, inside = (np.roll(np.flip(a, axes), shift, (0, 1)) for a in (shot.rgb, shot.inside))
    return Shot(rgb, inside)


# Each fault takes a severity: 0 is none, and from 1 on no photograph is gradable.


def _blurred(rng: np.random.Generator, shot: Shot, severity: float) -> Shot:
    sigmas = 1.1 * severity**1.3 * np.exp(rng.normal(0, 0.12, 2)) + 0.2
    weight = cv2.merge([shot.inside.astype(np.float32)] * 3)
    total, share = (
        cv2.GaussianBlur(each, (0, 0), sigmaX=sigmas[0], sigmaY=sigmas[1])
        for each in (shot.rgb * weight, weight)
    )
    # Defocus leaves the field's edge sharp; blurring a finished picture does not.
    return replace(shot, rgb=total / (share + 1e-6) if rng.random() < 0.5 else total)


def _dark(rng: np.random.Generator, shot: Shot, severity: float) -> Shot:
    level = np.mean(cv2.mean(shot.rgb, shot.inside.astype(np.uint8))[:3])
    return replace(shot, rgb=shot.rgb * np.float32(min(20 / (level + 1), 0.5) ** severity))


def _glare(rng: np.random.Generator, shot: Shot, severity: float) -> Shot:
    spot = np.hypot(X - rng.normal(0, 0.35), Y - rng.normal(0, 0.35))
    if rng.random() < 0.25:  # overexposed throughout
        level = np.mean(cv2.mean(shot.rgb, shot.inside.astype(np.uint8))[1])
        return replace(shot, rgb=shot.rgb * np.float32(max(380 / (level + 10), 2) ** severity))
    veil = (1.3 * severity * np.exp(-((spot / rng.uniform(0.45, 0.9)) ** 2))).clip(0, 1)[..., None]
    white = rng.uniform(215, 255, 3).astype(np.float32)
    return replace(shot, rgb=shot.rgb + (white - shot.rgb) * veil.astype(np.float32))


def _uneven(rng: np.random.Generator, shot: Shot, severity: float) -> Shot:
    shade = 1 / (1 + np.exp(-rng.uniform(2.5, 7) * (_across(rng) + rng.uniform(-0.25, 0.2))))
    shade *= np.exp(0.15 * smooth_noise(rng, X.shape, 64)[..., 0])
    return replace(
        shot, rgb=shot.rgb * np.exp(-2.5 * severity * shade, dtype=np.float32)[..., None]
    )


def _cut_off(rng: np.random.Generator, shot: Shot, severity: float) -> Shot:
    kept = _across(rng) < 1 - 0.9 * severity**0.5
    # The field's box follows a cut along the picture's edge, but not a slanting one.
    return Shot(shot.rgb * kept[..., None], shot.inside & (kept | (rng.random() < 0.5)))


def _across(rng: np.random.Generator) -> np.ndarray:
    angle = rng.integers(4) * np.pi / 2 if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    return np.cos(angle) * X + np.sin(angle) * Y


Fault = Callable[[np.random.Generator, Shot, float], Shot]
FAULTS: tuple[Fault, ...] = (*[_blurred] * 3, *[_dark, _uneven] * 2, _glare, _cut_off)
