"""Anatomy from thresholds inside the longest bars (Avilés-Rodríguez et al. 2021, 3.1.2)."""

from typing import NamedTuple

import cv2
import numpy as np

from venule.quality.persistence import diagram

# How far along its bar each threshold lies.
FIELD_ALONG, DISC_ALONG, MACULA_ALONG = 0.05, 0.8, 0.5


class BarMasks(NamedTuple):
    """Boolean masks of the image's shape. One whose bar does not exist is empty."""

    field: np.ndarray
    disc: np.ndarray
    macula: np.ndarray


def bar_masks(gray: np.ndarray) -> BarMasks:
    """Threshold a 2-D uint8 fundus photograph on a dark surround inside its two longest bars.

    The longest H1 bar is a bright hole that starts as the field and shrinks to the brightest
    spot, usually the disc. The longest H0 bar is the deepest dark basin, usually the macula.

    Args:
        gray: Grey levels as uint8, of shape (rows, columns), such as `gray_field` gives.

    Returns:
        Boolean masks of the field, the disc and the macula, of the same shape.

    Example:
        >>> from venule.quality import gray_field
        >>> field, disc, macula = bar_masks(gray_field("examples/retina.jpg"))
        >>> bool(field.mean() > 0.7), bool(0 < disc.mean() < 0.05)
        (True, True)
    """
    framed = np.pad(gray, 1)  # joins the surround's corners, and closes it around a cut field
    bright = diagram(framed).h1
    field, disc, macula = (np.zeros(framed.shape, bool) for _ in range(3))
    if len(bright):
        birth, death = _longest(bright)
        peak = np.unravel_index(framed.argmax(), framed.shape)
        field, disc = (
            _piece(framed > birth + along * (death - birth), peak, connectivity=4)
            for along in (FIELD_ALONG, DISC_ALONG)
        )
    # A vessel on the bright disc is a deep basin too. A median wipes out what is so thin.
    smooth = np.pad(cv2.medianBlur(gray, min(max(gray.shape) // 40 * 2 + 1, 255)), 1)
    if len(dark := diagram(smooth).h0):
        birth, death = _longest(dark)
        bottom = _bottom_of_basin(smooth, birth, death)
        macula = _piece(smooth <= birth + MACULA_ALONG * (death - birth), bottom, connectivity=8)
    return BarMasks(*(mask[1:-1, 1:-1] for mask in (field, disc, macula)))


def _longest(bars: np.ndarray) -> np.ndarray:
    return bars[(bars[:, 1] - bars[:, 0]).argmax()]


def _piece(mask: np.ndarray, pixel: tuple, connectivity: int) -> np.ndarray:
    _, pieces = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    return pieces == pieces[pixel]


def _bottom_of_basin(framed: np.ndarray, birth: int, death: int) -> tuple:
    """A pixel at which the longest H0 bar is born.

    Just before that bar dies, any other basin with a pixel so dark would have a longer bar,
    except the one that never dies: the frame's.
    """
    surround = _piece(framed < death, (0, 0), connectivity=8)
    return np.unravel_index(((framed == birth) & ~surround).argmax(), framed.shape)
