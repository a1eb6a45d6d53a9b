"""Random patches, and random changes of the kind that other cameras bring."""

import cv2
import numpy as np

from venule.geometry import resize

LESION_COLOURS = np.array([(-0.7, -2, -1), (1.5, 3, 2)], np.float32)  # in local contrast


def random_view(
    rng: np.random.Generator, centre: np.ndarray, side_px: int, zoom: float, turn_deg: float = 180
) -> np.ndarray:
    """A 2 x 3 map from an image to a patch around `centre`: turned, sheared, perhaps mirrored."""
    angle = np.radians(rng.uniform(-turn_deg, turn_deg))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom * (np.eye(2) + rng.uniform(-0.08, 0.08, (2, 2))) @ turn * (rng.choice((-1, 1)), 1)
    return np.column_stack([linear, (side_px - 1) / 2 - linear @ centre])


def warp(image: np.ndarray, view: np.ndarray, side_px: int, *, smooth: bool = False) -> np.ndarray:
    """Cubic unless `smooth`, since linear interpolation fades the thinnest vessels."""
    flags = cv2.INTER_LINEAR if smooth else cv2.INTER_CUBIC
    return cv2.warpAffine(image, view, (side_px, side_px), flags=flags)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, ...], grain_px: float, channels: int = 1
) -> np.ndarray:
    """Noise of about unit spread that changes over `grain_px`, as (rows, columns, channels)."""
    rows, columns = shape[:2]
    knots = (round(rows / grain_px) + 1, round(columns / grain_px) + 1, channels)
    noise = rng.standard_normal(knots, np.float32)
    return cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC).reshape(
        rows, columns, -1
    )


def retaken(rng: np.random.Generator, photo: np.ndarray) -> np.ndarray:
    """The same 8-bit RGB photograph, exposed and compressed anew, sometimes at a smaller size."""
    gain = np.full(3, rng.uniform(0.5, 1.15))
    if rng.random() < 0.2:  # red saturates
        gain[0] = rng.uniform(0.9, 1.3) * 255 / (np.percentile(photo[::8, ::8, 0], 65) + 1)
    exposed = cv2.transform(photo, np.diag(gain))
    if min(photo.shape[:2]) > 900 and rng.random() < 0.4:
        zoom = rng.uniform(0.5, 0.9)
        exposed = cv2.resize(exposed, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 92)))
    saved = cv2.imencode(".jpg", cv2.cvtColor(exposed, cv2.COLOR_RGB2BGR), quality)[1]
    decoded = cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB)
    assert decoded is not None
    return resize(decoded, photo.shape[:2])


def as_other_camera(rng: np.random.Generator, contrast: np.ndarray) -> np.ndarray:
    """Change the colour response, focus, haze and noise of a local-contrast image."""
    mixing = np.diag(np.exp(rng.normal(0, (0.25, 0.1, 0.35)))) + rng.normal(0, 0.05, (3, 3))
    for channel, chance in ((0, 0.06), (2, 0.1)):  # red saturates; blue is often all but black
        if rng.random() < chance:
            mixing[channel] *= rng.uniform(0, 0.3)
    changed = cv2.transform(contrast, mixing * log_uniform(rng, 0.75, 1.33))
    if rng.random() < 0.4:
        blurred = cv2.GaussianBlur(changed, (0, 0), rng.uniform(0.5, 1.5))
        sharpen = rng.random() < 0.3
        changed = cv2.addWeighted(changed, 1.6, blurred, -0.6, 0) if sharpen else blurred
    if rng.random() < 0.5:
        changed *= np.exp(0.25 * smooth_noise(rng, changed.shape, 128))
    if rng.random() < 0.3:
        noise = smooth_noise(rng, changed.shape, rng.uniform(1.3, 3), channels=3)
        changed += noise * np.float32(rng.uniform(0.02, 0.2)) * (contrast != 0)
    return changed


def as_other_eye(rng: np.random.Generator, contrast: np.ndarray) -> np.ndarray:
    """Add what labelled eyes seldom show: a glowing rim, a cataract's haze, blood and exudates."""
    lit, shape = contrast != 0, contrast.shape
    if rng.random() < 0.2 and not lit.all():
        outside = np.float32(1) - lit[..., 1]
        glow = cv2.blur(outside, (2 * int(rng.integers(3, 20)) + 1,) * 2)[..., None]
        contrast = contrast + glow * np.float32(rng.uniform(-3, 6))
    if rng.random() < 0.15:
        mottle = smooth_noise(rng, shape, rng.uniform(16, 64)) * np.float32(rng.uniform(0.1, 0.4))
        contrast = contrast * np.float32(rng.uniform(0.45, 0.8)) + mottle
    for colour in LESION_COLOURS:
        if rng.random() < 0.08:
            grain = smooth_noise(rng, shape, log_uniform(rng, 5, 24))
            spots = 2 * (grain + 0.7 * smooth_noise(rng, shape, 96) - rng.uniform(1.8, 2.6))
            contrast = contrast + spots.clip(0, 1) * np.float32(rng.uniform(0.5, 1.5)) * colour
    return contrast * lit
