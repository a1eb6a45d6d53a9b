"""A missed vessel from a few clicks: its path and its width follow the photograph.

The path is the cheapest one along dark ridges of the green channel. The width is that of the
vessel's profile at half of its depth (Brinchmann-Hansen and Engvold, 1986).
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from venule.errors import UsageError
from venule.geometry import resize
from venule.labels import UNKNOWN
from venule.review.strokes import Window, paint_stroke
from venule.tracing.vasculature import Trees

# Lengths are in working pixels, of which the field of view is this many across. The widest
# veins are then 12 wide, and the thinnest that a camera resolves about 2.
WORKING_FIELD_PX = 900
RIDGE_SIGMAS = (1.2, 2.0, 3.2)  # each answers best to a vessel about three times as wide
SNAP = 4  # how far a click may miss the vessel
LEEWAY = 0.4  # how far the path may stray from the line between two clicks, over its length
SEARCH_PIXELS = 40_000  # a longer leg is searched on a coarser grid, to stay quick
OFF_RIDGE = 0.15  # of a strong ridge: the cost of a step falls with the square of this plus ridge
PATH_SIGMA = 2.5  # smooths the grid's steps away
PROFILE_REACH, PROFILE_STEP = 12, 0.25  # to either side: twice the widest vein's half width
PROFILE_SIGMA = 7  # profiles are averaged along the vessel, as one alone is mostly noise
WIDTH_RUN = 41  # the median over this length passes over crossings and branches
FAINTEST = 0.01  # a vessel is darker than its surround by at least this share
REFERENCE_SEGMENTS = 21
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))  # (down, right); the graph has no direction


@dataclass(frozen=True, eq=False)
class Course:
    """A vessel's centreline, (n, 2), and its widths, (n,), in the photograph's pixels."""

    xy: np.ndarray
    widths_px: np.ndarray


def follow_vessel(rgb: np.ndarray, clicks: np.ndarray, field_diameter_px: float) -> Course:
    """Follow a vessel through some points on it.

    Args:
        rgb: The photograph, as (rows, columns, 3) of uint8.
        clicks: Two or more points along the vessel, in order, as (n, 2) in its pixels.
        field_diameter_px: The size of the field of view, which sets that of the vessels sought.

    Returns:
        Its course from the first click to the last.

    Raises:
        UsageError: The points are off the photograph or too close, or no vessel joins them.
    """
    if (clicks < 0).any() or (clicks > np.subtract(rgb.shape[1::-1], 1)).any():
        raise UsageError("a point lies outside the photograph")
    unit_px = field_diameter_px / WORKING_FIELD_PX
    legs = [_leg(rgb, start, end, unit_px) for start, end in pairwise(clicks)]
    xy = _evenly(np.vstack(legs), unit_px)
    if len(xy) < 2 * SNAP:
        raise UsageError("the points are too close together")
    xy = _smoothed(xy, PATH_SIGMA)
    offsets, widths, depths = _cross_sections(rgb, xy, unit_px)
    if np.median(depths) < FAINTEST:
        raise UsageError("no vessel can be seen between these points")
    centred = xy + _normals(xy) * offsets[:, None] * unit_px
    return Course(_smoothed(centred, PATH_SIGMA), widths * unit_px)


def like_traced(course: Course, rgb: np.ndarray, trees: Trees, field_diameter_px: float) -> Course:
    """Put a course's widths on the scale of the vessels that the eye has already.

    Blur widens a profile, and labels draw a vessel's edge by a habit of their own. So the longest
    traced segments are measured in the photograph too, and show by how much the two differ.
    """
    unit_px = field_diameter_px / WORKING_FIELD_PX
    segments = [*trees.artery.segments, *trees.vein.segments]
    segments = [each for each in segments if each.length_px > WIDTH_RUN * unit_px]
    seen_px, labelled_px = [], []
    for segment in sorted(segments, key=lambda each: -each.clear.sum())[:REFERENCE_SEGMENTS]:
        widths = _cross_sections(rgb, _evenly(segment.xy, unit_px), unit_px)[1]
        seen_px.append(np.median(widths) * unit_px)
        labelled_px.append(np.median(segment.widths_px))
    if not seen_px:
        return course
    # Those nearest to it in width count most, since thin vessels are widened more than trunks.
    own_px = np.median(course.widths_px)
    alike = np.argsort(abs(np.subtract(seen_px, own_px)))[: REFERENCE_SEGMENTS // 3]
    return Course(course.xy, course.widths_px * np.median(np.divide(labelled_px, seen_px)[alike]))


def add_vessel(labels: np.ndarray, course: Course, code: int) -> np.ndarray:
    """Paint a vessel into a copy of `labels`, as ARTERY or VEIN.

    It makes a crossing where it meets the other kind. Where it runs along a vessel that is there
    already, that one keeps its width.
    """
    window = Window.around(course.xy, course.widths_px.max(), labels.shape)
    xy = course.xy - window.corner
    near = np.zeros(window.shape, np.uint8)
    paint_stroke(near, xy, course.widths_px + 4)
    rows, columns = np.nonzero(near)
    away_px, nearest = KDTree(xy).query(np.column_stack([columns, rows]))
    edited = labels.copy()
    part = edited[window.slices]
    beneath = ndimage.map_coordinates(part, xy.T[::-1], order=0)
    missing = (beneath & code) == 0
    inside = (away_px < course.widths_px[nearest] / 2) & missing[nearest]
    pixels = rows[inside], columns[inside]
    part[pixels] = part[pixels] & ~np.uint8(UNKNOWN) | code
    return edited


def _log_green(rgb: np.ndarray, window: Window, pixel_px: float) -> np.ndarray:
    """In logarithms a vessel is as deep in shadow as in full light."""
    shape = np.maximum(np.rint(np.divide(window.shape, pixel_px)), 1).astype(int).tolist()
    green = resize(np.ascontiguousarray(rgb[window.slices][..., 1]), (shape[0], shape[1]))
    return np.log(green.astype(np.float32) + 8)  # the offset stills the noise of near black


def _ridges(image: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """How like the middle of a dark line each pixel is: curved upwards, and on no slope."""
    best = np.zeros_like(image)
    for sigma in sigmas:
        smooth = cv2.GaussianBlur(image, (0, 0), sigma)
        dy, dx = np.gradient(smooth)
        (dyy, dxy), dxx = np.gradient(dy), np.gradient(dx, axis=1)
        across = (dxx + dyy) / 2 + np.hypot((dxx - dyy) / 2, dxy)
        best = np.maximum(best, sigma**2 * across - sigma * np.hypot(dx, dy) / 2)
    return best


def _leg(rgb: np.ndarray, start: np.ndarray, end: np.ndarray, unit_px: float) -> np.ndarray:
    """The path from one click to the next, in the photograph's pixels."""
    ends = np.array([start, end])
    margin_px = LEEWAY * float(np.hypot(*(end - start))) + PROFILE_REACH * unit_px
    window = Window.around(ends, margin_px, rgb.shape)
    pixel_px = max(unit_px, np.sqrt(np.prod(window.shape) / SEARCH_PIXELS))
    ridges = _ridges(
        _log_green(rgb, window, pixel_px), np.multiply(RIDGE_SIGMAS, unit_px / pixel_px)
    )
    scale = np.divide(window.shape, ridges.shape)[::-1]
    on_grid = (ends - window.corner + 0.5) / scale - 0.5
    first, last = (_snapped(ridges, end, SNAP * unit_px / pixel_px) for end in on_grid)
    # A ridge stronger than the clicked one is no cheaper, or the path would leave for a trunk.
    clicked = max(ridges.flat[first], ridges.flat[last], 1e-6)
    cost = (OFF_RIDGE + np.minimum(ridges / clicked, 1)) ** -2
    rows, columns = np.unravel_index(_cheapest_path(cost, first, last), cost.shape)
    return (np.column_stack([columns, rows]) + 0.5) * scale - 0.5 + window.corner


