"""The camera's field of view: finding it, and cropping a photograph to it."""

from dataclasses import dataclass, replace
from functools import reduce

import cv2
import numpy as np

from venule.errors import PhotographError
from venule.geometry import Circle, Frame, fit_circle, resize

SEARCH_SIDE_PX = 400
CROP_SIDE_PX = 1024
SMALLEST_SIDE_PX = 32
LIT_SHARES = (0.12, 0.04, 0.3)  # of the retina's brightness; tried in turn
RAYS = 360

Colours = set[tuple[float, ...]]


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
    surround = _surround_colours(small)
    level = _level(small, surround)
    dimmest = _outline(level > 2)
    if len(dimmest) < 24:
        raise PhotographError("no field of view: the image is blank")
    x, y, width, height = cv2.boundingRect(dimmest)
    # Padding may hide a surround of another colour.
    if hidden := _surround_colours(small[y + 1 : y + height - 1, x + 1 : x + width - 1]) - surround:
        surround |= hidden
        level = _level(small, surround)
    rough = _rough_circle(level)
    if rough is None:
        centre, radius = cv2.minEnclosingCircle(dimmest)
        circle = Circle(centre[0] * step, centre[1] * step, (radius + 1) * step)
    else:
        circle = Circle(*np.multiply(rough, step).tolist())
        for reach_px in (2 * step + 0.015 * circle.radius, 2 + 0.006 * circle.radius):
            circle = _sharpen(photo, circle, reach_px)
    if 2 * circle.radius < SMALLEST_SIDE_PX:
        raise PhotographError(f"too small to measure: the field is {2 * circle.radius:.0f} px wide")
    return Field(circle, _box(photo, surround, circle, level, step))


