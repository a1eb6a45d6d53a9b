"""Random patches, and random changes of the kind that other cameras bring."""

import cv2
import numpy as np

SHEAR = 0.08

# How often each change is drawn, and how strong it is, in local contrast. All were set by eye.
CHANNEL_GAIN_SPREADS, CROSS_TALK, GAINS = (0.25, 0.1, 0.35), 0.05, (0.75, 1.33)
WEAK_CHANNEL_SHARES, WEAK_GAINS = {0: 0.06, 2: 0.1}, (0, 0.3)  # red saturates; blue may be black
FOCUS_SHARE, FOCUS_SIGMAS_PX, SHARPENED_SHARE, SHARPENING = 0.25, (0.5, 1.5), 0.3, 0.6
UNEVEN_SHARE, UNEVEN_SPREAD, UNEVEN_GRAIN_PX = 0.5, 0.25, 128
NOISE_SHARE, NOISE_GRAINS_PX, NOISE_SPREADS = 0.15, (1.3, 3), (0.02, 0.2)
GLOW_SHARE, GLOW_REACHES_PX, GLOW_STRENGTHS = 0.2, (3, 20), (-3, 6)
MOTTLE_SHARE, MOTTLE_GRAINS_PX, MOTTLE_SPREADS, MOTTLE_GAINS = (
    0.08,
    (16, 64),
    (0.1, 0.4),
    (0.45, 0.8),
)
LESION_COLOURS = np.array([(-0.7, -2, -1), (1.5, 3, 2)], np.float32)  # blood, and exudates
LESION_SHARE, LESION_GRAINS_PX, LESION_STRENGTHS = 0.08, (5, 24), (0.5, 1.5)
CLUSTER_GRAIN_PX, CLUSTER_SPREAD, LESION_RARITIES = 96, 0.7, (1.8, 2.6)


def random_view(
    rng: np.random.Generator, centre: np.ndarray, side_px: int, zoom: float, turn_deg: float = 180
) -> np.ndarray:
    """A 2 x 3 map from an image to a patch around `centre`: turned, sheared, perhaps mirrored."""
    angle = np.radians(rng.uniform(-turn_deg, turn_deg))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = (
        zoom * (np.eye(2) + rng.uniform(-SHEAR, SHEAR, (2, 2))) @ turn * (rng.choice((-1, 1)), 1)
    )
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


def as_other_camera(rng: np.random.Generator, contrast: np.ndarray) -> np.ndarray:
    """Change the colour response, focus, evenness and noise of a local-contrast image."""
    mixing = np.diag(np.exp(rng.normal(0, CHANNEL_GAIN_SPREADS)))
    mixing += rng.normal(0, CROSS_TALK, (3, 3))
    for channel, share in WEAK_CHANNEL_SHARES.items():
        if rng.random() < share:
            mixing[channel] *= rng.uniform(*WEAK_GAINS)
    changed = cv2.transform(contrast, mixing * log_uniform(rng, *GAINS))
    if rng.random() < FOCUS_SHARE:
        blurred = cv2.GaussianBlur(changed, (0, 0), rng.uniform(*FOCUS_SIGMAS_PX))
        sharpened = cv2.addWeighted(changed, 1 + SHARPENING, blurred, -SHARPENING, 0)
        changed = sharpened if rng.random() < SHARPENED_SHARE else blurred
    if rng.random() < UNEVEN_SHARE:
        changed *= np.exp(UNEVEN_SPREAD * smooth_noise(rng, changed.shape, UNEVEN_GRAIN_PX))
    if rng.random() < NOISE_SHARE:
        noise = smooth_noise(rng, changed.shape, rng.uniform(*NOISE_GRAINS_PX), channels=3)
        changed += noise * rng.uniform(*NOISE_SPREADS) * (contrast != 0)
    return changed


def as_other_eye(rng: np.random.Generator, contrast: np.ndarray) -> np.ndarray:
    """Add what labelled eyes seldom show: a glowing rim, a mottled ground, blood and exudates."""
    lit, shape = contrast != 0, contrast.shape
    if rng.random() < GLOW_SHARE and not lit.all():
        outside = np.float32(1) - lit[..., 1]
        glow = cv2.blur(outside, (2 * int(rng.integers(*GLOW_REACHES_PX)) + 1,) * 2)[..., None]
        contrast = contrast + glow * rng.uniform(*GLOW_STRENGTHS)
    if rng.random() < MOTTLE_SHARE:
        mottle = smooth_noise(rng, shape, rng.uniform(*MOTTLE_GRAINS_PX))
        contrast = mottle * rng.uniform(*MOTTLE_SPREADS) + contrast * rng.uniform(*MOTTLE_GAINS)
    for colour in LESION_COLOURS:
        if rng.random() < LESION_SHARE:
            grain = smooth_noise(rng, shape, log_uniform(rng, *LESION_GRAINS_PX))
            clusters = CLUSTER_SPREAD * smooth_noise(rng, shape, CLUSTER_GRAIN_PX)
            spots = (2 * (grain + clusters - rng.uniform(*LESION_RARITIES))).clip(0, 1)
            contrast = contrast + spots * rng.uniform(*LESION_STRENGTHS) * colour
    return contrast * lit
