"""The camera's field of view: finding it, and cropping a photograph to it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.field.cuts import Cuts, Slant
from venule.field.levels import largest_outline, level_over, surround_colours
from venule.field.rim import rough_circle, sharpen
from venule.geometry import Circle, Frame, resize

SEARCH_SIDE_PX = 400
CROP_SIDE_PX = 1024
SMALLEST_SIDE_PX = 32


@dataclass(frozen=True)
class Field:
    """A circle, less what the sensor's edges cut off, in the photograph's pixels."""

    circle: Circle
    box: tuple[float, float, float, float]  # left, top, right, bottom
    slants: tuple[Slant, ...] = ()  # the sensor's edges in a photograph that was turned

    @property
    def diameter_px(self) -> float:
        return 2 * self.circle.radius

    def to_dict(self) -> dict[str, Any]:
        """The field as values that JSON can hold."""
        return asdict(self)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Field":
        """Undo `to_dict`, also after a trip through JSON."""
        tuples: dict[str, Any] = {
            "circle": Circle(*values["circle"]),
            "box": tuple(values["box"]),
            "slants": tuple(map(tuple, values["slants"])),
        }
        return cls(**values | tuples)

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which points of the photograph are in view. `x` and `y` broadcast."""
        left, top, right, bottom = self.box
        half_chord_squared = self.circle.radius**2 - (y - self.circle.y) ** 2
        inside = (x - self.circle.x) ** 2 <= half_chord_squared
        for a, b, c in self.slants:
            inside &= a * x <= c - b * y
        return inside & ((x >= left) & (x <= right)) & ((y >= top) & (y <= bottom))

    def mask(self, frame: Frame) -> np.ndarray:
        """Which pixels of a frame are in view."""
        x, y = frame.points_to_photo(np.arange(frame.side_px)[:, None]).T
        return self.contains(x[None, :], y[:, None])


@dataclass(frozen=True)
class Retina:
    """A photograph cropped to the square around its field: what every model starts from."""

    rgb: np.ndarray
    field: Field
    frame: Frame

    @property
    def inside(self) -> np.ndarray:
        return self.field.mask(self.frame)

    def resized(self, side_px: int) -> "Retina":
        rgb = resize(self.rgb, (side_px, side_px))
        return Retina(rgb, self.field, replace(self.frame, side_px=side_px))


def crop_to_field(photo: np.ndarray, field: Field | None = None) -> Retina:
    """Crop 8-bit RGB to its field, and shrink that to at most `CROP_SIDE_PX`.

    What is out of view turns black, so that no model sees a white surround or burnt-in text.
    """
    field = field or find_field(photo)
    window_px = round(field.diameter_px)
    left, top = (round(centre - (window_px - 1) / 2) for centre in field.circle[:2])
    rows, columns = photo.shape[:2]
    frame = Frame((rows, columns), left, top, window_px, min(window_px, CROP_SIDE_PX))
    rgb = cv2.copyTo(frame.image_from_photo(photo), field.mask(frame).view(np.uint8))
    return Retina(rgb, field, frame)


def find_field(photo: np.ndarray) -> Field:
    """Find the field of view in 8-bit RGB: roughly in a small copy, then to a part of a pixel.

    A crop that shows no edge of the field gets the circle through its corners.
    """
    rows, columns = photo.shape[:2]
    step = -(-max(rows, columns) // SEARCH_SIDE_PX)
    if min(rows, columns) < max(SMALLEST_SIDE_PX, 8 * step):
        raise PhotographError(f"too small to measure: {columns} x {rows} px")
    small = cv2.medianBlur(np.ascontiguousarray(photo[::step, ::step]), 3)
    surround = surround_colours(small)
    level = level_over(small, surround)
    dimmest = largest_outline(level > 2)
    if len(dimmest) < 24:
        raise PhotographError("no field of view: the image is blank")
    x, y, width, height = cv2.boundingRect(dimmest)
    # Padding may hide a surround of another colour.
    if hidden := surround_colours(small[y + 1 : y + height - 1, x + 1 : x + width - 1]) - surround:
        surround |= hidden
        level = level_over(small, surround)
    rough = rough_circle(level)
    if rough is None:
        centre, radius = cv2.minEnclosingCircle(dimmest)
        circle = Circle(centre[0] * step, centre[1] * step, (radius + 1) * step)
    else:
        circle = Circle(*np.multiply(rough, step).tolist())
        for reach_px in (2 * step + 0.015 * circle.radius, 2 + 0.006 * circle.radius):
            circle = sharpen(photo, circle, reach_px)
    if 2 * circle.radius < SMALLEST_SIDE_PX:
        raise PhotographError(f"too small to measure: the field is {2 * circle.radius:.0f} px wide")
    cuts = Cuts(photo, surround, circle, level, step)
    field = Field(circle, cuts.box())
    return replace(field, slants=tuple(cuts.slants(field.contains)))
