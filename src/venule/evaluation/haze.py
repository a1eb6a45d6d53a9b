"""A simulated cataract, to score how much a model loses to haze."""

import cv2
import numpy as np

from venule.geometry import resize

# A moderate cataract: half of the light is a little blurred, and half is scattered into a veil.
BLUR_SIGMA, VEIL_SIGMA = 0.0015, 0.05  # as shares of the field's diameter
VEIL_SHARE, NOISE_LEVELS, JPEG_QUALITY = 0.5, 1.0, 90


def through_cataract(rgb: np.ndarray, field_px: float) -> np.ndarray:
    """A photograph as a moderate cataract would show it, with the same noise every time.

    Args:
        rgb: (rows, columns, 3) uint8.
        field_px: The diameter of its field of view.
    """
    light = hazy(rgb, veil_of(rgb, field_px), VEIL_SHARE, BLUR_SIGMA * field_px)
    light += NOISE_LEVELS * np.random.default_rng(0).standard_normal(light.shape, np.float32)
    return compressed(light.round().clip(0, 255).astype(np.uint8), JPEG_QUALITY)


def veil_of(rgb: np.ndarray, field_px: float) -> np.ndarray:
    """The light that a cataract scatters: the photograph, blurred beyond all detail."""
    rows, columns = rgb.shape[:2]
    small = resize(rgb, (rows // 8, columns // 8)).astype(np.float32)
    blurred = cv2.GaussianBlur(small, (0, 0), VEIL_SIGMA * field_px / 8)
    return cv2.convertScaleAbs(cv2.resize(blurred, (columns, rows)))


def hazy(rgb: np.ndarray, veil: np.ndarray, veil_share: float, sigma_px: float) -> np.ndarray:
    """A blurred photograph mixed with its veil, as float32 levels."""
    direct = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), sigma_px)
    return cv2.addWeighted(direct, 1 - veil_share, veil, veil_share, 0, dtype=cv2.CV_32F)


def compressed(rgb: np.ndarray, quality: int) -> np.ndarray:
    """8-bit RGB, saved as a JPEG and read again."""
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    saved = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return cv2.cvtColor(np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)
