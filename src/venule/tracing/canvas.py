"""A label image at the scale and in the pose in which its vessels are traced."""

from dataclasses import dataclass
from math import floor
from typing import TypeVar

import cv2
import numpy as np

from venule.geometry import Circle, resize
from venule.labels import ARTERY, CROSSING, VEIN
from venule.tracing.false_crossings import doubt_false_crossings

Points = TypeVar("Points", complex, np.ndarray)

FULL = 255
DISC_RADIUS_PX = 56  # a larger image shrinks towards this, by a whole factor
THINNEST_PX = 3.5  # but its mean vessel stays this wide


@dataclass(frozen=True)
class Canvas:
    """Each layer holds the share of a pixel, from 0 to `FULL`, that something covers.

    Shrinking by area keeps every width. Points are complex here: x + iy.
    """

    layers: dict[str, np.ndarray]  # artery, vein, vessel, crossing, view
    origin: complex  # where pixel (0, 0) lies in the photograph
    x_step: complex  # and one step along each axis
    y_step: complex

    @property
    def pixel_px(self) -> float:
        return abs(self.x_step)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points.real * self.x_step + points.imag * self.y_step

    def from_photo(self, points: Points) -> Points:
        offsets = points - self.origin
        return (offsets / self.x_step).real + 1j * (offsets / self.y_step).real

    def sample(self, layer: str, points: np.ndarray) -> np.ndarray:
        """A layer at points of the photograph; zero beyond its edges."""
        rows, columns = self.layers[layer].shape
        pixels = self.from_photo(points).round()
        x, y = pixels.real.clip(0, columns - 1), pixels.imag.clip(0, rows - 1)
        return self.layers[layer][y.astype(int), x.astype(int)] * (x + 1j * y == pixels)


def make_canvas(
    labels: np.ndarray, view: np.ndarray | None, disc: Circle | None, radius_px: float
) -> Canvas:
    """Crop label codes to the boolean `view`, turn them to a standard pose, and shrink them.

    Thinning favours some directions. The pose puts the vessels' centroid in one octant, so a
    left eye and its mirror image are traced alike. The pose and the shrunk grid both start from
    the disc, so that neither moves with the view.
    """
    seen = np.ones(labels.shape, np.uint8) if view is None else view.view(np.uint8)
    left, top, columns, rows = cv2.boundingRect(seen)
    seen = seen[top : top + rows, left : left + columns]
    labels = labels[top : top + rows, left : left + columns] * seen
    vessel = _where(labels)
    per_column, per_row = (
        cv2.reduce(vessel, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for axis in (0, 1)
    )
    middle = (disc.x - left, disc.y - top) if disc else ((columns - 1) / 2, (rows - 1) / 2)
    lean_x, lean_y = (
        n @ (np.arange(len(n)) - at) for n, at in zip((per_column, per_row), middle, strict=True)
    )
    origin, x_step, y_step = complex(left, top), 1 + 0j, 1j
    both = [labels, seen]
    if lean_x < 0:
        both, origin, x_step = [cv2.flip(a, 1) for a in both], origin + columns - 1, -x_step
    if lean_y < 0:
        both, origin, y_step = [cv2.flip(a, 0) for a in both], origin + (rows - 1) * 1j, -y_step
    if abs(lean_x) < abs(lean_y):
        both, x_step, y_step = [cv2.transpose(a) for a in both], y_step, x_step
    factor = _shrink_factor(vessel, radius_px)
    labels, seen = doubt_false_crossings(both[0]), both[1]
    layers = {
        "artery": _where(labels, ARTERY, CROSSING),
        "vein": _where(labels, VEIN, CROSSING),
        "crossing": _where(labels, CROSSING),
        "vessel": _where(labels),
        "view": _where(seen),
    }
    anchor = Canvas({}, origin, x_step, y_step).from_photo(complex(*disc[:2])) if disc else 0j
    # The odd offset keeps whole and half pixels, which users type, clear of a rounding tie.
    before, above = (-floor(at + 0.2637) % factor for at in (anchor.real, anchor.imag))
    layers = {name: _shrunk(layer, factor, before, above) for name, layer in layers.items()}
    origin += (x_step + y_step) * (factor - 1) / 2 - before * x_step - above * y_step
    return Canvas(layers, origin, x_step * factor, y_step * factor)


def _where(labels: np.ndarray, *codes: int) -> np.ndarray:
    """`FULL` at the given codes, or at all but the background."""
    if not codes:
        return cv2.threshold(labels, 0, FULL, cv2.THRESH_BINARY)[1]
    return cv2.LUT(labels, np.isin(np.arange(256), codes) * np.uint8(FULL))


def _shrink_factor(vessel: np.ndarray, radius_px: float) -> int:
    if radius_px < 2 * DISC_RADIUS_PX:
        return 1
    area = cv2.countNonZero(vessel)
    core = cv2.erode(vessel, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    width_px = 1.8 * area / max(area - cv2.countNonZero(core), 1)
    return max(1, int(min(radius_px / DISC_RADIUS_PX, width_px / THINNEST_PX, 16)))


def _shrunk(layer: np.ndarray, factor: int, before: int, above: int) -> np.ndarray:
    if factor == 1:
        return layer
    below, after = -np.add(layer.shape, (above, before)) % factor
    whole = cv2.copyMakeBorder(layer, above, below, before, after, cv2.BORDER_CONSTANT)
    return resize(whole, (whole.shape[0] // factor, whole.shape[1] // factor))
