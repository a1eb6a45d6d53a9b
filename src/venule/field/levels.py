"""How far pixels stand out from the surround, and where that level falls."""

from functools import reduce

import cv2
import numpy as np

LIT_SHARES = (0.12, 0.04, 0.3)  # of the retina's brightness; tried in turn

Colours = set[tuple[float, ...]]


def surround_colours(small: np.ndarray) -> Colours:
    """Black, and the colour of each corner that is flat and could not be retina."""
    colours: Colours = {(0, 0, 0)}
    for rows in (np.s_[:4], np.s_[-4:]):
        for columns in (np.s_[:4], np.s_[-4:]):
            corner = np.sort(small[rows, columns].reshape(-1, 3), axis=0)
            low, middle, high = corner[len(corner) * np.array([1, 2, 3]) // 4]
            red, green, blue = middle.tolist()
            if (high - low).max() <= 6 and red - min(green, blue) <= 12:
                colours.add((red, green, blue))
    return colours


def level_over(rgb: np.ndarray, surround: Colours) -> np.ndarray:
    """How far each pixel's colour is from the nearest of the surround's."""
    gaps = (cv2.absdiff(rgb, np.array([*colour, 0.0])) for colour in surround)
    return reduce(cv2.min, (reduce(cv2.max, cv2.split(gap)) for gap in gaps))


def largest_outline(lit: np.ndarray) -> np.ndarray:
    """The (n, 2) outline of the largest region, without strokes of text or frames."""
    solid = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(outlines, key=cv2.contourArea, default=np.zeros((0, 1, 2), np.int32))[:, 0]


def brightness(level: np.ndarray) -> float:
    some = level[::3, ::3]
    return float(np.percentile(some[some > 2], 70)) if (some > 2).any() else 0.0


def sample(image: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return cv2.remap(image, xy.astype(np.float32), None, cv2.INTER_LINEAR)  # black beyond the edge


def steepest_fall(profiles: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of levels, the offset at which it falls fastest, and by how much."""
    smooth = cv2.GaussianBlur(profiles.astype(np.float32), (7, 1), 1, None, 0, cv2.BORDER_REPLICATE)
    fall = -np.diff(smooth)
    peak = fall.max(axis=1, keepdims=True)
    near = abs(np.arange(fall.shape[1]) - fall.argmax(axis=1, keepdims=True)) <= 4
    weight = (fall - peak / 2).clip(0) * near + 1e-9
    return weight @ (offsets[1:] + offsets[:-1]) / 2 / weight.sum(axis=1), peak[:, 0]
