"""The camera's field of view: finding it, and cropping a photograph to it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.field.cuts import CutFinder, Slant
from venule.field.levels import (
    Colours,
    could_be_retina,
    largest_outline,
    level_over,
    lit_above,
    small_copy,
    surround_colours,
)
from venule.field.rim import Rim, rough_rim, sharpen
from venule.field.several import shows_several_fields
from venule.geometry import Circle, Frame, resize

SEARCH_SIDE_PX = 400  # the longer side of the small copy, at most
CROP_SIDE_PX = 1024
SMALLEST_SIDE_PX = 32
LEAST_OUTLINE_PX = 24  # in the small copy; a shorter outline is a speck
REACH_RADII = (0.015, 0.006)  # how far the rim may be off before its first and its second fine fit


@dataclass(frozen=True)
class Field:
    """A circle, less what the sensor's edges cut off, in the photograph's pixels.

    Attributes:
        circle: The field's rim, or the circle around it if that is not round or does not show.
        box: The left, top, right and bottom of what is in view.
        slants: The sensor's edges in a photograph that was turned.
        aspect: The rim's width over its height: 1 unless the picture was squeezed.
        has_rim: False for a crop that shows no edge of the camera's field.
    """

    circle: Circle
    box: tuple[float, float, float, float]
    slants: tuple[Slant, ...] = ()
    aspect: float = 1.0
    has_rim: bool = True

    @property
    def diameter_px(self) -> float:
        return 2 * self.circle.radius

    @property
    def shares(self) -> tuple[float, float]:
        """The rim's width and height, as shares of `diameter_px`."""
        return min(self.aspect, 1), min(1 / self.aspect, 1)

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which points of the photograph are in view. `x` and `y` broadcast."""
        left, top, right, bottom = self.box
        across, down = self.shares
        half_chord_squared = self.circle.radius**2 - ((y - self.circle.y) / down) ** 2
        off_centre_squared = ((x - self.circle.x) / across) ** 2
        # The box is tested on each axis alone, so that a whole grid is compared only once.
        off_centre_squared = np.where((x >= left) & (x <= right), off_centre_squared, np.inf)
        half_chord_squared = np.where((y >= top) & (y <= bottom), half_chord_squared, -1)
        inside = off_centre_squared <= half_chord_squared
        for a, b, c in self.slants:
            inside &= a * x <= c - b * y
        return inside

    def mask(self, frame: Frame) -> np.ndarray:
        """Which pixels of a frame are in view, as booleans of its shape."""
        x, y = frame.points_to_photo(np.arange(frame.side_px)[:, None]).T
        return self.contains(x[None, :], y[:, None])


@dataclass(frozen=True)
class Retina:
    """A photograph cropped to the square around its field: what every model starts from.

    Attributes:
        rgb: uint8 of shape (side, side, 3), black where it is out of view.
        field: The field of view, in the photograph's pixels.
        frame: Where `rgb` lies in the photograph.
    """

    rgb: np.ndarray
    field: Field
    frame: Frame

    @property
    def inside(self) -> np.ndarray:
        """Which pixels of `rgb` are in view."""
        return self.field.mask(self.frame)

    def resized(self, side_px: int) -> Retina:
        """The same crop with another number of pixels."""
        rgb = resize(self.rgb, (side_px, side_px))
        return Retina(rgb, self.field, replace(self.frame, side_px=side_px))

    def unsqueezed(self) -> Retina:
        """With the field stretched round again, for grading. Its points are no longer true."""
        if self.field.aspect == 1:
            return self
        shares, centre = np.array(self.field.shares), np.array(self.field.circle[:2])
        shift = centre * (1 - shares)  # a stretched point was at point * shares + shift
        box = (np.reshape(self.field.box, (2, 2)) - shift) / shares
        slants = [(*(shares * (a, b)), c - shift @ (a, b)) for a, b, c in self.field.slants]
        field = Field(self.field.circle, tuple(box.ravel().tolist()), tuple(slants))
        back = np.column_stack(
            [np.diag(shares), self.frame.points_from_photo(centre) * (1 - shares)]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return Retina(
            cv2.warpAffine(self.rgb, back, self.rgb.shape[:2], flags=flags), field, self.frame
        )


def crop_to_field(photo: np.ndarray, field: Field | None = None) -> Retina:
    """Crop a photograph to its field, and shrink that to at most `CROP_SIDE_PX`.

    What is out of view turns black, so that no model sees a white surround or burnt-in text.

    Args:
        photo: RGB as uint8 of shape (rows, columns, 3).
        field: Its field of view, if that is known already.

    Raises:
        PhotographError: As `find_field` does.
    """
    field = field or find_field(photo)
    rows, columns = photo.shape[:2]
    window = Frame.around(field.circle[:2], field.diameter_px, (rows, columns))
    frame = replace(window, side_px=min(window.window_px, CROP_SIDE_PX))
    rgb = cv2.copyTo(frame.image_from_photo(photo), field.mask(frame).view(np.uint8))
    return Retina(rgb, field, frame)


def find_field(photo: np.ndarray) -> Field:
    """Find the field of view: roughly in a small copy, and then to a part of a pixel.

    Args:
        photo: RGB as uint8 of shape (rows, columns, 3).

    Returns:
        The field. A crop that shows no edge of it gets the circle through its corners.

    Raises:
        PhotographError: If the picture is blank, is tiny, or shows more than one retina.
    """
    rows, columns = photo.shape[:2]
    step = -(-max(rows, columns) // SEARCH_SIDE_PX)
    if min(rows, columns) < max(SMALLEST_SIDE_PX, 8 * step):
        raise PhotographError(f"too small to measure: {columns} x {rows} px", "too_small")
    small = cv2.medianBlur(small_copy(photo, step), 3)
    surround, level, dimmest = _apart_from_surround(small)
    rough = rough_rim(level)
    if rough is None and any(map(could_be_retina, surround)):  # as in a crop's smooth corners
        surround = {colour for colour in surround if not could_be_retina(colour)}
        level = level_over(small, surround)
        dimmest = largest_outline(lit_above(level))
    if shows_several_fields(small, level, rough):
        problem = "two or more retinas in one picture, as on a page or in a stereo pair"
        # With no rim to go by, the parts may as well be a face and a hand.
        ending = ": save each alone" if rough else "; or not a colour fundus photograph"
        raise PhotographError(problem + ending, "two_fields")
    if rough is None:
        (x, y), radius = cv2.minEnclosingCircle(dimmest)
        rim = Rim.of(Circle(x, y, radius + 1)).scaled(step)
    else:
        rim = rough.scaled(step)
        for slack_px, share in zip((2 * step, 2), REACH_RADII, strict=True):
            rim = sharpen(photo, rim, slack_px + share * rim.radius)
    if 2 * rim.radius < SMALLEST_SIDE_PX:
        problem = f"too small to measure: the field is {2 * rim.radius:.0f} px wide"
        raise PhotographError(problem, "too_small")
    cuts = CutFinder(photo, surround, rim, level, step)
    circle, aspect = Circle(rim.x, rim.y, rim.radius), rim.half_width / rim.half_height
    field = Field(circle, cuts.box(), aspect=aspect, has_rim=rough is not None)
    return replace(field, slants=tuple(cuts.slants(field.contains)))


def _apart_from_surround(small: np.ndarray) -> tuple[Colours, np.ndarray, np.ndarray]:
    """The surround's colours, each pixel's level over them, and the outline of all that differs."""
    surround = surround_colours(small)
    level = level_over(small, surround)
    dimmest = largest_outline(lit_above(level))
    if len(dimmest) < LEAST_OUTLINE_PX:
        raise PhotographError("no field of view: the image is blank", "blank")
    x, y, width, height = cv2.boundingRect(dimmest)
    # Padding may hide a surround of another colour.
    if hidden := surround_colours(small[y + 1 : y + height - 1, x + 1 : x + width - 1]) - surround:
        surround |= hidden
        level = level_over(small, surround)
    return surround, level, dimmest
