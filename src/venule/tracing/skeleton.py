"""Thinning a mask, and walking the result as paths between its ends and junctions."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

Path = list[complex]  # pixels in order; paths that meet share their end point

HOLE = 0.05  # disc radii: a narrower hole is filled
SPECK = 0.3  # and a shorter piece on its own is dropped

# A pixel's neighbourhood is one byte, a bit for each of these, clockwise from straight up.
STEPS = (-1j, 1 - 1j, 1 + 0j, 1 + 1j, 1j, -1 + 1j, -1 + 0j, -1 - 1j)


@dataclass(frozen=True)
class Skeleton:
    pixels: np.ndarray  # complex: x + iy
    codes: np.ndarray  # their neighbourhoods

    def paths(self, centre: complex, radius_px: float) -> list[Path]:
        """What lies outside a circle, cut at its junctions."""
        pixels, codes = self.pixels, self.codes.copy()
        for bit, step in enumerate(STEPS):
            codes[abs(pixels + step - centre) < radius_px] &= ~np.uint8(1 << bit)
        outside = abs(pixels - centre) >= radius_px
        steps = _steps_by_code()
        ways = {
            pixel: steps[code]
            for pixel, code in zip(pixels[outside].tolist(), codes[outside].tolist(), strict=True)
        }
        paths = []
        walked: set[object] = set()  # pixels passed through, and steps that would retrace a path
        nodes = [pixel for pixel, way in ways.items() if len(way) != 2]
        for start in [*nodes, *ways]:  # what the nodes leave unwalked are closed rings
            if start in walked:
                continue
            for step in ways[start]:
                if (start, step) in walked:
                    continue
                here = start + step
                path = [start, here]
                while len(way := ways[here]) == 2 and here != start:
                    walked.add(here)
                    step = way[1] if way[0] == -step else way[0]
                    here += step
                    path.append(here)
                walked.update(((here, -step), start))
                paths.append(path)
        return paths


def thin(mask: np.ndarray) -> Skeleton:
    """Guo and Hall's two-pass thinning of a 0/1 mask, visiting only the mask's own pixels."""
    padded = np.pad(mask, 1)
    on, columns = padded.ravel(), padded.shape[1]
    offsets = [int(step.imag * columns + step.real) for step in STEPS]
    alive = np.flatnonzero(on.view(bool))
    codes = np.zeros_like(on)
    codes[alive] = sum(on[alive + offset] << bit for bit, offset in enumerate(offsets))
    count = None
    while count != len(alive):
        count = len(alive)
        for removable in _removable_by_code():
            removed = removable.take(codes.take(alive))
            gone, alive = alive[removed], alive[~removed]
            for bit, offset in enumerate(offsets):
                codes[gone - offset] -= 1 << bit
    y, x = np.divmod(alive, columns)
    return Skeleton((x - 1) + 1j * (y - 1), codes[alive])


@cache
def _removable_by_code() -> tuple[np.ndarray, np.ndarray]:
    p = [(np.arange(256) >> bit) & 1 for bit in range(8)]
    sides = (0, 2, 4, 6)
    pieces = sum((1 - p[i]) & (p[i + 1] | p[(i + 2) % 8]) for i in sides)
    company = np.minimum(sum(p[i - 1] | p[i] for i in sides), sum(p[i] | p[i + 1] for i in sides))
    simple = (pieces == 1) & (company >= 2) & (company <= 3)
    first, second = (((p[i] | p[i + 1] | (1 - p[i + 3])) & p[i + 2]) == 0 for i in (4, 0))
    return simple & first, simple & second


@cache
def _steps_by_code() -> list[tuple[complex, ...]]:
    """A diagonal step counts only where no two straight steps lead to the same pixel."""

    def is_open(code: int, bit: int) -> bool:
        before, here, after = (code >> (bit + turn) % 8 & 1 for turn in (-1, 0, 1))
        return bool(here) and (bit % 2 == 0 or not (before or after))

    return [tuple(s for bit, s in enumerate(STEPS) if is_open(code, bit)) for code in range(256)]


def clean_mask(coverage: np.ndarray, radius_px: float) -> np.ndarray:
    """A 0/1 mask without specks, or pinholes such as a vessel's central reflex leaves."""
    mask = cv2.threshold(coverage, 90, 1, cv2.THRESH_BINARY)[1]  # low, to keep thin vessels whole
    hole_px = HOLE * radius_px + 1
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = cv2.contourArea(outline, oriented=True)  # positive for a hole
        length_px = cv2.arcLength(outline, closed=True) / 2
        if 0 < area < hole_px * min(length_px, 7 * hole_px):
            cv2.drawContours(mask, [outline], 0, 1, cv2.FILLED)
        elif area <= 0 and length_px < SPECK * radius_px:
            cv2.drawContours(mask, [outline], 0, 0, cv2.FILLED)
    return mask


solid = clean_mask