def _snapped(ridges: np.ndarray, xy: np.ndarray, reach: float) -> int:
    """The flat index of the best ridge near a point."""
    rows, columns = np.ogrid[: ridges.shape[0], : ridges.shape[1]]
    nearness = 1 - ((columns - xy[0]) ** 2 + (rows - xy[1]) ** 2) / (reach + 1) ** 2
    return int(np.argmax((ridges + 1e-9) * nearness))


def _cheapest_path(cost: np.ndarray, first: int, last: int) -> list[int]:
    """Flat indices from `first` to `last`, by steps to any of a pixel's eight neighbours."""
    rows, columns = cost.shape
    nodes = np.arange(cost.size).reshape(cost.shape)
    sources, targets, weights = [], [], []
    for down, right in NEIGHBOURS:
        source = nodes[: rows - down, max(-right, 0) : columns - max(right, 0)].ravel()
        target = source + down * columns + right
        sources.append(source)
        targets.append(target)
        weights.append((cost.flat[source] + cost.flat[target]) * np.hypot(down, right))
    edges = np.concatenate(weights), (np.concatenate(sources), np.concatenate(targets))
    graph = sparse.csr_array(edges, shape=(cost.size, cost.size))
    towards_last = dijkstra(graph, directed=False, indices=last, return_predecessors=True)[1]
    path = [first]
    while path[-1] != last:
        path.append(towards_last[path[-1]])
    return path


