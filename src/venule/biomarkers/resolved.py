"""The vessels that a modest camera resolves.

The thinnest come and go with focus and haze. Left in, they would make a poor photograph look like
a retina that has lost vessels.
"""

from math import erf, sqrt

import cv2
import numpy as np

from venule.biomarkers.eye import Eye, once_per_eye
from venule.tracing.canvas import FULL

# The thinnest that count, in disc radii: chosen on hazed copies of training photographs. In a
# skeleton a thin vessel weighs as much as a wide one, so more must go.
THINNEST_BY_AREA, THINNEST_BY_LENGTH = 0.03, 0.05
SIGMAS_PER_THINNEST = 1.2  # little enough that the edge of a wide vessel, at one half, is kept
FAINTEST = erf(SIGMAS_PER_THINNEST / sqrt(8))  # the blurred middle of the thinnest vessel


@once_per_eye
def resolved(eye: Eye, kind: str, thinnest: float) -> np.ndarray:
    """The canvas's layer of a kind, without thin vessels and without what cannot be seen."""
    return cv2.min(eye.canvas.layers[kind], _kept(eye, thinnest))


@once_per_eye
def _kept(eye: Eye, thinnest: float) -> np.ndarray:
    radius_px = eye.radius_px / eye.canvas.pixel_px
    return cv2.min(wide_enough(eye.canvas.layers["vessel"], radius_px, thinnest), eye.seen)


def wide_enough(
    coverage: np.ndarray, radius_px: float, thinnest: float = THINNEST_BY_AREA
) -> np.ndarray:
    """Where the vessels count. Blurred as by that camera, only the thin ones grow faint.

    Args:
        coverage: The share of each pixel that vessels cover, as uint8 from 0 to 255.
        radius_px: The disc's radius, in the same pixels.
        thinnest: The least width that counts, in disc radii.

    Returns:
        255 on the vessels that count and a little beyond their edges, and elsewhere 0.
    """
    blurred = cv2.GaussianBlur(coverage, (0, 0), thinnest / SIGMAS_PER_THINNEST * radius_px)
    # Against the widest, so that a mask of thin lines alone, such as a skeleton, is kept whole.
    return cv2.threshold(blurred, FAINTEST * int(blurred.max()), FULL, cv2.THRESH_BINARY)[1]
