"""A vessel's middle and width, from the green channel across it.

The width is that of the profile at half of its depth. Lengths are in the working pixels of
`following`, unless their name ends in px.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

PROFILE_REACH, PROFILE_STEP = 16, 0.5  # to either side: the widest vein, and its flank
PROFILE_SIGMA = 7  # profiles are averaged along the vessel, as one alone is mostly noise
WIDTH_RUN = 41  # the median over this length passes over crossings and branches
HALF_WIDTHS = (2, 3, 4, 5, 6, 8, 10, 12, 15)  # in steps: the sizes of vessel that are tried
MOST_TAPER = 1.3  # from its median width. Beyond that, a neighbour or a lesion was measured
ACROSS = np.arange(-PROFILE_REACH, PROFILE_REACH + PROFILE_STEP, PROFILE_STEP)
MIDDLE = len(ACROSS) // 2


@dataclass(frozen=True, eq=False)
class Course:
    """A vessel's centreline, (n, 2), and its widths, (n,), in the photograph's pixels."""

    xy: np.ndarray
    widths_px: np.ndarray
    depth: float  # the share of the light that it takes


def cross_sections(rgb: np.ndarray, xy: np.ndarray, unit_px: float) -> Course:
    """Measure across (n, 2) points that lie in a vessel, one working pixel of `unit_px` apart."""
    dx, dy = np.gradient(xy, axis=0).T
    heading = np.arctan2(dy, dx)
    normals = np.column_stack([-np.sin(heading), np.cos(heading)]) * unit_px
    offsets, half_widths = _rough_fit(_profiles(rgb, xy, normals))
    xy = xy + normals * offsets[:, None]
    profiles = _profiles(rgb, xy, normals)
    sides = profiles[:, MIDDLE:], profiles[:, MIDDLE::-1]
    right, left = (_half_depth(side, half_widths) for side in sides)
    # Over both sides at once, so that a slope of the light counts for nothing.
    folded = np.mean(sides, axis=(0, 1))[ACROSS[MIDDLE:] <= _shoulder_end(np.median(half_widths))]
    depth = 1 - folded[: folded.argmax() + 1].min() / max(folded.max(), 1)
    middles = xy + normals * _steadied((right - left) / 2)[:, None]
    return Course(middles, _steadied(_near_median(right + left)) * unit_px, depth)


def _profiles(rgb: np.ndarray, xy: np.ndarray, normals: np.ndarray) -> np.ndarray:
    places = xy[:, None] + normals[:, None] * ACROSS[:, None]
    green = ndimage.map_coordinates(rgb[..., 1], places.T[::-1], float, order=1, mode="nearest").T
    return ndimage.gaussian_filter(green, (PROFILE_SIGMA, 1))


def _near_median(widths: np.ndarray) -> np.ndarray:
    return widths.clip(np.median(widths) / MOST_TAPER, np.median(widths) * MOST_TAPER)


def _shoulder_end(half_widths: np.ndarray) -> np.ndarray:
    """How far from the middle the plain retina beside a vessel is looked for."""
    return 1.5 * half_widths + 2


def _steadied(values: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter1d(ndimage.median_filter(values, WIDTH_RUN), PROFILE_SIGMA)


def _rough_fit(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The band over each point that is darkest against its two flanks: its offset and half width.

    A bright reflex along a vessel's middle draws the path to one side. The band takes in both.
    """
    sums = np.pad(profiles.cumsum(axis=1), ((0, 0), (1, 0)))
    bands = [(half, shift) for half in HALF_WIDTHS for shift in range(1 - half, half)]
    half, shift = np.array(bands).T
    flank = np.minimum(half + 2, MIDDLE - half - abs(shift))
    first, last = MIDDLE + shift - half, MIDDLE + shift + half + 1

    def mean(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return (sums[:, stop] - sums[:, start]) / (stop - start)

    before, after = mean(first - flank, first), mean(last, last + flank)
    # Unlike flanks count against a band, or any edge of a shadow would pass for a vessel.
    contrast = (before + after) / 2 - abs(before - after) / 4 - mean(first, last)
    # Of two bands that fit alike the wider is likelier, since it averages more noise away.
    best = (contrast * half**0.25).argmax(axis=1)
    return _steadied(shift[best] * PROFILE_STEP), _steadied(_near_median(half[best] * PROFILE_STEP))


def _half_depth(profiles: np.ndarray, half_widths: np.ndarray) -> np.ndarray:
    """Where profiles that start in a vessel's middle are half way out of it."""
    away, rough = ACROSS[MIDDLE:], half_widths[:, None]
    lowest = np.where(away <= rough, profiles, np.inf).min(axis=1, keepdims=True)
    shoulder = (away > rough) & (away <= _shoulder_end(rough))
    highest = np.where(shoulder, profiles, 0).argmax(axis=1, keepdims=True)
    depth = np.maximum(np.take_along_axis(profiles, highest, axis=1) - lowest, 1e-6)
    risen = (profiles - lowest) / depth
    inside = (risen < 1 / 2) & (np.arange(len(away)) < highest)
    last = np.where(inside, np.arange(len(away)), 0).max(axis=1, keepdims=True)
    before, after = (np.take_along_axis(risen, each, axis=1)[:, 0] for each in (last, last + 1))
    between = ((1 / 2 - before) / np.maximum(after - before, 1e-6)).clip(0, 1)
    return (last[:, 0] + between) * PROFILE_STEP
