"""Reading label images and masks, from files or arrays, as people paint and save them."""

from os import PathLike

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.io.images import read_rgb
from venule.io.paints import labels_from_paints, strongest_channel
from venule.labels import UNKNOWN

ImageSource = PathLike[str] | str | np.ndarray

NOT_LABELS, NOT_A_MASK = "not_labels", "not_a_mask"  # the codes of this module's errors
LONGEST_SIDE_PX = 32_000  # OpenCV samples no larger image
MIDTONES = (6, 215)  # above a JPEG's noise on black, and below full paint
MOST_MIDTONE_SHARE = 0.3  # of the image; a retina covers more, and soft strokes less
MOST_VESSEL_SHARE = 0.4  # of the image; real labels stay under 0.2
LEAST_SOLIDITY = 0.5  # of a mask's convex hull; a field or a disc fills all of it, vessels 0.15


def read_labels(source: ImageSource, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Read a label image: vessels on black, in colours or as the codes of `venule.labels`.

    Any red is an artery, any blue a vein, green or magenta a crossing, and white a vessel of
    unknown kind. A soft stroke ends where its paint has fallen to half.

    Args:
        source: A file, or an array of shape (rows, columns) or (rows, columns, 3 or 4).
        shape: The (rows, columns) that it must have, if that is known.

    Returns:
        The codes, as uint8 of shape (rows, columns).

    Raises:
        PhotographError: With the code "not_labels" for a photograph, a colour that stands for
            nothing or a wrong shape; with another code for a file that cannot be read.

    Example:
        >>> painted = np.zeros((40, 40, 3), np.uint8)
        >>> painted[10], painted[30] = (255, 112, 66), (0, 32, 96)  # vermilion and navy
        >>> read_labels(painted)[[0, 10, 30], 0].tolist()
        [0, 1, 2]
    """
    image = _eight_bits(source, shape, NOT_LABELS)
    if image.max() <= UNKNOWN:
        codes = _grey_levels(image)
    else:
        sample = strongest_channel(image[::4, ::4].copy())
        if cv2.inRange(sample, *MIDTONES).mean() / 255 > MOST_MIDTONE_SHARE:
            raise _no_labels("this looks like a photograph")
        _check_vessel_share(sample > MIDTONES[1])
        codes = labels_from_paints(image)
        if not codes.any():
            raise _no_labels(f"its values, up to {image.max()}, are neither colours nor codes")
    _check_vessel_share(codes)
    return codes


def read_mask(source: ImageSource, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Read the mask of a field of view or of a disc: one solid region, light on black.

    Args:
        source: A file, or an array of shape (rows, columns) or (rows, columns, 3 or 4).
        shape: The (rows, columns) that it must have, if that is known.

    Returns:
        Booleans of shape (rows, columns), all False for an empty mask.

    Raises:
        PhotographError: With the code "not_a_mask" for a label image, a photograph or a wrong
            shape; with another code for a file that cannot be read.
    """
    level = strongest_channel(_eight_bits(source, shape, NOT_A_MASK))
    top = int(level.max())
    mask = level > top // 2
    if not top or mask.all():
        return mask
    area_px = np.count_nonzero(mask)
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull_px = cv2.contourArea(cv2.convexHull(max(outlines, key=cv2.contourArea)))
    # A soft edge is thin, so it does not outlast an erosion as a third level does.
    between = cv2.inRange(level, top // 5 + 1, 4 * top // 5)
    if cv2.countNonZero(cv2.erode(between, np.ones((7, 7), np.uint8))) > area_px / 10:
        problem = "it has more than two levels"
    elif not LEAST_SOLIDITY * hull_px <= area_px <= (hull_px + 4) / LEAST_SOLIDITY:
        problem = "this looks like a label image of vessels, or an outline"
    elif mask[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        problem = "it is black on white"
    else:
        return mask
    raise PhotographError(
        f"expected a mask of one solid white region on black, but {problem}", NOT_A_MASK
    )


def _eight_bits(source: ImageSource, shape: tuple[int, ...] | None, code: str) -> np.ndarray:
    """Grey or RGB as uint8. Shares from 0 to 1 are scaled to 255; whole-number codes stay."""
    image = source if isinstance(source, np.ndarray) else read_rgb(source)
    coloured = image.ndim == 3 and image.shape[2] in (3, 4)
    if not (coloured or image.ndim == 2) or not image.size:
        raise PhotographError(f"expected the shape (rows, columns, 3), not {image.shape}", code)
    rows, columns = image.shape[:2]
    if shape and (rows, columns) != shape[:2]:
        sizes = f"{columns} x {rows} px; expected {shape[1]} x {shape[0]}"
        raise PhotographError(f"its shape is {sizes}", code)
    if max(rows, columns) > LONGEST_SIDE_PX:
        raise PhotographError(
            f"it may be {LONGEST_SIDE_PX} px a side, not {columns} x {rows}", code
        )
    if image.dtype != np.uint8:
        if not (image.min() >= 0 and image.max() <= 255):
            raise PhotographError("expected values from 0 to 255", code)
        is_share = image.max() <= 1 and (coloured or image.dtype.kind in "bf")
        image = np.round(image * 255.0 if is_share else image).astype(np.uint8)
    return np.ascontiguousarray(image[..., :3] if coloured else image)


def _grey_levels(image: np.ndarray) -> np.ndarray:
    """The codes of an image whose values are all codes. A grey file is read as three channels."""
    if image.ndim == 2:
        return image
    red, green, blue = cv2.split(image)
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return red
    return labels_from_paints(cv2.threshold(image, 0, 255, cv2.THRESH_BINARY)[1])


def _check_vessel_share(painted: np.ndarray) -> None:
    if (share := np.count_nonzero(painted) / painted.size) > MOST_VESSEL_SHARE:
        raise _no_labels(f"{share:.0%} of it is painted, like noise, a photograph or a white page")


def _no_labels(problem: str) -> PhotographError:
    return PhotographError(
        f"no label image: expected red and blue vessels on black, but {problem}", NOT_LABELS
    )