def _evenly(xy: np.ndarray, step_px: float) -> np.ndarray:
    along_px = np.concatenate([[0], np.hypot(*np.diff(xy, axis=0).T).cumsum()])
    stops_px = np.linspace(0, along_px[-1], round(along_px[-1] / step_px) + 1)
    return np.column_stack([np.interp(stops_px, along_px, each) for each in xy.T])


def _smoothed(xy: np.ndarray, sigma: float) -> np.ndarray:
    """The line is continued through its ends, so that it does not shorten."""
    reach = int(4 * sigma)
    longer = np.pad(xy, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(longer, sigma, axis=0)[reach:-reach]


def _normals(xy: np.ndarray) -> np.ndarray:
    dx, dy = np.gradient(xy, axis=0).T
    heading = np.arctan2(dy, dx)
    return np.column_stack([-np.sin(heading), np.cos(heading)])


def _cross_sections(
    rgb: np.ndarray, xy: np.ndarray, unit_px: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each point: the way to the middle and the width, in working pixels, and the depth."""
    across = np.arange(-PROFILE_REACH, PROFILE_REACH + PROFILE_STEP, PROFILE_STEP)
    places = xy[:, None] + _normals(xy)[:, None] * across[:, None] * unit_px
    green = ndimage.map_coordinates(rgb[..., 1], places.T[::-1], float, order=1, mode="nearest").T
    profiles = ndimage.gaussian_filter(green, (PROFILE_SIGMA, 0.5 / PROFILE_STEP))
    middle = len(across) // 2
    (right, right_depth), (left, left_depth) = (
        _half_depth(side) for side in (profiles[:, middle:], profiles[:, middle::-1])
    )
    offsets, widths = (
        ndimage.gaussian_filter1d(ndimage.median_filter(each, WIDTH_RUN), PROFILE_SIGMA)
        for each in ((right - left) / 2, right + left)
    )
    return offsets, widths, np.minimum(left_depth, right_depth)


def _half_depth(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where profiles that start in a vessel are half way out of it, and how deep it is.

    The wall is the steepest rise, and the surround is read twice as far out. A bright reflex
    along the middle lies before the lowest point, and so moves neither.
    """
    steps = np.arange(profiles.shape[1])
    rise = np.gradient(profiles, axis=1) * (1 - steps / len(steps))  # a neighbour's counts less
    wall = rise.argmax(axis=1)[:, None]
    lowest = np.where(steps <= wall, profiles, np.inf).min(axis=1)
    shoulder = (steps > wall) & (steps <= 2 * wall + 1 / PROFILE_STEP)
    surround = np.where(shoulder, profiles, 0).max(axis=1)
    depth = np.maximum(surround - lowest, 1e-6)
    risen = (profiles - lowest[:, None]) / depth[:, None]
    last_inside = np.where((risen < 0.5) & ((steps <= wall) | shoulder), steps, 0).max(axis=1)
    return (last_inside + 0.5) * PROFILE_STEP, depth / np.maximum(surround, 1)
