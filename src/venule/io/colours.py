"""Whether a picture has a retina's own colours. Its limits come from the training photographs."""

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.field.levels import level_over, small_copy, surround_colours

SAMPLE_SIDE_PX = 128
GREY_TOLERANCE = 2  # levels of 255 between channels, as rounding leaves
LEAST_COLOURED_SHARE = 0.005
BLANK_RANGE = 8  # levels
LIT_LEVEL = 20  # over the surround; darker pixels have lost their colour to rounding
LEAST_LIT_PX = 1200  # of the sample; less is a disc in the dark
SMOOTHING_PX = 5  # of the sample; evens out a JPEG's noise
CURVE_POINTS = 32
MOST_TINT_SCATTER = 1.5  # levels; gradable photographs have 2.3 and more, tinted JPEGs 0.6
MOST_TINT_SCATTER_SHARE = 0.2  # of the spread in brightness, or a featureless blur would count
LEAST_SWAPPED_BLUE = 1.16  # times the red; the bluest gradable photograph has 1.0


def check_colour(rgb: np.ndarray) -> None:
    """Refuse 8-bit RGB that is blank or grey, with a PhotographError."""
    red, green, blue = _sample(rgb).reshape(-1, 3).T.astype(np.int16)
    coloured = np.maximum(abs(red - green), abs(blue - green)) > GREY_TOLERANCE
    if coloured.mean() >= LEAST_COLOURED_SHARE:
        return
    if np.ptp(green) < BLANK_RANGE:
        raise PhotographError("the image is blank", "blank")
    raise PhotographError("greyscale, not a colour photograph", "monochrome")


def true_colours(rgb: np.ndarray) -> np.ndarray:
    """A photograph in a retina's colours: itself, or a copy with red and blue put back.

    Args:
        rgb: uint8 of shape (rows, columns, 3).

    Raises:
        PhotographError: If it is blank, grey or tinted monochrome.
    """
    sample = _sample(rgb)
    check_colour(sample)
    colours = _lit_colours(sample)
    if len(colours) < LEAST_LIT_PX:
        return rgb
    colours = colours[:: len(colours) // LEAST_LIT_PX]  # smoothing made neighbours alike
    if _is_one_tint(colours):
        raise PhotographError("tinted monochrome, not a colour photograph", "monochrome")
    red, green, blue = np.median(colours, axis=0)
    is_swapped = blue > LEAST_SWAPPED_BLUE * red and LEAST_SWAPPED_BLUE * blue > green
    return cv2.cvtColor(rgb, cv2.COLOR_BGR2RGB) if is_swapped else rgb


def _lit_colours(sample: np.ndarray) -> np.ndarray:
    """The (n, 3) smoothed colours of what stands out from the surround, away from its edge."""
    lit = level_over(sample, surround_colours(sample)) > LIT_LEVEL
    margin = np.ones((2 * SMOOTHING_PX - 1,) * 2, np.uint8)
    inner = cv2.erode(lit.view(np.uint8), margin, borderValue=0).view(bool)
    return cv2.blur(sample.astype(np.float32), (SMOOTHING_PX, SMOOTHING_PX))[inner]


def _is_one_tint(colours: np.ndarray) -> bool:
    """In a tinted picture brightness decides the colour. In a retina, so do blood and pigment."""
    brightness = colours.mean(axis=1)
    dark_to_bright = colours[np.argsort(brightness)][len(colours) % CURVE_POINTS :]
    curve = dark_to_bright.reshape(CURVE_POINTS, -1, 3).mean(axis=1)
    expected = np.column_stack([np.interp(brightness, curve.mean(axis=1), c) for c in curve.T])
    scatter = np.percentile(np.linalg.norm(colours - expected, axis=1), 75)
    return bool(scatter < min(MOST_TINT_SCATTER, MOST_TINT_SCATTER_SHARE * brightness.std()))


def _sample(rgb: np.ndarray) -> np.ndarray:
    return small_copy(rgb, step=-(-max(rgb.shape[:2]) // SAMPLE_SIDE_PX))
