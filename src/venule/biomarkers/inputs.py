"""The forms in which `measure` takes labels, a field and landmarks, checked and made one."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

import cv2
import numpy as np

from venule.errors import PhotographError, UsageError
from venule.field import Field
from venule.geometry import Circle
from venule.io.labels import NOT_A_MASK, NOT_LABELS, ImageSource, read_labels, read_mask

Image = ImageSource
Triple = tuple[float, float, float]

SMALLEST_DISC_PX = 5  # radius
WHOLE_SHARE = 0.75  # of the image's side, and of their circle, that a retina's vessels span


def label_codes(labels: Image) -> np.ndarray:
    """The codes of `venule.labels`, from any form that `read_labels` takes."""
    with _as_wrong_call("the labels"):
        return read_labels(labels)


def field_mask(field: Field | Image | Triple, shape: tuple[int, ...]) -> np.ndarray:
    """Which pixels of labels of this shape are in view, from a mask or from (x, y, radius)."""
    if isinstance(field, str | PathLike) or (isinstance(field, np.ndarray) and field.ndim > 1):
        with _as_wrong_call("the field's mask"):
            view = read_mask(field, shape)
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
    """The disc from (x, y, radius) in pixels. A radius given as a share is refused."""
    circle = Circle(*numbers(disc, "the disc", "x", "y", "radius"))
    if circle.radius < SMALLEST_DISC_PX:
        raise UsageError(
            f"the disc's radius is in pixels, {SMALLEST_DISC_PX} at least, not {circle.radius:g}"
        )
    return circle


def numbers(given: object, what: str, *names: str) -> list[float]:
    """One finite number for each of `names`, or a UsageError that says `what` they were for."""
    wrong = UsageError(f"expected {what} as ({', '.join(names)}) in pixels, not {given!r}")
    try:
        values = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise wrong from error
    if values.shape != (len(names),) or not np.isfinite(values).all():
        raise wrong
    return values.tolist()


@contextmanager
def _as_wrong_call(what: str) -> Iterator[None]:
    """The wrong kind of image is the caller's mistake. A file that cannot be read is not."""
    try:
        yield
    except PhotographError as error:
        if error.code in (NOT_LABELS, NOT_A_MASK):
            raise UsageError(f"{what}: {error}") from error
        raise
