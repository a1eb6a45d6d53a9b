"""The camera's field of view: finding it, and cropping a photograph to it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.geometry import Circle, Frame, resize

SEARCH_SIDE_PX = 600
CROP_SIDE_PX = 1024


@dataclass(frozen=True)
class Field:
    """A circle, less what the sensor's edges cut off, in the photograph's pixels."""

    circle: Circle
    box: tuple[float, float, float, float]  # left, top, right, bottom

    @property
    def diameter_px(self) -> float:
        return 2 * self.circle.radius

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which points of the photograph are in view. `x` and `y` broadcast."""
        left, top, right, bottom = self.box
        half_chord_squared = self.circle.radius**2 - (y - self.circle.y) ** 2
        in_circle = (x - self.circle.x) ** 2 <= half_chord_squared
        return in_circle & ((x >= left) & (x <= right)) & ((y >= top) & (y <= bottom))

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
    """Crop 8-bit RGB to its field, and shrink that to at most `CROP_SIDE_PX`."""
    field = field or find_field(photo)
    window_px = round(field.diameter_px)
    left, top = (round(centre - (window_px - 1) / 2) for centre in field.circle[:2])
    rows, columns = photo.shape[:2]
    frame = Frame((rows, columns), left, top, window_px, min(window_px, CROP_SIDE_PX))
    return Retina(frame.image_from_photo(photo), field, frame)


def find_field(photo: np.ndarray) -> Field:
    """Find the field of view in 8-bit RGB."""
    step = -(-max(photo.shape[:2]) // SEARCH_SIDE_PX)
    small = np.ascontiguousarray(photo[::step, ::step])
    brightness = cv2.medianBlur(small.max(axis=2), 3)
    dark, bright = np.percentile(brightness, (2, 75))
    lit = (brightness > dark + max(3, 0.12 * (bright - dark))).astype(np.uint8)
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines or max(map(len, outlines)) < 50:
        raise PhotographError("no field of view: the image is blank")
    outline = max(outlines, key=cv2.contourArea)[:, 0].astype(float)
    low, high = outline.min(axis=0), outline.max(axis=0)
    curved = outline[((outline > low + 1) & (outline < high - 1)).all(axis=1)]
    x, y, radius = _fit_circle(curved) if len(curved) > 30 else _circle_around(low, high)
    (left, top), (right, bottom) = (low - 0.5) * step, (high + 0.5) * step
    return Field(Circle(x * step, y * step, (radius + 0.5) * step), (left, top, right, bottom))


def _circle_around(low: np.ndarray, high: np.ndarray) -> Circle:
    return Circle(*(low + high) / 2, float(np.hypot(*(high - low))) / 2)


def _fit_circle(points: np.ndarray) -> Circle:
    """The circle that most points agree on, so that notches and dark sectors do not pull it."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    squares = (points**2).sum(axis=1)
    triples = np.random.default_rng(0).integers(len(points), size=(64, 3, 1))[..., 0]
    guesses = (np.linalg.pinv(terms[triples]) @ squares[triples][..., None])[..., 0]
    radii = np.sqrt(np.abs(guesses[:, 2] + (guesses[:, :2] ** 2).sum(axis=1)))
    near = abs(np.linalg.norm(points - guesses[:, None, :2], axis=2) - radii[:, None]) < 1.5
    agreed = near[near.sum(axis=1).argmax()]
    x, y, rest = np.linalg.lstsq(terms[agreed], squares[agreed])[0]
    return Circle(float(x), float(y), float(np.sqrt(rest + x * x + y * y)))
