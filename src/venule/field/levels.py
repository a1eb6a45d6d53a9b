"""How far pixels stand out from the surround, and where that level falls. Levels are of 255."""

from functools import reduce

import cv2
import numpy as np

# Tuned on the training photographs.
LIT_SHARE = 0.12  # of the retina's brightness
BAND_SHARE = 0.35  # a dark band along the edge, as on scanned slides, stays below it
NOISE_LEVEL = 2  # of a black surround in a JPEG
CORNER_PX = 4
MOST_CORNER_SPREAD = 6  # between the quartiles of a flat corner
MOST_CORNER_REDNESS = 12  # a redder corner may be retina
DULL_LEVELS = (16, 128)
STROKE_PX = 5  # in the small copy; text and frames are thinner
BRIGHT_PERCENTILE = 70  # of the lit pixels: neither the shaded rim nor the disc
EDGE_SAMPLES = 4  # to either side of a profile's steepest fall

Colours = set[tuple[float, ...]]


def small_copy(rgb: np.ndarray, step: int) -> np.ndarray:
    """Every `step`th pixel. NumPy copies them far faster channel by channel."""
    return np.dstack([rgb[::step, ::step, channel] for channel in range(3)])


def surround_colours(small: np.ndarray) -> Colours:
    """Black, and the colour of each corner that is flat and not reddish."""
    colours: Colours = {(0, 0, 0)}
    for rows in (np.s_[:CORNER_PX], np.s_[-CORNER_PX:]):
        for columns in (np.s_[:CORNER_PX], np.s_[-CORNER_PX:]):
            corner = np.sort(small[rows, columns].reshape(-1, 3), axis=0)
            low, middle, high = corner[len(corner) * np.array([1, 2, 3]) // 4]
            red, green, blue = middle.tolist()
            is_flat = (high - low).max() <= MOST_CORNER_SPREAD
            if is_flat and red - min(green, blue) <= MOST_CORNER_REDNESS:
                colours.add((red, green, blue))
    return colours


def could_be_retina(colour: tuple[float, ...]) -> bool:
    """Whether a colour is dull and not quite grey, as a greenish or bluish retina is."""
    dull = DULL_LEVELS[0] < max(colour) < DULL_LEVELS[1]
    return dull and max(colour) - min(colour) > MOST_CORNER_SPREAD


def level_over(rgb: np.ndarray, surround: Colours) -> np.ndarray:
    """How far each pixel's colour is from the nearest of the surround's."""
    gaps = (cv2.absdiff(rgb, np.array([*colour, 0.0])) for colour in surround)
    return reduce(cv2.min, (reduce(cv2.max, cv2.split(gap)) for gap in gaps))


def lit_above(level: np.ndarray, least: float = 0) -> np.ndarray:
    """Which pixels are above both this level and the noise."""
    return level > max(NOISE_LEVEL, least)


def outlines(lit: np.ndarray) -> list[np.ndarray]:
    """The (n, 2) outline of each region, without strokes of text or frames."""
    stroke = np.ones((STROKE_PX, STROKE_PX), np.uint8)
    solid = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, stroke)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [contour[:, 0] for contour in contours]


def largest_outline(lit: np.ndarray) -> np.ndarray:
    """The largest of `outlines`, or no points."""
    return max(outlines(lit), key=cv2.contourArea, default=np.zeros((0, 2), np.int32))


def brightness(level: np.ndarray) -> float:
    """The level of the retina's better-lit part."""
    some = level[::3, ::3]
    lit = some[lit_above(some)]
    return float(np.percentile(lit, BRIGHT_PERCENTILE)) if len(lit) else 0.0


def sample(image: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """An image at (rows, columns, 2) points between its pixels. It is black beyond its edge."""
    return cv2.remap(image, xy.astype(np.float32), None, cv2.INTER_LINEAR)


def steepest_fall(profiles: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of levels, the offset at which it falls fastest, and by how much."""
    smooth = cv2.GaussianBlur(profiles.astype(np.float32), (7, 1), 1, None, 0, cv2.BORDER_REPLICATE)
    fall = -np.diff(smooth)
    peak = fall.max(axis=1, keepdims=True)
    # The middle of the peak's upper half places the edge between samples.
    near = abs(np.arange(fall.shape[1]) - fall.argmax(axis=1, keepdims=True)) <= EDGE_SAMPLES
    weight = (fall - peak / 2).clip(0) * near + 1e-9
    midpoints = (offsets[1:] + offsets[:-1]) / 2
    return weight @ midpoints / weight.sum(axis=1), peak[:, 0]
