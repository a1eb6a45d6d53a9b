"""Persistence diagrams of grey images, and distances between them."""

from typing import NamedTuple

import numpy as np

from venule.errors import UsageError

# The routine behind gudhi.sklearn's CubicalPersistence, whose own import (scikit-learn) takes a
# second. GUDHI's versions are bounded for it, and a test holds it to the public class.
try:
    from gudhi._pers_cub_low_dim_ext import _persistence_on_rectangle_from_top_cells
except ModuleNotFoundError:  # its name in GUDHI 3.11
    from gudhi._pers_cub_low_dim import _persistence_on_rectangle_from_top_cells

LEVELS = 256


class Diagram(NamedTuple):
    """Bars as (n, 2) integer arrays of birth and death grey levels.

    `h0` holds dark components and `h1` the bright holes in them. The one component that never
    dies is left out, and so is every bar of no length.
    """

    h0: np.ndarray
    h1: np.ndarray


def diagram(gray: np.ndarray) -> Diagram:
    """The persistence of a 2-D uint8 image's sublevel sets, with pixels as top cells.

    Args:
        gray: Grey levels as uint8, of shape (rows, columns).

    Returns:
        The bars of dark components and of bright holes.

    Example:
        >>> pit = np.full((5, 9), 200, np.uint8)
        >>> pit[2, 2], pit[2, 6] = 10, 50
        >>> diagram(pit).h0.tolist()  # the shallower pit is born at 50, and joins the other at 200
        [[50, 200]]
    """
    gray = np.asarray(gray)
    if gray.ndim != 2 or gray.dtype != np.uint8 or not gray.size:
        raise UsageError(
            f"expected a 2-D uint8 image with at least one pixel, got {gray.dtype} {gray.shape}"
        )
    if min(gray.shape) < 3:  # GUDHI needs three pixels a side. Repeating the edge moves no bar.
        gray = np.pad(gray, 1, "edge")
    found = _persistence_on_rectangle_from_top_cells(np.ascontiguousarray(gray, float), 0)
    return Diagram(*(bars[np.isfinite(bars[:, 1])].astype(int) for bars in found))


def bottleneck_distance(first: Diagram, second: Diagram) -> tuple[float, float]:
    """For H0 and H1, the longest move in the best matching of two diagrams.

    Args:
        first: A diagram.
        second: Another.

    Returns:
        The distances of H0 and of H1, in grey levels.

    Example:
        >>> bars = np.array([[50, 200]])
        >>> bottleneck_distance(Diagram(bars, bars), Diagram(bars + 10, bars))
        (10.0, 0.0)
    """
    from gudhi import hera

    h0, h1 = (hera.bottleneck_distance(a, b, delta=0) for a, b in zip(first, second, strict=True))
    return h0, h1


def wasserstein_distance(first: Diagram, second: Diagram, order: float = 1) -> tuple[float, float]:
    """For H0 and H1, the `order`-norm of the moves in the best matching, to within 1 %.

    Args:
        first: A diagram.
        second: Another.
        order: 1 or more. 1 sums the moves.

    Returns:
        The distances of H0 and of H1, in grey levels.

    Example:
        >>> bars = np.array([[50, 200], [0, 100]])
        >>> wasserstein_distance(Diagram(bars, bars), Diagram(bars + 10, bars))
        (20.0, 0.0)
    """
    from gudhi import hera

    if not 1 <= order < np.inf:
        raise UsageError(f"the order of a Wasserstein distance is 1 or more, not {order}")
    h0, h1 = (
        hera.wasserstein_distance(a, b, order=order, internal_p=np.inf, delta=0.01)
        for a, b in zip(first, second, strict=True)
    )
    return h0, h1
