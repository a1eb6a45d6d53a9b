"""A label image at the scale and in the pose in which its vessels are traced."""

from dataclasses import dataclass, replace
from functools import reduce
from math import floor

import cv2
import numpy as np

from venule.geometry import Circle
from venule.labels import ARTERY, VEIN
from venule.tracing.false_crossings import doubt_false_crossings

FULL = 255
DISC_RADIUS_PX = 56  # a larger image shrinks towards this, by a whole factor
THINNEST_PX = 3.5  # but its mean vessel stays this wide
LARGEST_FACTOR = 15  # 15² pixels can still be counted in 8 bits
OUTLINE_PX = 1.8  # pixels of outline to each of a vessel's length, on average over all angles
TIE_BREAKER_PX = 0.2637  # keeps whole and half pixels, which users type, clear of a rounding tie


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
        """The side of one of its pixels, in the photograph's."""
        return abs(self.x_step)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points.real * self.x_step + points.imag * self.y_step

    def from_photo[Points: (complex, np.ndarray)](self, points: Points) -> Points:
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
    """Crop labels to the field of view, turn them to a standard pose, and shrink them.

    The pose and the shrunk grid both start from the disc, so that neither moves with the view.

    Args:
        labels: (rows, columns) of the codes of `venule.labels`.
        view: Which of those pixels show retina, as booleans; None for all.
        disc: The optic disc, in the same pixels.
        radius_px: Its radius, or what stands in for that.
    """
    seen = np.ones(labels.shape, np.uint8) if view is None else view.view(np.uint8)
    left, top, columns, rows = cv2.boundingRect(seen)
    box = np.s_[top : top + rows, left : left + columns]
    canvas = Canvas(
        {"labels": labels[box] * seen[box], "view": seen[box]}, complex(left, top), 1, 1j
    )
    canvas = _by_kind(_posed(canvas, disc))
    return _shrunk(canvas, _shrink_factor(canvas.layers["vessel"], radius_px), disc)


def _by_kind(canvas: Canvas) -> Canvas:
    """With a layer of 0 and 1 for each kind in place of the labels."""
    labels = doubt_false_crossings(canvas.layers["labels"])
    artery, vein = labels & ARTERY, (labels & VEIN > 0).view(np.uint8)
    layers = {
        "artery": artery,
        "vein": vein,
        "crossing": artery & vein,
        "vessel": (labels > 0).view(np.uint8),
        "view": canvas.layers["view"],
    }
    return replace(canvas, layers=layers)


def _posed(canvas: Canvas, disc: Circle | None) -> Canvas:
    """Mirrored until the vessels' centroid is in one octant.

    Thinning favours some directions. In this pose, an eye and its mirror image are traced alike.
    """
    layers, origin, x_step, y_step = canvas.layers, canvas.origin, canvas.x_step, canvas.y_step
    vessel = (layers["labels"] > 0).view(np.uint8)
    rows, columns = vessel.shape
    middle = complex(disc.x, disc.y) - origin if disc else complex(columns - 1, rows - 1) / 2
    per_column, per_row = (
        cv2.reduce(vessel, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for axis in (0, 1)
    )
    lean_x = per_column @ (np.arange(columns) - middle.real)
    lean_y = per_row @ (np.arange(rows) - middle.imag)
    if lean_x < 0:
        layers = {name: cv2.flip(layer, 1) for name, layer in layers.items()}
        origin, x_step = origin + columns - 1, -x_step
    if lean_y < 0:
        layers = {name: cv2.flip(layer, 0) for name, layer in layers.items()}
        origin, y_step = origin + (rows - 1) * 1j, -y_step
    if abs(lean_x) < abs(lean_y):
        layers = {name: cv2.transpose(layer) for name, layer in layers.items()}
        x_step, y_step = y_step, x_step
    return Canvas(layers, origin, x_step, y_step)


def _shrink_factor(vessel: np.ndarray, radius_px: float) -> int:
    if radius_px < 2 * DISC_RADIUS_PX:
        return 1
    area = cv2.countNonZero(vessel)
    core = cv2.erode(vessel, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    width_px = OUTLINE_PX * area / max(area - cv2.countNonZero(core), 1)
    return max(1, int(min(radius_px / DISC_RADIUS_PX, width_px / THINNEST_PX, LARGEST_FACTOR)))


def _shrunk(canvas: Canvas, factor: int, disc: Circle | None) -> Canvas:
    """From layers of 0 and 1 to the shares of larger pixels."""
    anchor = canvas.from_photo(complex(disc.x, disc.y)) if disc else 0j
    before, above = (-floor(at + TIE_BREAKER_PX) % factor for at in (anchor.real, anchor.imag))
    layers = {}
    for name, layer in canvas.layers.items():
        below, after = -np.add(layer.shape, (above, before)) % factor
        whole = cv2.copyMakeBorder(layer, above, below, before, after, cv2.BORDER_CONSTANT)
        layers[name] = _block_shares(whole, factor)
    first_centre = np.array((factor - 1) / 2 * (1 + 1j) - complex(before, above))
    origin = complex(canvas.to_photo(first_centre))
    return Canvas(layers, origin, canvas.x_step * factor, canvas.y_step * factor)


def _block_shares(mask: np.ndarray, side_px: int) -> np.ndarray:
    """The share of each block that is set. Adding whole rows is far faster than resizing."""
    for _ in range(2):  # down the blocks, and then along them
        mask = cv2.transpose(reduce(cv2.add, (mask[row::side_px] for row in range(side_px))))
    return cv2.convertScaleAbs(mask, alpha=FULL / side_px**2)
