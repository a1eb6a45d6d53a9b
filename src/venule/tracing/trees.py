"""The arterial and the venous tree, as graphs of centrelines rooted at the disc."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from venule.errors import UsageError
from venule.geometry import Circle
from venule.tracing.canvas import Canvas
from venule.tracing.centrelines import distances_along, trace_centrelines
from venule.tracing.cleaning import clean_graph
from venule.tracing.context import TracingContext
from venule.tracing.direction import direct_edges
from venule.tracing.graph import Graph
from venule.tracing.skeleton import clean_mask, thin

KINDS = ("artery", "vein")
MOST_EDGES = 20_000  # a retina has some hundreds; bridging takes their square
CLEARANCE = 2  # half widths around a junction, within which no width is taken


@dataclass(frozen=True, eq=False)
class Segment:
    """A vessel from one junction or end to the next, away from the disc.

    Attributes:
        points: Its centreline, as n complex points x + iy in the photograph's pixels.
        widths_px: (n,), its width at each.
        clear: (n,), false at junctions, crossings and bridges, where widths are interpolated.
        parent: The index, among the tree's segments, of the one that it comes from; None at a root.
        closes_loop: Whether it ends where another segment has already arrived.
    """

    points: np.ndarray
    widths_px: np.ndarray
    clear: np.ndarray
    parent: int | None
    closes_loop: bool

    @property
    def xy(self) -> np.ndarray:
        """The centreline as (n, 2)."""
        return np.column_stack([self.points.real, self.points.imag])

    @cached_property
    def along_px(self) -> np.ndarray:
        """(n,), the distance of each point from the first, along the vessel."""
        return distances_along(self.points)

    @property
    def length_px(self) -> float:
        return float(self.along_px[-1])


@dataclass(frozen=True, eq=False)
class Tree:
    """All the vessels of one kind outside the disc.

    Attributes:
        kind: "artery" or "vein".
        segments: Parents before their children.
        components: The number of separate pieces. All that reach the disc count as one.
    """

    kind: str
    segments: tuple[Segment, ...]
    components: int

    @cached_property
    def children(self) -> list[list[int]]:
        """For each segment, the indices of those that come from it."""
        found: list[list[int]] = [[] for _ in self.segments]
        for index, segment in enumerate(self.segments):
            if segment.parent is not None:
                found[segment.parent].append(index)
        return found


def trace_tree(canvas: Canvas, kind: str, disc: Circle | None, radius_px: float) -> Tree:
    """Trace one kind of vessel outside the disc. `radius_px` sets every length of the method."""
    radius = radius_px / canvas.pixel_px
    coverage = canvas.layers[kind]
    mask = clean_mask(coverage, radius)
    padded = np.pad(mask, 1)
    half_widths_px = cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1]
    centre = canvas.from_photo(complex(disc.x, disc.y)) if disc else None
    context = TracingContext(half_widths_px, canvas.layers["vessel"], centre, radius)
    graph = thin(mask).graph(centre or 0j, radius if disc else 0)
    if len(graph.edges) > MOST_EDGES:
        raise UsageError(f"the {kind} labels look like noise: they have over {MOST_EDGES} branches")
    graph, knots = clean_graph(graph, context)
    if not graph.edges:
        return Tree(kind, (), 0)
    branches = direct_edges(graph, context)
    lines = trace_centrelines(
        [np.array(branch.edge.path) for branch in branches],
        coverage,
        half_widths_px,
        _crowded(canvas, graph, knots, context),
        radius,
    )
    segments = tuple(
        Segment(
            canvas.to_photo(line.points),
            line.widths_px * canvas.pixel_px,
            line.clear,
            branch.parent,
            branch.closes_loop,
        )
        for branch, line in zip(branches, lines, strict=True)
    )
    return Tree(kind, segments, len(set(context.pieces(graph).values())))


def _crowded(
    canvas: Canvas, graph: Graph, knots: list[complex], context: TracingContext
) -> np.ndarray:
    """Where a vessel's outline is not its own: crossings, junctions, tips, the field's edge."""
    unseen = cv2.threshold(canvas.layers["view"], 0, 1, cv2.THRESH_BINARY_INV)[1]
    crowded = cv2.dilate(canvas.layers["crossing"] | unseen, np.ones((3, 3), np.uint8))
    tips = [graph.points[node] for node in graph.tips]
    for points, clearance in ((knots, CLEARANCE), (tips, 1)):
        for point in points:
            reach_px = round(clearance * context.half_width_px(point))
            cv2.circle(crowded, (round(point.real), round(point.imag)), reach_px, 1, cv2.FILLED)
    return crowded
