"""The forms in which `measure` takes labels, a field and landmarks, checked and made one."""

from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from venule.errors import UsageError
from venule.field import Field
from venule.geometry import Circle
from venule.io.images import read_rgb
from venule.labels import UNKNOWN, labels_from_colours

Image = PathLike[str] | str | np.ndarray
Triple = tuple[float, float, float]

LONGEST_SIDE_PX = 32_000  # OpenCV samples no larger image
SMALLEST_DISC_PX = 5  # radius
WHOLE_SHARE = 0.75  # of the image's side, and of their circle, that a retina's vessels span
MOST_MIDTONES = 0.2  # of an image's values; a soft brush leaves far fewer


def label_codes(labels: Image) -> np.ndarray:
    """Codes from a file, an RGB(A) array or an array of codes. A plain mask is of unknown kind."""
    image = labels if isinstance(labels, np.ndarray) else read_rgb(Path(labels))
    coloured = image.ndim == 3 and image.shape[2] in (3, 4)
    if not (coloured or image.ndim == 2) or not image.size:
        raise UsageError(f"expected labels of shape (rows, columns, 3), not {image.shape}")
    if max(image.shape) > LONGEST_SIDE_PX:
        raise UsageError(f"labels may be {LONGEST_SIDE_PX} px a side, not {max(image.shape)}")
    if image.dtype != np.uint8:
        if not (image.min() >= 0 and image.max() <= 255):
            raise UsageError("expected labels with values from 0 to 255")
        is_share = image.max() <= 1 and (coloured or image.dtype.kind in "bf")
        image = np.round(image * 255.0 if is_share else image).astype(np.uint8)
    sample = image[::8, ::8, :3] if coloured else image[::8, ::8]
    if ((sample > 40) & (sample < 215)).mean() > MOST_MIDTONES:
        raise UsageError("expected labels in full colours on black; this looks like a photograph")
    if coloured:
        return labels_from_colours(np.ascontiguousarray(image[..., :3]))
    return image if image.max() <= UNKNOWN else (image > 127) * np.uint8(UNKNOWN)


def field_mask(field: Field | Image | Triple, shape: tuple[int, ...]) -> np.ndarray:
    """Which pixels are in view."""
    if isinstance(field, str | PathLike):
        field = read_rgb(Path(field))
    if isinstance(field, np.ndarray) and field.ndim > 1:
        if field.shape[:2] != shape:
            raise UsageError(
                f"the field's mask has shape {field.shape[:2]}, and the labels {shape}"
            )
        level = field if field.ndim == 2 else field[..., 0]
        view = level > level.max() / 2
    else:
        if not isinstance(field, Field):
            circle = Circle(*numbers(field, "the field", "x", "y", "radius"))
            field = Field(circle, (0, 0, shape[1], shape[0]))
        view = field.contains(np.arange(shape[1]), np.arange(shape[0])[:, None])
    if not view.any():
        raise UsageError("the field of view covers none of the labels' pixels")
    return np.ascontiguousarray(view)


def likely_view(codes: np.ndarray) -> np.ndarray | None:
    """A whole retina's vessels run to the field's edge, so the circle around them stands for it."""
    outlines = cv2.findContours(codes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not outlines:
        return None
    hull = cv2.convexHull(np.concatenate(outlines))
    (x, y), radius_px = cv2.minEnclosingCircle(hull)
    if 2 * radius_px < WHOLE_SHARE * min(codes.shape):
        return None
    view = field_mask((x, y, radius_px + 0.5), codes.shape)
    return view if cv2.contourArea(hull) > WHOLE_SHARE * np.count_nonzero(view) else None


def disc_circle(disc: Triple) -> Circle:
    circle = Circle(*numbers(disc, "the disc", "x", "y", "radius"))
    if circle.radius < SMALLEST_DISC_PX:
        raise UsageError(
            f"the disc's radius is in pixels, {SMALLEST_DISC_PX} at least, not {circle.radius:g}"
        )
    return circle


def numbers(given: object, what: str, *names: str) -> list[float]:
    wrong = UsageError(f"expected {what} as ({', '.join(names)}) in pixels, not {given!r}")
    try:
        values = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise wrong from error
    if values.shape != (len(names),) or not np.isfinite(values).all():
        raise wrong
    return values.tolist()
