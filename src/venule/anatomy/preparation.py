"""How a photograph becomes a network's input: its scale, and its local contrast."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from venule.field import CROP_SIDE_PX, Retina
from venule.geometry import Circle, resize

SIDE_MULTIPLE_PX = 32  # the networks halve their input five times
SMALLEST_SIDE_PX = 608  # the field of a 30 degree camera, at the usual scale
RIM = np.ones((5, 5), np.uint8)  # erodes the pixels into which the surround bleeds

# The networks were trained with these values, so none can change without them.
NEIGHBOURHOOD_SIGMA_PX = 20  # a few widths of the widest vein
BLACK_SHARE = 0.08  # of the mean brightness
DARK_LEVELS = 8  # added before the logarithm, which would magnify the noise of dark pixels
LEAST_SPREAD = 0.02  # so that the noise of a blank field is not raised to the strength of vessels
MOST_CONTRAST = 8


@dataclass(frozen=True)
class Preparation:
    """The settings of `prepare`. They travel with the weights, in the card."""

    channels: str  # "contrast", or "rgb" as in TR-GAN (Chen et al. 2020)
    field_px: int  # the field's diameter as the network sees it, unless the disc sets the scale
    disc_px: int | None = None  # the disc's diameter as the network sees it


def prepare(retina: Retina, how: Preparation, disc: Circle | None) -> tuple[np.ndarray, Retina]:
    """The vessel network's input as (side, side, 3) float32, and the retina at that scale.

    `disc` is in the photograph's pixels.
    """
    side_px = how.field_px
    if how.disc_px and disc:
        # A narrow field magnifies. Scaling by the disc shows all vessels at their usual width.
        wanted_px = how.disc_px * retina.field.circle.radius / disc.radius
        side_px = round(min(max(wanted_px, SMALLEST_SIDE_PX), CROP_SIDE_PX))
    retina = retina.resized(side_px)
    if how.channels == "rgb":
        return signed_rgb(retina.rgb, retina.inside), retina
    return local_contrast(retina.rgb, retina.inside), retina


def signed_rgb(rgb: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """8-bit RGB as float32 from -1 to 1, and zero out of view."""
    return (rgb / np.float32(255 / 2) - 1) * inside[..., None]


def local_contrast(
    rgb: np.ndarray, inside: np.ndarray, sigma_px: float = NEIGHBOURHOOD_SIGMA_PX
) -> np.ndarray:
    """Log intensity less its neighbourhood's, at unit spread: free of exposure and tint.

    Args:
        rgb: (rows, columns, 3) uint8.
        inside: (rows, columns) bool, the pixels in view.
        sigma_px: The size of the neighbourhood.

    Returns:
        (rows, columns, 3) float32, which is zero out of view and on the field's rim.
    """
    # Black inside the field, such as a sector in full shadow, is no retina.
    level = reduce(cv2.max, cv2.split(rgb))
    lit = inside & (level > BLACK_SHARE * cv2.mean(level, inside.view(np.uint8))[0])
    seen = cv2.erode(lit.view(np.uint8), RIM, borderValue=0)
    log = cv2.copyTo(cv2.LUT(rgb, np.log(np.arange(256, dtype=np.float32) + DARK_LEVELS)), seen)
    # A wide blur is as good at an eighth of the resolution, and far cheaper.
    rows, columns = inside.shape
    total, share = (
        cv2.GaussianBlur(resize(each, (rows // 8, columns // 8)), (0, 0), sigma_px / 8)
        for each in (log, seen.astype(np.float32))
    )
    around = cv2.resize(total / (share[..., None] + 1e-6), (columns, rows))
    contrast: np.ndarray = cv2.subtract(log, around, log, seen)
    green = abs(contrast[::4, ::4, 1]).sum() / max(lit[::4, ::4].sum(), 1)
    contrast /= max(2 * float(green), LEAST_SPREAD)
    return contrast.clip(-MOST_CONTRAST, MOST_CONTRAST, out=contrast)


def padded(image: np.ndarray) -> np.ndarray:
    """Extend (channels, rows, columns) with zeros to a size that the networks take."""
    _, rows, columns = image.shape
    return np.pad(image, ((0, 0), (0, -rows % SIDE_MULTIPLE_PX), (0, -columns % SIDE_MULTIPLE_PX)))
