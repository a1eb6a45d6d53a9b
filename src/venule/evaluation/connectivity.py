"""Whether a predicted mask is connected as the true one is."""

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

SOURCES, TARGETS = 50, 8  # 400 pairs for each photograph and class
LENGTH_TOLERANCE = 0.1


def betti_numbers(mask: np.ndarray) -> tuple[int, int]:
    """The numbers of pieces (joined at corners too) and of holes."""
    pieces = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)[0] - 1
    gaps = cv2.connectedComponents(np.pad(~mask, 1, constant_values=True).view(np.uint8), None, 4)
    return pieces, gaps[0] - 2


def path_counts(
    true_skeleton: np.ndarray, found: np.ndarray, found_skeleton: np.ndarray, seed: int = 0
) -> tuple[int, int, int]:
    """Of seeded pairs of points on one true piece: the correct, the infeasible, and all of them.

    A pair is infeasible if the prediction misses a point or does not join the two, and correct if
    it joins them by a path within a tenth of the true length.
    """
    rng = np.random.default_rng(seed)
    points, graph = _graph(true_skeleton)
    joined = np.flatnonzero(graph.sum(axis=0) + graph.sum(axis=1))
    if not len(joined):
        return 0, 0, 0
    sources = rng.choice(joined, SOURCES)
    reach = dijkstra(graph, directed=False, indices=sources)
    targets = np.array([rng.choice(np.flatnonzero((d > 0) & (d < np.inf)), TARGETS) for d in reach])
    true_px = np.take_along_axis(reach, targets, axis=1)
    if not found.any():
        return 0, true_px.size, true_px.size

    # Each point moves to the nearest skeleton pixel of its own piece; the third axis sees to that.
    piece = cv2.connectedComponents(found.view(np.uint8))[1] * float(sum(found.shape))
    found_points, found_graph = _graph(found_skeleton)
    tree = KDTree(np.column_stack([found_points, piece[*found_points.T]]))
    covered = found[*points.T]
    start, end = (
        tree.query(np.column_stack([points[each], piece[*points[each].T]]))[1]
        for each in (sources, targets.ravel())
    )
    reach = dijkstra(found_graph, directed=False, indices=start)
    found_px = np.take_along_axis(reach, end.reshape(targets.shape), axis=1)
    feasible = covered[sources, None] & covered[targets] & np.isfinite(found_px)
    correct = feasible & (abs(found_px - true_px) <= LENGTH_TOLERANCE * true_px)
    return int(correct.sum()), int((~feasible).sum()), true_px.size


def _graph(skeleton: np.ndarray) -> tuple[np.ndarray, csr_array]:
    """A skeleton's pixels as (row, column), and the distances between those that touch."""
    points = np.argwhere(skeleton)
    first, second = KDTree(points).query_pairs(1.5, output_type="ndarray").T
    lengths_px = np.linalg.norm(points[first] - points[second], axis=1)
    return points, csr_array((lengths_px, (first, second)), shape=(len(points), len(points)))
