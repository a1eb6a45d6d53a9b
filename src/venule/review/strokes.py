"""What the editor's tools share: a part of the photograph, and a vessel's shape painted on it."""

from typing import NamedTuple

import cv2
import numpy as np

RUN_POINTS = 6  # a stroke is painted in runs of one width, which is far quicker than by the point
FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point


class Window(NamedTuple):
    """A rectangle of whole pixels. `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, xy: np.ndarray, margin_px: float, shape: tuple[int, ...]) -> Window:
        """The window about (n, 2) points, within an image of `shape`."""
        size = shape[1], shape[0]
        low = np.floor(xy.min(axis=0) - margin_px).clip(0, size)
        high = np.ceil(xy.max(axis=0) + margin_px + 1).clip(0, size)
        return cls(*(int(edge) for edge in (*low, *high)))

    @property
    def corner(self) -> tuple[int, int]:
        return self.left, self.top

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]


def paint_stroke(mask: np.ndarray, xy: np.ndarray, widths_px: np.ndarray) -> None:
    """Set a uint8 mask to 1 along (n, 2) points, to within a pixel of their widths."""
    reach_px = widths_px.max()
    if (xy.max(axis=0) < -reach_px).any() or (xy.min(axis=0) - reach_px > mask.shape[::-1]).any():
        return
    points = np.rint(xy * 2**FRACTION_BITS).astype(np.int32)
    starts = np.arange(0, len(points) - 1, RUN_POINTS)
    widest_px = np.maximum.reduceat(widths_px, starts).round().astype(int)
    for start, width_px in zip(starts.tolist(), widest_px.tolist(), strict=True):
        run = points[start : start + RUN_POINTS + 1]
        cv2.polylines(mask, [run], False, 1, width_px, cv2.LINE_8, FRACTION_BITS)
