"""Whether a picture holds more than one retina, as a printed page or a stereo pair does."""

from collections.abc import Sequence

import cv2
import numpy as np

from venule.field.levels import BAND_SHARE, LIT_SHARE, brightness, lit_above, outlines
from venule.field.rim import OUTSIDE_RADII, Rim

# Tuned on pairs made from the training photographs.
LEAST_AREA_SHARE = 0.1  # of the largest region; a smaller one is a logo or a reflection
LEAST_REDNESS = 1.1  # red over the weakest channel; a scan or a chart beside the retina is grey
MOST_OVAL = 1.1  # a rim that is longer than this may have been drawn around two fields
EDGE_PX = 5
LEAST_EDGE_SHARE = 0.3  # of a region's mean level, lost within those pixels
LEAST_DENT_SHARE = 0.03  # of a region's shorter side
LEAST_HALF_SHARE = 0.3  # of its area, on either side of a waist
SEAM_PX = 1  # to either side of the middle
LEAST_SEAM_STEP = 3  # times the picture's usual step in colour, and levels on top of that


def shows_several_fields(small: np.ndarray, level: np.ndarray, rim: Rim | None) -> bool:
    """Look for fields that lie apart, touch at a waist, or meet at a seam.

    Args:
        small: A small copy of the picture, as RGB.
        level: How far each of its pixels stands out from the surround.
        rim: What was found for the largest lit region, in the same pixels.
    """
    bright = brightness(level)
    regions = _large_regions(level, LIT_SHARE * bright)
    is_round = rim is not None and rim.radius < MOST_OVAL * min(rim.radii)
    if rim and is_round and all(rim.reach(region).max() < OUTSIDE_RADII for region in regions):
        # Within one rim it is a shadow that parts or dents the light.
        return any(_has_seam(small, region) for region in regions)
    for each_try in (regions, _large_regions(level, BAND_SHARE * bright)):
        retinas = [region for region in each_try if _is_red(small, region)]
        if any(_has_seam(small, region) for region in retinas):
            return True
        edged = [region for region in retinas if _has_edge(level, region)]
        if len(retinas if rim else edged) > 1 or any(map(_has_waist, edged)):
            return True
    return False


def _large_regions(level: np.ndarray, least_level: float) -> list[np.ndarray]:
    regions = outlines(lit_above(level, least_level))
    least_area = LEAST_AREA_SHARE * max(map(cv2.contourArea, regions), default=0)
    return [region for region in regions if cv2.contourArea(region) > least_area]


def _has_edge(level: np.ndarray, outline: np.ndarray) -> bool:
    """Whether the light mostly ends in a step, as it does not in a shadow."""
    steps = cv2.morphologyEx(level, cv2.MORPH_GRADIENT, np.ones((EDGE_PX, EDGE_PX), np.uint8))
    x, y = outline[((outline > 0) & (outline < np.array(level.shape[::-1]) - 1)).all(axis=1)].T
    return bool(
        len(x) and np.median(steps[y, x]) > LEAST_EDGE_SHARE * _mean_within(level, outline)[0]
    )


def _mean_within(image: np.ndarray, outline: np.ndarray) -> Sequence[float]:
    return cv2.mean(image, cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [outline], 1))


def _is_red(small: np.ndarray, outline: np.ndarray) -> bool:
    red, green, blue, _ = _mean_within(small, outline)
    return red > LEAST_REDNESS * min(green, blue)


def _has_waist(outline: np.ndarray) -> bool:
    """One field is convex. Two that touch have a dent on either side, between them."""
    hull = np.sort(cv2.convexHull(outline, returnPoints=False), axis=0)
    dents = cv2.convexityDefects(outline, hull)
    if dents is None or len(dents) < 2:
        return False
    _, _, deepest, depths = dents.reshape(-1, 4).T
    two = np.argsort(depths)[-2:]
    if depths[two].min() / 256 < LEAST_DENT_SHARE * min(np.ptp(outline, axis=0)):  # fixed point
        return False
    first, second = np.sort(deepest[two])
    share = cv2.contourArea(outline[first : second + 1]) / cv2.contourArea(outline)
    return LEAST_HALF_SHARE < share < 1 - LEAST_HALF_SHARE


def _has_seam(small: np.ndarray, outline: np.ndarray) -> bool:
    """Whether the colour jumps all along the line that halves a region's longer side."""
    left, top, width, height = cv2.boundingRect(outline)
    region = small[top : top + height, left : left + width]
    if height > width:
        region = region.swapaxes(0, 1)
    region = region[::8].astype(np.int16)
    jumps = abs(region[:, 2 * SEAM_PX :] - region[:, : -2 * SEAM_PX]).max(axis=2)
    if not jumps.size:
        return False
    usual = np.median(jumps, axis=0)  # for each line across
    middle = len(usual) // 2
    return bool(
        usual[middle - 1 : middle + 2].max(initial=0) > LEAST_SEAM_STEP * (np.median(usual) + 1)
    )
