"""Which kind of vessel a painted colour stands for, and where a soft stroke ends."""

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.labels import ARTERY, BACKGROUND, COLOURS, CROSSING, UNKNOWN, VEIN

NO_KIND = 255
# The colour wheel: where each name ends, in degrees, and the kind that it stands for.
HUES = (
    (20, "red", ARTERY),  # the report's vermilion is at 15, and Paint's orange at 24
    (45, "orange or brown", NO_KIND),
    (75, "yellow", NO_KIND),
    (165, "green", CROSSING),
    (265, "blue", VEIN),  # turquoise is at 174
    (330, "purple", NO_KIND),
    (360, "red", ARTERY),
)
# Magenta is red laid over blue, and the report draws crossings in this pale yellow.
OTHER_CROSSINGS = ((255, 0, 255), (250, 235, 110))
SAME_COLOUR = 32  # levels of 255, in each channel
LEAST_SATURATION = 0.25  # below it a colour is white or grey; Paint's light turquoise has 0.35
DARKEST_WHITE = 180  # Paint's light grey is 195, and its grey 127
DARKEST_PAINT = 64  # the darkest navy in common palettes is 96
LEAST_STROKE_PX = 12  # fewer pixels of a colour are taken for a blend of others
LEAST_STRAY_SHARE = 0.002  # of the painted pixels; a JPEG's false colours stay below it

_NEIGHBOURS = np.ones((3, 3), np.uint8)
# The kind of each full colour, indexed by red + 2 green + 4 blue.
_FULL_COLOURS = np.resize(
    np.array([BACKGROUND, ARTERY, CROSSING, NO_KIND, VEIN, CROSSING, VEIN, UNKNOWN], np.uint8), 256
)


def labels_from_paints(image: np.ndarray) -> np.ndarray:
    """The codes for a grey or RGB image of uint8. A stroke in a colour of no kind is refused."""
    rgb = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    codes, is_exact = _full_colours(rgb)
    if is_exact:
        return codes
    level = strongest_channel(rgb)
    # The middle of a stroke has no brighter neighbour. A soft edge, or a blend of two paints, has.
    is_summit = level == cv2.dilate(level, _NEIGHBOURS)
    pixels = np.flatnonzero(_strokes(level, is_summit))
    colours, colour_of_pixel = _distinct(rgb.reshape(-1, 3)[pixels])
    kinds = _kinds(colours)
    strays = pixels[(kinds == NO_KIND)[colour_of_pixel] & is_summit.ravel()[pixels]]
    if len(strays) >= max(LEAST_STROKE_PX, LEAST_STRAY_SHARE * len(pixels)):
        raise _stray_colour(rgb, strays)
    kinds[kinds == NO_KIND] = _nearest_kinds(colours[kinds == NO_KIND])
    codes = np.zeros_like(level)
    codes.ravel()[pixels] = kinds[colour_of_pixel]
    return codes


def strongest_channel(image: np.ndarray) -> np.ndarray:
    """The level of a grey image, or of each pixel's strongest channel in an RGB one."""
    if image.ndim == 2:
        return image
    red, green, blue = cv2.split(image)
    return cv2.max(cv2.max(red, green), blue)


def _full_colours(rgb: np.ndarray) -> tuple[np.ndarray, bool]:
    """The quick way for unedited masks: the codes, and whether they tell the whole image."""
    on = cv2.threshold(rgb, 127, 255, cv2.THRESH_BINARY)[1]
    corner = cv2.transform(on, np.array([[1, 2, 4]], np.float32) / 255)
    codes = cv2.LUT(corner, _FULL_COLOURS)
    return codes, cv2.norm(on, rgb, cv2.NORM_INF) == 0 and codes.max() != NO_KIND


def _strokes(level: np.ndarray, is_summit: np.ndarray) -> np.ndarray:
    """Where paint has over half of its strength. A level that is mostly summit is a paint's own."""
    everywhere, at_summits = (
        cv2.calcHist([level], [0], where, [256], [0, 256]).ravel()
        for where in (None, is_summit.view(np.uint8))
    )
    levels = np.arange(256, dtype=np.uint8)
    is_paint = (at_summits > everywhere / 2) & (levels >= DARKEST_PAINT)
    is_paint &= everywhere >= LEAST_STROKE_PX
    paint = cv2.LUT(level, levels * is_paint)
    nearby_paint = cv2.dilate(paint, _NEIGHBOURS, iterations=2)
    half = cv2.LUT(nearby_paint, np.where(levels > 0, levels // 2, 127).astype(np.uint8))
    return (level > half) | (paint > 0)


def _distinct(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ones of (n, 3) colours, and which of them each one is."""
    packed = colours.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    return colours[first], inverse


def _hue_names(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (n, 3) colours: the row of `HUES` for each, and whether it is too pale to have one."""
    if not len(colours):
        return np.zeros(0, int), np.zeros(0, bool)
    hue, saturation, _ = cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0].T
    return np.searchsorted([end for end, _, _ in HUES[:-1]], hue), saturation < LEAST_SATURATION


def _kinds(colours: np.ndarray) -> np.ndarray:
    row, is_pale = _hue_names(colours)
    kinds = np.array([kind for _, _, kind in HUES], np.uint8)[row]
    # In an image with no colour at all, any grey is a plain mask's white.
    is_white = (colours.max(axis=1) >= DARKEST_WHITE) | is_pale.all()
    kinds[is_pale] = np.where(is_white, UNKNOWN, NO_KIND)[is_pale]
    for colour in OTHER_CROSSINGS:
        kinds[abs(colours - np.array(colour)).max(axis=1) <= SAME_COLOUR] = CROSSING
    return kinds


def _nearest_kinds(blends: np.ndarray) -> np.ndarray:
    """The kind whose own colour each of (n, 3) blends is most like, whatever its brightness."""
    own = COLOURS[ARTERY:].astype(float)
    return ARTERY + (blends @ (own / np.linalg.norm(own, axis=1, keepdims=True)).T).argmax(axis=1)


def _stray_colour(rgb: np.ndarray, strays: np.ndarray) -> PhotographError:
    colours, colour_of_pixel = _distinct(rgb.reshape(-1, 3)[strays])
    commonest = np.bincount(colour_of_pixel).argmax()
    y, x = divmod(int(strays[colour_of_pixel == commonest][0]), rgb.shape[1])
    row, is_pale = _hue_names(colours)
    name = "grey" if is_pale[commonest] else HUES[row[commonest]][1]
    return PhotographError(
        f"the colour {name} {tuple(colours[commonest].tolist())}, as at x = {x}, y = {y}, stands "
        "for no kind of vessel: paint arteries red, veins blue, crossings green and others white",
        "not_labels",
    )
