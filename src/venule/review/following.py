"""A missed vessel from a few clicks: its path and its width follow the photograph.

The path is the cheapest one along dark ridges of the green channel.
"""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from venule.errors import UsageError
from venule.geometry import resize
from venule.labels import UNKNOWN
from venule.review.profiles import PROFILE_REACH, WIDTH_RUN, Course, cross_sections
from venule.review.strokes import Window, paint_stroke
from venule.tracing.vasculature import Trees

# Lengths are in working pixels, of which the field of view is this many across. The widest
# veins are then 12 wide, and the thinnest that a camera resolves about 2.
WORKING_FIELD_PX = 900
RIDGE_SIGMAS = (1.2, 2.0, 3.2)  # each answers best to a vessel about three times as wide
SNAP = 4  # how far a click may miss the vessel
LEEWAY = 0.4  # how far the path may stray from the line between two clicks, over its length
SEARCH_PIXELS = 40_000  # a longer leg is searched on a coarser grid, to stay quick
DETOUR = 0.1  # a step costs double where going by it lengthens the leg by this share
OFF_RIDGE = 0.15  # of a strong ridge: the cost of a step falls with the square of this plus ridge
PATH_SIGMA = 2.5  # smooths the grid's steps away
FAINTEST = 0.03  # of the light: nearly all thin vessels take over 0.05, and plain retina about this
REFERENCE_SEGMENTS, REFERENCE_LENGTH = 15, 120
WIDTH_POWER, DEPTH_POWER = 0.85, 0.3  # chosen on 1,000 vessels in training photographs of six sets
THINNEST = 1.5
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))  # (down, right); the graph has no direction


def follow_vessel(
    rgb: np.ndarray, labels: np.ndarray, clicks: np.ndarray, field_diameter_px: float
) -> Course:
    """Follow a vessel through some points on it.

    Args:
        rgb: The photograph, as (rows, columns, 3) of uint8.
        labels: The vessels that are known already. The path crosses them, but runs along one
            only from a click on its kind.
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
    legs = [_leg(rgb, labels, np.array(ends), unit_px) for ends in pairwise(clicks)]
    xy = _evenly(np.vstack(legs), unit_px)
    if len(xy) < 2 * SNAP:
        raise UsageError("the points are too close together")
    xy = _smoothed(xy, PATH_SIGMA)
    course = cross_sections(rgb, xy, unit_px)
    if course.depth < FAINTEST:
        raise UsageError("no vessel can be seen between these points")
    return replace(course, xy=_smoothed(course.xy, PATH_SIGMA))


def like_traced(course: Course, rgb: np.ndarray, trees: Trees, field_diameter_px: float) -> Course:
    """Put a course's widths on the scale of the vessels that the eye has already.

    Blur widens a thin vessel's profile, but makes it shallower too, so its depth counts. And labels
    draw a vessel's edge by a habit of their own, so the longest traced segments are measured in the
    photograph as well, and give the scale.
    """
    unit_px = field_diameter_px / WORKING_FIELD_PX
    segments = [*trees.artery.segments, *trees.vein.segments]
    segments = [each for each in segments if each.length_px > WIDTH_RUN * unit_px]
    scales = []
    for segment in sorted(segments, key=lambda each: -each.clear.sum())[:REFERENCE_SEGMENTS]:
        known = cross_sections(rgb, _evenly(segment.xy, unit_px)[:REFERENCE_LENGTH], unit_px)
        labelled_px = segment.widths_px[segment.along_px <= REFERENCE_LENGTH * unit_px]
        scales.append(np.median(labelled_px) / np.median(_bulk(known)))
    if not scales:
        return course
    widths_px = np.median(scales) * _bulk(course)
    return replace(course, widths_px=np.maximum(widths_px, THINNEST * unit_px))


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


def _bulk(course: Course) -> np.ndarray:
    """From a profile's widths and depth, what is in proportion to a traced width in one eye."""
    return course.widths_px**WIDTH_POWER * max(course.depth, FAINTEST) ** DEPTH_POWER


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


def _leg(rgb: np.ndarray, labels: np.ndarray, ends: np.ndarray, unit_px: float) -> np.ndarray:
    """The path from one click to the next, in the photograph's pixels."""
    length_px = float(np.hypot(*(ends[1] - ends[0])))
    margin_px = LEEWAY * length_px + PROFILE_REACH * unit_px
    window = Window.around(ends, margin_px, rgb.shape)
    pixel_px = max(unit_px, np.sqrt(np.prod(window.shape) / SEARCH_PIXELS))
    ridges = _ridges(
        _log_green(rgb, window, pixel_px), np.multiply(RIDGE_SIGMAS, unit_px / pixel_px)
    )
    scale = np.divide(window.shape, ridges.shape)[::-1]
    on_grid = (ends - window.corner + 0.5) / scale - 0.5
    known = cv2.resize(labels[window.slices], ridges.shape[::-1], interpolation=cv2.INTER_NEAREST)
    clicked_kinds = np.bitwise_or.reduce(ndimage.map_coordinates(labels, ends.T[::-1], order=0))
    ridges[(known > 0) & (known & clicked_kinds == 0)] = 0
    first, last = (_snapped(ridges, end, SNAP * unit_px / pixel_px) for end in on_grid)
    # A ridge stronger than the clicked one is no cheaper, or the path would leave for a trunk.
    clicked = max(ridges.flat[first], ridges.flat[last], 1e-6)
    cost = (OFF_RIDGE + np.minimum(ridges / clicked, 1)) ** -2
    # Of two ridges the straighter way is likelier, as clicks are put at the bends.
    ys, xs = np.ogrid[: cost.shape[0], : cost.shape[1]]
    detour = np.sum([np.hypot(xs - x, ys - y) for x, y in on_grid], axis=0) * pixel_px - length_px
    cost *= 1 + detour.clip(0) / (DETOUR * length_px + SNAP * unit_px)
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
