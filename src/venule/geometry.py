"""Points, circles and resampled frames.

One convention holds everywhere: a point is (x, y) in pixels, x to the right and y down, with
(0, 0) at the centre of the top-left pixel. An array is indexed [y, x].
"""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

FLIPS = ((), (-1,), (-2,), (-2, -1))  # the axes to flip for each of an image's four mirror images
WIDEST_SAMPLING_PX = 2  # interpolated samples this far apart leave no pixel out
LEAST_ZOOM_TO_INTERPOLATE = 0.7  # below it, interpolation alone would alias


class Point(NamedTuple):
    """A place, in pixels."""

    x: float
    y: float


class Circle(NamedTuple):
    """A centre and a radius, in pixels."""

    x: float
    y: float
    radius: float


def resize(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Resample to (rows, columns): by area when shrinking, so that thin vessels do not alias."""
    rows, columns = shape
    shrinking = columns < image.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(image, (columns, rows), interpolation=method)


@dataclass(frozen=True)
class Frame:
    """A square window of a photograph, resampled to `side_px`. It may overhang the photograph.

    Attributes:
        photo_shape: The photograph's rows and columns.
        left: The window's first column in the photograph.
        top: Its first row.
        window_px: Its side, in the photograph's pixels.
        side_px: Its side after resampling.

    Example:
        >>> frame = Frame((600, 800), left=100, top=0, window_px=600, side_px=300)
        >>> frame.points_to_photo((0, 0)).tolist()
        [100.5, 0.5]
    """

    photo_shape: tuple[int, int]
    left: int
    top: int
    window_px: int
    side_px: int

    @classmethod
    def around(cls, xy: ArrayLike, size_px: float, photo_shape: tuple[int, int]) -> Frame:
        """The window of whole pixels nearest to a square about a point, unscaled."""
        window_px = max(1, round(size_px))
        left, top = (round(centre - (window_px - 1) / 2) for centre in np.asarray(xy).tolist())
        return cls(photo_shape, left, top, window_px, window_px)

    @property
    def scale(self) -> float:
        """Frame pixels to one pixel of the photograph."""
        return self.side_px / self.window_px

    def points_from_photo(self, xy: ArrayLike) -> np.ndarray:
        """Points of shape (..., 2), from the photograph's pixels to the frame's."""
        return (np.asarray(xy, float) - (self.left, self.top) + 0.5) * self.scale - 0.5

    def points_to_photo(self, xy: ArrayLike) -> np.ndarray:
        """Points of shape (..., 2), from the frame's pixels to the photograph's."""
        return (np.asarray(xy, float) + 0.5) / self.scale - 0.5 + (self.left, self.top)

    def image_from_photo(self, image: np.ndarray) -> np.ndarray:
        """Crop and scale an image in the photograph's pixels. The overhang is zero.

        Args:
            image: Of shape (rows, columns) or (rows, columns, channels).

        Returns:
            An image of the same type and channels, `side_px` square.
        """
        window = np.zeros((self.window_px, self.window_px, *image.shape[2:]), image.dtype)
        in_photo, in_window = self._overlap()
        window[in_window] = image[in_photo]
        if self.scale < LEAST_ZOOM_TO_INTERPOLATE:
            # The mean of a few samples is much like that of a pixel's area, in half the time.
            samples = max(2, ceil(1 / self.scale / WIDEST_SAMPLING_PX))
            window = cv2.resize(window, (samples * self.side_px,) * 2)
        return resize(window, (self.side_px, self.side_px))

    def image_to_photo(self, image: np.ndarray) -> np.ndarray:
        """Undo `image_from_photo`. What lies outside the window is zero."""
        photo = np.zeros((*self.photo_shape, *image.shape[2:]), image.dtype)
        in_photo, in_window = self._overlap()
        photo[in_photo] = resize(image, (self.window_px, self.window_px))[in_window]
        return photo

    def image_from_frame(self, image: np.ndarray, source: Frame) -> np.ndarray:
        """Resample an image that is in another frame of the same photograph."""
        zoom, corner = self.scale / source.scale, np.zeros(2)
        if zoom < LEAST_ZOOM_TO_INTERPOLATE:  # first shrink the part of it that is needed
            middle = source.points_from_photo(self.points_to_photo([(self.side_px - 1) / 2] * 2))
            part = Frame.around(middle, (self.side_px + 2) / zoom, (source.side_px,) * 2)
            part = replace(part, side_px=self.side_px + 2)
            image, corner = part.image_from_photo(image), part.points_to_photo(corner)
            zoom /= part.scale
        x, y = self.points_from_photo(source.points_to_photo(corner))
        view = np.array([[zoom, 0, x], [0, zoom, y]])
        return cv2.warpAffine(image, view, (self.side_px, self.side_px))

    def _overlap(self) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """What the photograph and the window share, as an index into each."""
        rows, columns = self.photo_shape
        y0, y1 = np.clip((self.top, self.top + self.window_px), 0, rows)
        x0, x1 = np.clip((self.left, self.left + self.window_px), 0, columns)
        in_window = np.s_[y0 - self.top : y1 - self.top, x0 - self.left : x1 - self.left]
        return np.s_[y0:y1, x0:x1], in_window


def fit_circle(xy: np.ndarray) -> Circle:
    """The least-squares circle through (n, 2) points, which may cover only an arc of it."""
    terms = np.column_stack([2 * xy, np.ones(len(xy))])
    x, y, rest = np.linalg.lstsq(terms, (xy**2).sum(axis=1))[0]
    return Circle(float(x), float(y), float(np.sqrt(rest + x * x + y * y)))