def _surround_colours(small: np.ndarray) -> Colours:
    """Black, and the colour of each corner that is flat and could not be retina."""
    colours: Colours = {(0, 0, 0)}
    for rows in (np.s_[:4], np.s_[-4:]):
        for columns in (np.s_[:4], np.s_[-4:]):
            corner = np.sort(small[rows, columns].reshape(-1, 3), axis=0)
            low, middle, high = corner[len(corner) * np.array([1, 2, 3]) // 4]
            red, green, blue = middle.tolist()
            if (high - low).max() <= 6 and red - min(green, blue) <= 12:
                colours.add((red, green, blue))
    return colours


def _level(rgb: np.ndarray, surround: Colours) -> np.ndarray:
    """How far each pixel's colour is from the nearest of the surround's."""
    gaps = (cv2.absdiff(rgb, np.array([*colour, 0.0])) for colour in surround)
    return reduce(cv2.min, (reduce(cv2.max, cv2.split(gap)) for gap in gaps))


def _outline(lit: np.ndarray) -> np.ndarray:
    """The (n, 2) outline of the largest region, without strokes of text or frames."""
    solid = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(outlines, key=cv2.contourArea, default=np.zeros((0, 1, 2), np.int32))[:, 0]


def _brightness(level: np.ndarray) -> float:
    sample = level[::3, ::3]
    return float(np.percentile(sample[sample > 2], 70)) if (sample > 2).any() else 0.0


def _rough_circle(level: np.ndarray) -> Circle | None:
    """The circle along which the light ends abruptly, if there is one."""
    best, best_support, brightness = None, 20, _brightness(level)
    for share in LIT_SHARES:
        outline = _outline(level > max(2, share * brightness)).astype(np.float32)
        if len(outline) < 40:
            continue
        low, high = outline.min(axis=0), outline.max(axis=0)
        curved = outline[((outline > low + 1) & (outline < high - 1)).all(axis=1)]
        if len(curved) < 20:
            continue
        agreed = _most_on_one_circle(curved, extent=float((high - low).max()))
        if len(agreed) <= best_support:
            continue
        circle = fit_circle(agreed.astype(float))
        if (np.hypot(*(outline - circle[:2]).T) > 1.15 * circle.radius).mean() > 0.3:
            continue
        outward = 3 * (agreed - circle[:2]) / circle.radius
        inner, outer = (_sample(level, (agreed + way * outward)[None])[0] for way in (-1, 1))
        support = int((inner > 1.6 * outer + 1).sum())  # shading, unlike an edge, is gradual
        if support > max(best_support, len(agreed) / 2, len(curved) / 5):
            best, best_support = circle, support
            if support > 0.75 * len(curved):
                break
    return best


def _most_on_one_circle(points: np.ndarray, extent: float) -> np.ndarray:
    """Random sample consensus, so that notches, text and dark sectors do not pull the circle."""
    a, b, c = (points @ (1, 1j))[np.random.default_rng(0).integers(len(points), size=(3, 96))]
    with np.errstate(all="ignore"):  # three points on a line have no circle
        ratio = (c - a) / (b - a)
        centres = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    radii = abs(centres - a)
    plausible = (radii > 0.4 * extent) & (radii < 1.2 * extent)
    if not plausible.any():
        return points[:0]
    near = abs(abs(points @ (1, 1j) - centres[plausible, None]) - radii[plausible, None]) < 1.5
    return points[near[near.sum(axis=1).argmax()]]


def _sample(image: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return cv2.remap(image, xy.astype(np.float32), None, cv2.INTER_LINEAR)  # black beyond the edge


def _steepest_fall(profiles: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of levels, the offset at which it falls fastest, and by how much."""
    smooth = cv2.GaussianBlur(profiles.astype(np.float32), (7, 1), 1, None, 0, cv2.BORDER_REPLICATE)
    fall = -np.diff(smooth)
    peak = fall.max(axis=1, keepdims=True)
    near = abs(np.arange(fall.shape[1]) - fall.argmax(axis=1, keepdims=True)) <= 4
    weight = (fall - peak / 2).clip(0) * near + 1e-9
    return weight @ (offsets[1:] + offsets[:-1]) / 2 / weight.sum(axis=1), peak[:, 0]


def _sharpen(photo: np.ndarray, circle: Circle, reach_px: float) -> Circle:
    """Fit again, to the edge as rays across it find it in the photograph's own pixels."""
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = np.linspace(-reach_px, reach_px, min(2 * round(reach_px) + 1, 33))
    xy = circle[:2] + (circle.radius + offsets)[:, None] * outward[:, None]
    rays = _sample(photo, xy)
    whole = ((xy >= 0) & (xy <= np.array(photo.shape[1::-1]) - 1)).all(axis=(1, 2))
    if not whole.any():
        return circle
    beyond = tuple(np.median(rays[whole, -1], axis=0))
    found, fall = _steepest_fall(_level(rays, {beyond}), offsets)
    clear = whole & (fall > max(0.15 * np.percentile(fall, 90), 0.3))
    edge = (circle[:2] + (circle.radius + found)[:, None] * outward)[clear]
    if len(edge) < RAYS / 12:
        return circle
    kept = edge
    for _ in range(3):
        circle = fit_circle(kept)
        misses = abs(np.hypot(*(edge - circle[:2]).T) - circle.radius)
        kept = edge[misses <= 4 * np.median(misses) + 0.5]
    return fit_circle(kept)


def _box(
    photo: np.ndarray, surround: Colours, circle: Circle, level: np.ndarray, step: int
) -> tuple[float, float, float, float]:
    """Where straight edges cut the circle. A dark sector has none, and stays in view."""
    centre, size = np.array(circle[:2]), np.array(photo.shape[1::-1])
    low, high = (np.clip(centre + way * circle.radius, -0.5, size - 0.5) for way in (-1, 1))
    box = [*low.tolist(), *high.tolist()]
    x, y, radius = (round(value / step) for value in circle)
    lit = cv2.circle(np.zeros_like(level), (x, y), radius, 1, cv2.FILLED).view(bool)
    lit &= level > max(2, LIT_SHARES[0] * _brightness(level))
    reach_px = 2 * step + 2 + round(0.015 * circle.radius)
    offsets = np.arange(-reach_px, reach_px + 1)
    for side, (axis, way) in enumerate(((0, -1), (1, -1), (0, 1), (1, 1))):
        counts = lit.sum(axis=axis)
        last_lit = step * np.flatnonzero(counts >= 0.15 * counts.max())[-1 if way > 0 else 0]
        distance = abs(last_lit - centre[axis]) + step
        if distance > circle.radius - step - 1:
            continue
        chord = centre[1 - axis] + np.linspace(-1, 1, 64) * np.sqrt(circle.radius**2 - distance**2)
        xy = np.dstack(np.meshgrid(last_lit + way * offsets, chord.clip(0, size[1 - axis] - 1)))
        profiles = _level(_sample(photo, xy[..., ::-1] if axis else xy), surround)
        found = _steepest_fall(profiles, offsets)[0][profiles[:, 0] > 2.0 * profiles[:, -1] + 2]
        if len(found) > 0.4 * len(chord):
            early, middle, late = np.percentile(found, (30, 50, 70)).tolist()
            if late - early < 1 + 0.008 * circle.radius:  # straight, if a little tilted
                box[side] = way * min(way * int(last_lit) + middle, way * box[side])
    left, top, right, bottom = box
    return left, top, right, bottom
