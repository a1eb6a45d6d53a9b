"""The circle at which the field's light ends, or the ellipse if the picture was squeezed."""

from typing import NamedTuple

import numpy as np

from venule.field.levels import (
    LIT_SHARE,
    brightness,
    largest_outline,
    level_over,
    lit_above,
    sample,
    steepest_fall,
)
from venule.geometry import Circle, fit_circle

# For the rough search, in pixels of the small copy. Tuned on the training photographs.
LIT_SHARES = (LIT_SHARE, 0.04, 0.3)  # tried in turn: for a dark retina, and a light surround
TRIALS = 96  # of random sample consensus
ON_RIM_PX = 1.5
LEAST_SUPPORT = 20  # points on the rim
RADIUS_SHARES = (0.4, 1.2)  # of the lit region's longer side
MOST_SQUEEZE = 2.2  # 16:9 made square is 1.8
ELLIPSE_HANDICAP = 1.25  # it bends to anything, so it must fit so many times a circle's points
LEAST_QUARTER_SHARE = 0.03  # of the points on an ellipse
STEP_PX = 3  # to either side of the rim
LEAST_STEP = 1.6  # times as bright inside as outside; shading, unlike an edge, is gradual
OUTSIDE_RADII = 1.15  # beyond a camera's notch
MOST_OUTSIDE_SHARE = 0.3  # of the outline
SETTLED_SHARE = 0.75  # of the curved outline; with so much on the rim, the search ends

# For the fine search, in the photograph's pixels.
RAYS = 360
MOST_RAY_SAMPLES = 33
LEAST_FALL_SHARE = 0.15  # of the clearer rays' fall
LEAST_FALL = 0.3  # levels from one sample to the next


class Rim(NamedTuple):
    """An upright ellipse, which in most photographs is a circle."""

    x: float
    y: float
    half_width: float
    half_height: float

    @classmethod
    def of(cls, circle: Circle) -> Rim:
        return cls(*circle, circle.radius)

    @property
    def centre(self) -> np.ndarray:
        return np.array(self[:2])

    @property
    def radii(self) -> np.ndarray:
        return np.array(self[2:])

    @property
    def radius(self) -> float:
        """Of the circle around it."""
        return max(self.half_width, self.half_height)

    @property
    def is_round(self) -> bool:
        return self.half_width == self.half_height

    def scaled(self, factor: float) -> Rim:
        return Rim(*(factor * value for value in self))

    def reach(self, xy: np.ndarray) -> np.ndarray:
        """How far out (n, 2) points lie: 0 at the centre, and 1 on the rim."""
        return np.hypot(*((xy - self.centre) / self.radii).T)


def rough_rim(level: np.ndarray) -> Rim | None:
    """The rim along which the light ends abruptly, if there is one, in a small image of levels."""
    best, best_support, bright = None, float(LEAST_SUPPORT), brightness(level)
    for share in LIT_SHARES:
        outline = largest_outline(lit_above(level, share * bright)).astype(np.float32)
        if len(outline) < 2 * LEAST_SUPPORT:
            continue
        curved, extent_px = _curved_part(outline), float(np.ptp(outline, axis=0).max())
        if len(curved) < LEAST_SUPPORT:
            continue
        earlier = best
        for is_round in (True, False):
            consensus = _on_one_circle if is_round else _on_one_ellipse
            agreed = curved[consensus(curved, *np.multiply(RADIUS_SHARES, extent_px))]
            handicap = 1 if is_round else ELLIPSE_HANDICAP
            if len(agreed) <= handicap * best_support:
                continue
            rim = _fit_rim(agreed, is_round=is_round)
            if rim and not is_round and not _is_all_around(rim, agreed):
                continue
            if not rim or (rim.reach(outline) > OUTSIDE_RADII).mean() > MOST_OUTSIDE_SHARE:
                continue
            support = _abrupt_points(level, rim, agreed)
            if support / handicap > max(best_support, len(agreed) / 2, len(curved) / 5):
                best, best_support = rim, support / handicap
                if support * ELLIPSE_HANDICAP > len(curved):
                    return best
        if best is not earlier and best_support > SETTLED_SHARE * len(curved):
            break
    return best


def _curved_part(outline: np.ndarray) -> np.ndarray:
    """An (n, 2) outline without the straight stretches along its bounding box."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    return outline[((outline > low + 1) & (outline < high - 1)).all(axis=1)]


def _is_all_around(rim: Rim, xy: np.ndarray) -> bool:
    """An arc or two fit many ellipses, so one needs points in each of its quarters."""
    quarters = (xy > rim.centre) @ (1, 2)
    return bool(np.bincount(quarters, minlength=4).min() > LEAST_QUARTER_SHARE * len(xy))


def _abrupt_points(level: np.ndarray, rim: Rim, xy: np.ndarray) -> int:
    """At how many of a rim's (n, 2) points the light ends in a step."""
    outward = STEP_PX * (xy - rim.centre) / rim.radii
    inner, outer = (sample(level, (xy + way * outward)[None])[0] for way in (-1, 1))
    return int((inner > LEAST_STEP * outer + 1).sum())


