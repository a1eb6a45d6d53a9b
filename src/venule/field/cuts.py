"""Where straight edges cut the field's circle. A dark sector has none, and stays in view."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from venule.field.levels import (
    LIT_SHARES,
    Colours,
    brightness,
    largest_outline,
    level_over,
    sample,
    steepest_fall,
)
from venule.geometry import Circle

LEAST_WEDGE_SHARE = 0.003  # of the field
RAYS = 64

Slant = tuple[float, float, float]  # (a, b, c): in view where a x + b y <= c


@dataclass(frozen=True)
class Cuts:
    photo: np.ndarray
    surround: Colours
    circle: Circle
    level: np.ndarray  # of every `step`th pixel
    step: int

    @cached_property
    def lit(self) -> np.ndarray:
        x, y, radius = (round(value / self.step) for value in self.circle)
        disc = cv2.circle(np.zeros_like(self.level), (x, y), radius, 1, cv2.FILLED).view(bool)
        return disc & (self.level > max(2, LIT_SHARES[0] * brightness(self.level)))

    def box(self) -> tuple[float, float, float, float]:
        """The cuts along the picture's own axes: left, top, right, bottom."""
        centre, radius, step = np.array(self.circle[:2]), self.circle.radius, self.step
        size = np.array(self.photo.shape[1::-1])
        low, high = (np.clip(centre + way * radius, -0.5, size - 0.5) for way in (-1, 1))
        box = [*low.tolist(), *high.tolist()]
        for side, (axis, way) in enumerate(((0, -1), (1, -1), (0, 1), (1, 1))):
            counts = self.lit.sum(axis=axis)
            last_lit = step * np.flatnonzero(counts >= 0.15 * counts.max())[-1 if way > 0 else 0]
            distance = abs(last_lit - centre[axis]) + step
            if distance > radius - step - 1:
                continue
            chord = centre[1 - axis] + np.linspace(-1, 1, RAYS) * np.sqrt(radius**2 - distance**2)
            line = np.full((RAYS, 2), float(last_lit))
            line[:, 1 - axis] = chord.clip(0, size[1 - axis] - 1)
            if (beyond := self._edge(line, way * np.eye(2)[axis])) is not None:
                box[side] = way * min(way * int(last_lit) + beyond, way * box[side])
        left, top, right, bottom = box
        return left, top, right, bottom

    def slants(self, in_box: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Iterator[Slant]:
        """The straight stretches of the lit outline, beyond which a wedge of the box is dark."""
        y, x = (self.step * axis for axis in np.ogrid[: self.lit.shape[0], : self.lit.shape[1]])
        inside = in_box(x, y)
        dark, least = inside & ~self.lit, LEAST_WEDGE_SHARE * np.count_nonzero(inside)
        if np.count_nonzero(dark) < least or len(outline := largest_outline(self.lit)) < 3:
            return
        corners = self.step * cv2.approxPolyDP(cv2.convexHull(outline), 1.5, closed=True)[:, 0]
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            if (length_px := np.hypot(*(end - start))) < 0.45 * self.circle.radius:
                continue
            a, b = outward = (end - start)[::-1] * (1, -1) / length_px
            if np.count_nonzero(dark & (a * x > outward @ start + self.step - b * y)) < least:
                continue
            if (beyond := self._edge(np.linspace(start, end, RAYS), outward)) is not None:
                yield float(a), float(b), float(outward @ start + beyond)

    def _edge(self, line: np.ndarray, outward: np.ndarray) -> float | None:
        """How far beyond (n, 2) points on a line the light ends, if abruptly and straight."""
        reach_px = 2 * self.step + 2 + round(0.015 * self.circle.radius)
        offsets = np.arange(-reach_px, reach_px + 1)
        rays = sample(self.photo, line[:, None] + offsets[:, None] * outward)
        profiles = level_over(rays, self.surround)
        found = steepest_fall(profiles, offsets)[0][profiles[:, 0] > 2.0 * profiles[:, -1] + 2]
        if len(found) <= 0.4 * len(line):
            return None
        early, middle, late = np.percentile(found, (30, 50, 70)).tolist()
        return middle if late - early < 1 + 0.008 * self.circle.radius else None
