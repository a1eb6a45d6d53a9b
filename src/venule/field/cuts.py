"""Where straight edges cut the field's rim. A dark sector has none, and stays in view."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from venule.field.levels import (
    BAND_SHARE,
    LIT_SHARE,
    NOISE_LEVEL,
    Colours,
    brightness,
    largest_outline,
    level_over,
    lit_above,
    sample,
    steepest_fall,
)
from venule.field.rim import ON_RIM_PX, OUTSIDE_RADII, Rim

# Tuned on the training photographs.
BAND_PX = 3  # how far beyond its edge a band is looked at, in the small copy
LEAST_CHORD_SHARE = 0.15  # of the longest lit row or column; a shorter one is a notch
LEAST_WEDGE_SHARE = 0.003  # of the field
LEAST_SLANT_RADII = 0.45  # a shorter straight stretch may be a piece of the rim
RAYS = 64
REACH_RADII = 0.015  # how far the rays reach to either side of an edge
LEAST_STEP = 2.0  # times as bright inside as outside
LEAST_ABRUPT_SHARE = 0.4  # of the rays
MOST_WAVER_RADII = 0.008

Slant = tuple[float, float, float]  # (a, b, c): in view where a x + b y <= c


@dataclass(frozen=True)
class CutFinder:
    """Finds the edges roughly in `level`, which has every `step`th pixel, and then in the photo."""

    photo: np.ndarray
    surround: Colours
    rim: Rim
    level: np.ndarray
    step: int

    def box(self) -> tuple[float, float, float, float]:
        """The cuts along the picture's own axes: left, top, right, bottom."""
        size = np.array(self.photo.shape[1::-1])
        left, top = np.clip(self.rim.centre - self.rim.radii, -0.5, size - 0.5).tolist()
        right, bottom = np.clip(self.rim.centre + self.rim.radii, -0.5, size - 0.5).tolist()
        return (
            max([left, *self._cuts(axis=0, way=-1)]),
            max([top, *self._cuts(axis=1, way=-1)]),
            min([right, *self._cuts(axis=0, way=1)]),
            min([bottom, *self._cuts(axis=1, way=1)]),
        )

    def slants(self, in_box: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Iterator[Slant]:
        """The straight stretches of the lit outline, beyond which a wedge of the box is dark."""
        lit = self._lit[-1]
        y, x = (self.step * axis for axis in np.ogrid[: lit.shape[0], : lit.shape[1]])
        inside = in_box(x, y)
        dark, least_px = inside & ~lit, LEAST_WEDGE_SHARE * np.count_nonzero(inside)
        if np.count_nonzero(dark) < least_px or len(outline := largest_outline(lit)) < 3:
            return
        corners = self.step * cv2.approxPolyDP(cv2.convexHull(outline), ON_RIM_PX, True)[:, 0]
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            length_px = np.hypot(*(end - start))
            if length_px < LEAST_SLANT_RADII * self.rim.radius:
                continue
            a, b = outward = (end - start)[::-1] * (1, -1) / length_px
            if np.count_nonzero(dark & (a * x > outward @ start + self.step - b * y)) < least_px:
                continue
            if (beyond := self._edge(np.linspace(start, end, RAYS), outward)) is not None:
                yield float(a), float(b), float(outward @ start + beyond)

    @cached_property
    def _lit(self) -> list[np.ndarray]:
        """The lit pixels within the rim; and, if a band runs by, those brighter than it."""
        x, y, half_width, half_height = (round(value / self.step) for value in self.rim)
        rows, columns = np.ogrid[: self.level.shape[0], : self.level.shape[1]]
        across, down = (columns - x) * half_height, (rows - y) * half_width
        within = across**2 <= (half_width * half_height) ** 2 - down**2
        bright = brightness(self.level)
        lit, brighter = (
            within & lit_above(self.level, k * bright) for k in (LIT_SHARE, BAND_SHARE)
        )
        has_band = any(
            self._is_band(lit, axis, _last_line(brighter, axis, way) + way * BAND_PX)
            for axis in (0, 1)
            for way in (-1, 1)
        )
        return [lit, brighter] if has_band else [lit]

    def _is_band(self, lit: np.ndarray, axis: int, index: int) -> bool:
        """Whether a dimly lit line runs on beyond the rim, as a shadow on the retina does not."""
        if not lit.take(index, axis=1 - axis, mode="clip").any():
            return False
        line = self.level.take(index, axis=1 - axis, mode="clip")
        xy = np.full((len(line), 2), index)
        xy[:, 1 - axis] = np.arange(len(line))
        reach = self.rim.reach(self.step * xy)
        within, beyond = line[reach < 1], line[(reach > 1) & (reach < OUTSIDE_RADII)]
        return bool(len(within) and len(beyond) and 2 * np.median(beyond) > np.median(within))

    def _cuts(self, axis: int, way: int) -> Iterator[float]:
        """Where the light ends straight across `axis` (0 for x), going down it (-1) or up (1)."""
        centre, radii, along = self.rim.centre, self.rim.radii, 1 - axis
        for lit in self._lit:
            last_lit = self.step * _last_line(lit, axis, way)
            distance = abs(last_lit - centre[axis]) + self.step
            if distance > radii[axis] - self.step - 1:
                continue
            half_chord = radii[along] * np.sqrt(1 - (distance / radii[axis]) ** 2)
            chord = centre[along] + np.linspace(-half_chord, half_chord, RAYS)
            line = np.full((RAYS, 2), float(last_lit))
            line[:, along] = chord.clip(0, self.photo.shape[axis] - 1)
            if (beyond := self._edge(line, way * np.eye(2)[axis])) is not None:
                yield last_lit + way * beyond

    def _edge(self, line: np.ndarray, outward: np.ndarray) -> float | None:
        """How far beyond (n, 2) points on a line the light ends, if abruptly and straight."""
        reach_px = 2 * self.step + 2 + round(REACH_RADII * self.rim.radius)
        offsets = np.arange(-reach_px, reach_px + 1)
        rays = sample(self.photo, line[:, None] + offsets[:, None] * outward)
        profiles = level_over(rays, self.surround)
        is_abrupt = profiles[:, 0] > LEAST_STEP * profiles[:, -1] + NOISE_LEVEL
        found = steepest_fall(profiles, offsets)[0][is_abrupt]
        if len(found) <= LEAST_ABRUPT_SHARE * len(line):
            return None
        early, middle, late = np.percentile(found, (30, 50, 70)).tolist()
        return middle if late - early < 1 + MOST_WAVER_RADII * self.rim.radius else None


def _last_line(lit: np.ndarray, axis: int, way: int) -> int:
    """The first (-1) or the last (1) column (axis 0) or row (1) that is lit over some length."""
    counts = np.count_nonzero(lit, axis=axis)
    return int(np.flatnonzero(counts >= LEAST_CHORD_SHARE * counts.max())[-1 if way > 0 else 0])