def _fit_rim(xy: np.ndarray, *, is_round: bool) -> Rim | None:
    """The least-squares circle or upright ellipse through (n, 2) points, if they curve like one."""
    xy = xy.astype(float)
    if is_round:
        return Rim.of(fit_circle(xy))
    rim = Rim(*_ellipses(xy[None])[0].tolist())
    return rim if rim.radius < MOST_SQUEEZE * min(rim.radii) else None


def _on_one_circle(xy: np.ndarray, least_radius: float, most_radius: float) -> np.ndarray:
    """Which of (n, 2) points lie on the circle that has most of them.

    By random sample consensus, so that notches, text and dark sectors do not pull the circle.
    """
    points = xy @ (1, 1j)
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, TRIALS))]
    with np.errstate(all="ignore"):  # three points on a line have no circle
        ratio = (c - a) / (b - a)
        centres = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    radii = abs(centres - a)
    plausible = (radii > least_radius) & (radii < most_radius)
    return _most_agreed(abs(points - centres[plausible, None]) - radii[plausible, None])


def _on_one_ellipse(xy: np.ndarray, least_radius: float, most_radius: float) -> np.ndarray:
    picks = np.random.default_rng(0).integers(len(xy), size=(TRIALS, 5))  # one more than it needs
    ellipses = _ellipses(xy[picks].astype(float))
    longer = ellipses[:, 2:].max(axis=1)
    x, y, half_width, half_height = ellipses[(longer > least_radius) & (longer < most_radius)].T
    across, down = (xy[:, :1] - x) / half_width, (xy[:, 1:] - y) / half_height
    return _most_agreed(((np.hypot(across, down) - 1) * np.sqrt(half_width * half_height)).T)


def _most_agreed(misses_px: np.ndarray) -> np.ndarray:
    """From each trial's distance to each point, which points are near in the best trial."""
    near = abs(misses_px) < ON_RIM_PX
    return near[near.sum(axis=1).argmax()] if len(near) else np.zeros(near.shape[1], bool)


def _ellipses(xy: np.ndarray) -> np.ndarray:
    """For each set of (sets, n, 2) points, the four numbers of a `Rim`; NaN if it is no ellipse."""
    middle = xy.mean(axis=1)
    x, y = np.moveaxis(xy - middle[:, None], 2, 0)
    # x² + k y² = 2 x0 x + 2 k y0 y + rest is linear in k, x0, k y0 and rest.
    terms = np.stack([-(y**2), 2 * x, 2 * y, np.ones_like(x)], axis=2)
    k, x0, k_y0, rest = (np.linalg.pinv(terms) @ (x**2)[..., None])[..., 0].T
    with np.errstate(all="ignore"):
        y0 = k_y0 / k
        half_width = np.sqrt(rest + x0**2 + k * y0**2)
        half_height = half_width / np.sqrt(k)
    half_width[~(half_height > 0)] = np.nan
    return np.column_stack([x0 + middle[:, 0], y0 + middle[:, 1], half_width, half_height])


def sharpen(photo: np.ndarray, rim: Rim, reach_px: float) -> Rim:
    """Fit again, to the edge as rays that reach so far across the rim find it in the photograph."""
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    on_rim = rim.centre + rim.radii * outward
    offsets = np.linspace(-reach_px, reach_px, min(2 * round(reach_px) + 1, MOST_RAY_SAMPLES))
    xy = np.dstack([on_rim[:, [axis]] + outward[:, [axis]] * offsets for axis in (0, 1)])
    rays = sample(photo, xy)
    ends = xy[:, (0, -1)]
    whole = ((ends >= 0) & (ends <= np.array(photo.shape[1::-1]) - 1)).all(axis=(1, 2))
    if not whole.any():
        return rim
    beyond = tuple(np.median(rays[whole, -1], axis=0))
    found, fall = steepest_fall(level_over(rays, {beyond}), offsets)
    clear = whole & (fall > max(LEAST_FALL_SHARE * np.percentile(fall, 90), LEAST_FALL))
    edge = (on_rim + found[:, None] * outward)[clear]
    if len(edge) < RAYS / 12:
        return rim
    kept = edge
    for _ in range(4):  # each fit leaves out what the last one missed by far
        rim = _fit_rim(kept, is_round=rim.is_round) or rim
        misses_px = abs(rim.reach(edge) - 1) * rim.radius
        kept = edge[misses_px <= 4 * np.median(misses_px) + 0.5]
    return rim
