"""Whether two patterns of vessels are one eye, and the map from one to the other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from venule.errors import UsageError
from venule.registration.pattern import VesselPattern, as_complex, as_xy
from venule.registration.warp import Warp

# Lengths are in radii of the field. All were chosen on the training folders of the repeats.
KEYPOINT_ERROR = 0.01  # a standard deviation; twice that is still a match
FEWEST_KEYPOINTS = 5  # that agree on one turn, zoom and shift
LARGEST_ZOOM = 3  # either way, between the two fields

REACHES = np.geomspace(0.08, 0.01, 8)  # within which a centreline seeks its partner, in each round
FITTED_POINTS = 2000
FEWEST_POINTS = 10
PARALLEL = 0.9  # the least cosine between two partners
CORRELATED_POINTS = 6  # this many neighbours along a vessel tell as much as one
LEAST_ERROR = 0.0003
SD_PER_MEDIAN = 1.48  # of the absolute values of a normal distribution

COINCIDENT = 0.004  # two centrelines this near are one
# In training pairs of one eye, over half of the centrelines coincide, and 6 radii of them at least.
# Of different eyes, up to a quarter of a small overlap does by chance, or 2 radii of a large one.
LEAST_AGREEMENT, LEAST_COINCIDENT = 0.4, 2
COUNTED_POINTS = 400


@dataclass(frozen=True, eq=False)
class Match:
    """Two photographs of one eye, and the map between them.

    Attributes:
        warp: The map from the second to the first, on complex points.
        agreement: The share of the centrelines that coincide, where both photographs show retina.
        error_px: The median distance between those, in the first's pixels.
        lengths_px: Of each one's centrelines where both show retina, in the first's pixels.
    """

    warp: Warp
    agreement: float
    error_px: float
    lengths_px: tuple[float, float]

    @property
    def magnification(self) -> float:
        """The first's pixels to one of the second's, on the whole."""
        return abs(self.warp.factor)

    def transform(self, xy: ArrayLike) -> np.ndarray:
        """Map (n, 2) points, as (x, y), from the second photograph's pixels to the first's."""
        return as_xy(self.warp(_checked(xy)))

    def inverse(self, xy: ArrayLike) -> np.ndarray:
        """Map (n, 2) points from the first photograph's pixels to the second's."""
        return as_xy(self.warp.inverse(_checked(xy)))


def _checked(xy: ArrayLike) -> np.ndarray:
    xy = np.asarray(xy, float)
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise UsageError(f"expected points of shape (n, 2), not {xy.shape}")
    return as_complex(xy)


def match_patterns(first: VesselPattern, second: VesselPattern) -> Match | None:
    """Guess the map from keypoints, refine it on the centrelines, and see if those coincide."""
    # As in a run's workers: the last digits of a long sum depend on the number of threads.
    with _thread_pools().limit(limits=1, user_api="blas"):
        guess = _from_keypoints(first, second)
        return _refined(guess, first, second) if guess else None


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the libraries takes a tenth of a match's time


def _from_keypoints(first: VesselPattern, second: VesselPattern) -> Warp | None:
    (targets, wanted), (points, described) = first.keypoints, second.keypoints
    if min(len(targets), len(points)) < FEWEST_KEYPOINTS:
        return None
    likeness = described @ wanted.T
    best = likeness.argmax(axis=1)
    mutual = likeness.argmax(axis=0)[best] == np.arange(len(best))
    points, targets = points[mutual], targets[best[mutual]]
    if len(points) < FEWEST_KEYPOINTS:
        return None
    error_px = KEYPOINT_ERROR * first.field.circle.radius
    # A similarity cannot mirror, so a left eye never fits a right one's pattern.
    matrix, agrees = cv2.estimateAffinePartial2D(
        as_xy(points), as_xy(targets), ransacReprojThreshold=2 * error_px
    )
    if matrix is None or agrees.sum() < FEWEST_KEYPOINTS:
        return None
    warp = Warp.similarity(second.field.circle, complex(*matrix[:, 2]), complex(*matrix[:, 0]))
    if not 1 / LARGEST_ZOOM < warp.radius_px / first.field.circle.radius < LARGEST_ZOOM:
        return None
    # A point lies on two lines, one along each axis.
    points, targets = (np.repeat(each[agrees.ravel() > 0], 2) for each in (points, targets))
    axes = np.resize([1, 1j], len(points))
    return warp.fitted(points, warp.terms(points), targets, axes, np.array(error_px))


def _refined(warp: Warp, first: VesselPattern, second: VesselPattern) -> Match | None:
    """Iterative closest points, from a long reach to a short one, with Cauchy's weights."""
    radius_px, fixed = warp.radius_px, first.centres
    stride = len(second.centres.points) // FITTED_POINTS + 1
    points = second.centres.points[::stride]
    tangents = second.centres.tangents[::stride] * warp.factor / abs(warp.factor)
    terms = warp.terms(points)
    for reach in REACHES:
        moved = warp(points, terms)
        own, partner = fixed.nearest(moved, reach * radius_px)
        parallel = abs((tangents[own] * fixed.tangents[partner].conj()).real) > PARALLEL
        own, partner = own[parallel], partner[parallel]
        if len(own) < FEWEST_POINTS:
            return None
        targets, normals = fixed.points[partner], 1j * fixed.tangents[partner]
        apart_px = abs(((targets - moved[own]) * normals.conj()).real)
        usual_px = max(SD_PER_MEDIAN * float(np.median(apart_px)), LEAST_ERROR * radius_px)
        tolerated_px = max(2 * usual_px, (reach - REACHES[-1]) * radius_px)
        errors_px = usual_px * np.sqrt(CORRELATED_POINTS * (1 + (apart_px / tolerated_px) ** 2))
        warp = warp.fitted(points[own], terms[own], targets, normals, errors_px)
    return _verified(warp, apart_px, stride, first, second)


def _verified(
    warp: Warp, apart_px: np.ndarray, stride: int, first: VesselPattern, second: VesselPattern
) -> Match | None:
    """`apart_px` holds the distances of every `stride`-th of the second's points that is paired."""
    step_px = second.step_px * abs(warp.factor)
    coincident_px = np.count_nonzero(apart_px < COINCIDENT * warp.radius_px) * stride * step_px
    lengths_px = (
        _count_in_view(first, warp.inverse, second) * first.step_px,
        _count_in_view(second, warp, first) * step_px,
    )
    # Haze hides vessels, so the photograph with fewer sets the measure.
    agreement = min(coincident_px / min(lengths_px), 1) if min(lengths_px) else 0
    if agreement < LEAST_AGREEMENT or coincident_px < LEAST_COINCIDENT * warp.radius_px:
        return None
    return Match(warp, float(agreement), float(np.median(apart_px)), lengths_px)


def _count_in_view(
    pattern: VesselPattern, mapped: Callable[[np.ndarray], np.ndarray], other: VesselPattern
) -> int:
    """About how many of a pattern's centre points the other's field shows too."""
    stride = len(pattern.centres.points) // COUNTED_POINTS + 1
    return int(other.shows(mapped(pattern.centres.points[::stride])).sum()) * stride
