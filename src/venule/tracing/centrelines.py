"""Sub-pixel centrelines and widths, for many paths at once. Points are complex: x + iy."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.linalg import solveh_banded

from venule.tracing.canvas import FULL

SMOOTHING = 0.05  # disc radii; chosen on drawn curves, as are the others
LEAST_SMOOTHING_PX = 2.5  # the pixel grid's own steps need this, whatever the disc
STEPS_PER_SMOOTHING = 2
FEWEST_POINTS = 5
ROUGH_SMOOTHING = 1.5  # times as much for the skeleton, which gives each profile its direction
UNCLEAR_WEIGHT = 0.05  # of a skeleton's point that could not be centred, against one that was

ACROSS = np.linspace(0, 1, 17, dtype=np.float32)  # a profile's samples, from the centre to one side
# It reaches this many half widths, as for a flat cut at 45°, and then into the background.
REACH_HALF_WIDTHS, REACH_PX = 1.4, 3
# The shares of a pixel that a vessel covers at least at its centre, and at most beyond its edge.
INSIDE, OUTSIDE = 0.3, 0.05
LONGEST_REMAP = 30_000  # OpenCV's limit on an image's side is 32,767


@dataclass(frozen=True)
class Centreline:
    """A path, centred in its vessel. Each array has one entry for each point."""

    points: np.ndarray  # evenly spaced, or nearly
    widths_px: np.ndarray
    clear: np.ndarray  # where the width was measured; elsewhere it is interpolated


def smoothed(
    lines: list[np.ndarray], length: float, weights: np.ndarray | None = None
) -> list[np.ndarray]:
    """Whittaker's smoother, on evenly spaced points and with `length` in points.

    It penalises third differences, so arcs keep their radius to their very ends. A wave of
    period p keeps 1 / (1 + (2π length / p)⁶) of its height. One banded solve does every line.

    Args:
        lines: Arrays of complex points, each of four or more.
        length: How far the smoothing reaches, in points.
        weights: One for each point of all the lines in turn; by default 1.
    """
    ends = np.cumsum([len(line) for line in lines])
    starts = np.repeat([line[0] for line in lines], [len(line) for line in lines])
    points = np.concatenate(lines) - starts
    weights = np.ones(len(points)) if weights is None else weights
    penalty = np.full(len(points), float(length) ** 6)
    penalty[ends[:, None] - np.arange(1, 4)] = 0  # no difference spans two lines
    difference = np.array([1, -3, 3, -1])
    bands = np.array(
        [
            np.convolve(penalty, difference[: 4 - k] * difference[k:])[: len(points)]
            for k in range(4)
        ]
    )
    bands[0] += weights
    xy = solveh_banded(bands, (weights * points).view(float).reshape(-1, 2), lower=True)
    return np.split(xy[:, 0] + 1j * xy[:, 1] + starts, ends[:-1])


def distances_along(points: np.ndarray) -> np.ndarray:
    """How far along a line each of its complex points is, from 0 at the first."""
    along = np.zeros(len(points))
    abs(points[1:] - points[:-1]).cumsum(out=along[1:])
    return along


def resampled(points: np.ndarray, step_px: float) -> np.ndarray:
    """A line of complex points in even steps of about `step_px`, with the same ends."""
    along = distances_along(points)
    steps = max(round(along[-1] / step_px), FEWEST_POINTS - 1)
    return np.interp(np.arange(steps + 1) * (along[-1] / steps), along, points)


def trace_centrelines(
    paths: list[np.ndarray],
    coverage: np.ndarray,
    half_widths_px: np.ndarray,
    crowded: np.ndarray,
    radius_px: float,
) -> list[Centreline]:
    """Centre skeleton paths in their vessels.

    Args:
        paths: Arrays of complex points, in the pixels of the three images.
        coverage: The canvas's layer of this kind of vessel.
        half_widths_px: From each pixel to the edge of its vessel.
        crowded: Non-zero where other vessels interfere, so that no width can be taken.
        radius_px: The disc's radius.
    """
    step_px = max(SMOOTHING * radius_px, LEAST_SMOOTHING_PX) / STEPS_PER_SMOOTHING
    even = [resampled(path, step_px) for path in paths]
    rough = smoothed(even, ROUGH_SMOOTHING * STEPS_PER_SMOOTHING)
    ends = np.cumsum([len(line) for line in rough])
    points = np.concatenate(rough)
    first, last = np.append(0, ends[:-1]), ends - 1
    tangents = np.gradient(points)
    tangents[first] = points[first + 1] - points[first]
    tangents[last] = points[last] - points[last - 1]
    normals = np.exp(1j * (np.angle(tangents) + np.pi / 2))
    pixels = (
        points.imag.round().astype(int).clip(0, coverage.shape[0] - 1),
        points.real.round().astype(int).clip(0, coverage.shape[1] - 1),
    )
    reach_px = REACH_HALF_WIDTHS * half_widths_px[pixels] + REACH_PX
    widths, shifts, clear = _profiles(coverage, points, normals, reach_px)
    clear &= crowded[pixels] == 0
    centred = np.split(points + normals * shifts * clear, ends[:-1])
    lines = smoothed(centred, STEPS_PER_SMOOTHING, np.where(clear, 1, UNCLEAR_WEIGHT))
    found = []
    for line, start, end in zip(lines, first, ends, strict=True):
        known = clear[start:end].nonzero()[0]
        if len(known):
            filled = np.interp(np.arange(len(line)), known, widths[start + known])
        else:  # too short to be clear of its junctions
            filled = np.full(len(line), max(widths[start:end].min(), 1))
        found.append(Centreline(line, filled, clear[start:end]))
    return found


def _profiles(
    coverage: np.ndarray, points: np.ndarray, normals: np.ndarray, reach_px: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Across each point: the width, the way to the middle, and whether both edges were seen.

    The width is the integral of the mask, which is right on average at any angle to the grid.
    """
    rays = np.stack([normals, -normals]) * reach_px
    samples = points.astype(np.complex64) + ACROSS[:, None, None] * rays.astype(np.complex64)
    where = samples.view(np.float32).reshape(2 * len(ACROSS), -1, 2)
    blocks = np.array_split(where, 1 + len(points) // LONGEST_REMAP, axis=1)
    values = np.hstack([cv2.remap(coverage, block, None, cv2.INTER_LINEAR) for block in blocks])
    profile = values.reshape(samples.shape).astype(np.float32) / FULL
    # Once past the vessel's edge it may only fall, which leaves out the neighbours.
    lowest, half_height = profile[0], profile[0] / 2
    for sample in profile[1:]:
        lowest = np.minimum(lowest, sample)
        np.copyto(sample, lowest, where=lowest < half_height)
    trapezoids = profile.sum(axis=0) - (profile[0] + profile[-1]) / 2
    halves = trapezoids * ACROSS[1] * reach_px
    clear = (profile[0, 0] > INSIDE) & (profile[-1].max(axis=0) < OUTSIDE)
    return halves[0] + halves[1], (halves[0] - halves[1]) / 2, clear
