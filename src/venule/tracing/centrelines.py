"""Sub-pixel centrelines and widths, for many paths at once. Points are complex: x + iy."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.linalg import solveh_banded

from venule.tracing.canvas import FULL

SMOOTHING = 0.05  # disc radii
LEAST_SMOOTHING_PX = 2.5  # the pixel grid's own steps need this, whatever the disc
STEPS_PER_SMOOTHING = 2
FEWEST_POINTS = 5
ACROSS = np.linspace(0, 1, 17, dtype=np.float32)  # from the centre to one side


@dataclass(frozen=True)
class Centreline:
    points: np.ndarray  # evenly spaced, or nearly
    widths_px: np.ndarray
    clear: np.ndarray  # where the width was measured; elsewhere it is interpolated


def smoothed(
    lines: list[np.ndarray], length: float, weights: np.ndarray | None = None
) -> list[np.ndarray]:
    """Whittaker's smoother, on evenly spaced points and with `length` in points.

    It penalises third differences, so arcs keep their radius to their very ends. A wave of
    period p keeps 1 / (1 + (2π length / p)⁶) of its height. One banded solve does every line.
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
    return np.concatenate([[0], abs(points[1:] - points[:-1]).cumsum()])


def resampled(points: np.ndarray, step_px: float) -> np.ndarray:
    along = distances_along(points)
    steps = max(round(along[-1] / step_px), FEWEST_POINTS - 1)
    return np.interp(np.arange(steps + 1) * (along[-1] / steps), along, points)


def trace_centrelines(
    paths: list[np.ndarray],
    coverage: np.ndarray,
    depth: np.ndarray,
    crowded: np.ndarray,
    radius_px: float,
) -> list[Centreline]:
    """Centre skeleton paths in their vessels. Where `crowded` is set, other vessels interfere."""
    step_px = max(SMOOTHING * radius_px, LEAST_SMOOTHING_PX) / STEPS_PER_SMOOTHING
    rough = smoothed([resampled(path, step_px) for path in paths], 1.5 * STEPS_PER_SMOOTHING)
    ends = np.cumsum([len(line) for line in rough])
    points = np.concatenate(rough)
    first, last = np.append(0, ends[:-1]), ends - 1
    tangents = np.gradient(points)
    tangents[first] = points[first + 1] - points[first]
    tangents[last] = points[last] - points[last - 1]
    normals = np.exp(1j * (np.angle(tangents) + np.pi / 2))
    pixels = (
        points.imag.round().astype(int).clip(0, depth.shape[0] - 1),
        points.real.round().astype(int).clip(0, depth.shape[1] - 1),
    )
    widths, shifts, clear = _profiles(coverage, points, normals, 1.4 * depth[pixels] + 3)
    clear &= crowded[pixels] == 0
    centred = np.split(points + normals * shifts * clear, ends[:-1])
    lines = smoothed(centred, STEPS_PER_SMOOTHING, np.where(clear, 1, 0.05))
    found = []
    for line, start, end in zip(lines, first, ends, strict=True):
        known = np.flatnonzero(clear[start:end])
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
    blocks = np.array_split(where, 1 + len(points) // 30_000, axis=1)  # OpenCV's limit on a side
    values = np.hstack([cv2.remap(coverage, block, None, cv2.INTER_LINEAR) for block in blocks])
    profile = values.reshape(samples.shape).astype(np.float32) / FULL
    # Once past the vessel's edge it may only fall, which leaves out the neighbours.
    lowest = np.minimum.accumulate(profile)
    profile = np.where(lowest < 0.5 * profile[0], lowest, profile)
    halves = np.trapezoid(profile, ACROSS, axis=0) * reach_px
    clear = (profile[0, 0] > 0.3) & (profile[-1].max(axis=0) < 0.05)
    return halves[0] + halves[1], (halves[0] - halves[1]) / 2, clear
