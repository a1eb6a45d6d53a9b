"""What the gate sees of a photograph. Training and inference both come through here."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from venule.field import Retina, crop_to_field
from venule.io.images import read_rgb
from venule.quality.persistence import Diagram, diagram
from venule.quality.vectors import vectorise

SIDE_PX = 128  # about the smallest field among the training thumbnails
RIM_PX = 2
DARK_LEVEL = 12


@dataclass(frozen=True)
class View:
    """The field at one small size, on black: free of the camera's resolution and surround."""

    rgb: np.ndarray
    inside: np.ndarray

    @classmethod
    def of(cls, retina: Retina, side_px: int = SIDE_PX) -> View:
        small = retina.resized(side_px)
        return cls.masked(small.rgb, small.inside)

    @classmethod
    def masked(cls, rgb: np.ndarray, inside: np.ndarray) -> View:
        """Black out the surround, and the rim of the field, into which the surround bleeds."""
        rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM_PX + 1,) * 2)
        kept = cv2.erode(inside.view(np.uint8), rim, borderValue=0)
        return cls(cv2.copyTo(rgb, kept), kept.view(bool))

    @cached_property
    def gray(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def diagram(self) -> Diagram:
        return diagram(self.gray)

    @cached_property
    def features(self) -> np.ndarray:
        """The 30 descriptors on a log scale, as they span orders of magnitude."""
        return np.log1p(vectorise(self.diagram))

    @cached_property
    def standardised(self) -> np.ndarray:
        """The network's input, (side, side, 3) float32: free of exposure until it is very dark."""
        level = np.mean(cv2.mean(self.rgb, self.inside.view(np.uint8))[:3])
        return self.rgb * np.float32(2 / (level + DARK_LEVEL)) - np.float32(2)


def gray_field(photo: Path | str | np.ndarray, side_px: int = SIDE_PX) -> np.ndarray:
    """A photograph's field in grey, on black, at a size that makes two photographs comparable.

    Args:
        photo: A file, or RGB as uint8 of shape (rows, columns, 3).
        side_px: The field's diameter in the result.

    Returns:
        Grey levels as uint8, of shape (side_px, side_px).

    Example:
        >>> gray_field("examples/retina.jpg").shape
        (128, 128)
    """
    rgb = photo if isinstance(photo, np.ndarray) else read_rgb(Path(photo))
    return View.of(crop_to_field(rgb), side_px).gray
