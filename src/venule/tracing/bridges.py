"""Bridges over gaps in a vessel, and over stretches that were given to the other tree."""

from dataclasses import dataclass

import numpy as np

from venule.tracing.context import TracingContext
from venule.tracing.graph import Edge, Graph

# Lengths are in disc radii. All were chosen by eye, on the masks of training photographs.
OPEN_GAP = 0.3  # the most background that a bridge may span
LONGEST_BRIDGE = 1.0  # the rest of it lies on other vessels
SIDE_BRIDGE = 0.5  # the share of both that a bridge to a vessel's side may have
CONE_DEG = 35  # how far a bridge may turn from its tip's direction
HEADING_SPAN = 0.2  # beyond its own width, the stretch that gives a tip's direction
WIDTH_STEP = 4  # a tip's width is read this many pixels in, where its rounding has ended
WIDEST_RATIO = 2  # between two tips of one vessel, give or take a pixel


@dataclass(frozen=True)
class Tips:
    """The free ends of a graph. Each array has one entry for each."""

    edges: list[Edge]
    points: np.ndarray  # where a bridge would set out
    headings: np.ndarray  # outwards, as unit numbers
    half_widths_px: np.ndarray


def bridge_gaps(graph: Graph, context: TracingContext) -> tuple[Graph, list[complex]]:
    """Join tips that face each other, then hang each loose piece on what its root points at.

    No bridge closes a loop.

    Returns:
        The graph with its bridges, and the points at which those end.
    """
    tips = _free_tips(graph, context)
    if not tips.edges:
        return graph, []
    builder = _BridgeBuilder(graph, tips, context)
    builder.join_facing_tips()
    builder.hang_loose_pieces()
    ends = [end for path in builder.bridges for end in (path[0], path[-1])]
    graph = graph.cut(ends)
    node_at = {point: node for node, point in graph.points.items()}
    bridges = [Edge(node_at[path[0]], node_at[path[-1]], path) for path in builder.bridges]
    return Graph(graph.edges + bridges), ends


def _free_tips(graph: Graph, context: TracingContext) -> Tips:
    edges, points, headings, half_widths_px = [], [], [], []
    for node in graph.tips:
        if context.on_rim(graph.points[node]):
            continue
        (edge,) = graph.edges_at[node]
        inwards = edge.leaving(node)
        half_px = context.half_width_px(inwards.path[min(WIDTH_STEP, len(inwards.path) - 1)])
        edges.append(edge)
        # Thinning bends a blunt end towards a corner, so a bridge sets out from a little way in.
        points.append(inwards.path[min(int(half_px), len(inwards.path) // 3)])
        span_px = 2 * half_px + HEADING_SPAN * context.radius_px
        headings.append(-edge.heading(node, half_px, span_px))
        half_widths_px.append(half_px)
    return Tips(edges, np.array(points), np.array(headings), np.array(half_widths_px))


class _BridgeBuilder:
    """Keeps track of which tips are used and which pieces are connected, as bridges are laid."""

    def __init__(self, graph: Graph, tips: Tips, context: TracingContext) -> None:
        self.graph, self.tips, self.context = graph, tips, context
        piece_of = context.pieces(graph)
        number = {edge: index for index, edge in enumerate(graph.edges)}
        self.edge_pieces = np.array([piece_of[edge] for edge in graph.edges])
        self.tip_edges = [number[edge] for edge in tips.edges]
        self.free = np.ones(len(tips.edges), bool)
        self.bridges: list[list[complex]] = []

    def join_facing_tips(self) -> None:
        """The cheapest pairs first, of those that see each other and are about as wide."""
        points, half_px = self.tips.points, self.tips.half_widths_px
        costs = self._costs(np.arange(len(points))[:, None], points)
        costs[half_px[:, None] > WIDEST_RATIO * half_px + 1] = np.inf
        costs = costs + costs.T
        pairs = np.argwhere(np.triu(np.isfinite(costs)))
        for one, other in pairs[np.argsort(costs[tuple(pairs.T)], kind="stable")]:
            both_free = self.free[one] and self.free[other]
            if both_free and self._lay(one, points[other], self.tip_edges[other], OPEN_GAP):
                self.free[other] = False

    def hang_loose_pieces(self) -> None:
        """A piece that does not reach the disc gets one try, from its tip nearest to it."""
        paths = [edge.path for edge in self.graph.edges]
        pixels = np.concatenate(paths)
        pixel_edges = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
        reach_px = SIDE_BRIDGE * LONGEST_BRIDGE * self.context.radius_px
        tried = {0}
        for tip in np.argsort(abs(self.tips.points - (self.context.disc or 0)), kind="stable"):
            piece = self.edge_pieces[self.tip_edges[tip]]
            if not self.free[tip] or piece in tried:
                continue
            tried.add(piece)
            near = np.flatnonzero(abs(pixels - self.tips.points[tip]) < reach_px)
            near = near[self.edge_pieces[pixel_edges[near]] != piece]
            costs = self._costs(tip, pixels[near])
            if np.isfinite(costs).any():
                best = near[costs.argmin()]
                self._lay(tip, pixels[best], pixel_edges[best], SIDE_BRIDGE * OPEN_GAP)

    def _costs(self, tip: int | np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The length of each bridge, plus twice its swerve; infinite outside the tip's cone."""
        half_px = self.tips.half_widths_px[tip]
        step = (ends - self.tips.points[tip]) / self.tips.headings[tip]
        ahead_px, aside_px, length_px = step.real, abs(step.imag), abs(step)
        in_cone = (ahead_px > 0) & (aside_px <= np.tan(np.radians(CONE_DEG)) * ahead_px + half_px)
        near = length_px <= LONGEST_BRIDGE * self.context.radius_px + 2 * half_px
        return np.where(in_cone & near, length_px + 2 * aside_px, np.inf)

    def _lay(self, tip: int, end: complex, end_edge: int, open_gap: float) -> bool:
        """Lay a bridge, unless it would close a loop or span too much background."""
        low, high = sorted(self.edge_pieces[[self.tip_edges[tip], end_edge]])
        if low == high:
            return False
        start = self.tips.points[tip]
        line = np.linspace(start, end, int(abs(end - start)) + 2)
        beneath = self.context.vessel[line.imag.round().astype(int), line.real.round().astype(int)]
        if (beneath == 0).sum() > open_gap * self.context.radius_px:
            return False
        self.edge_pieces[self.edge_pieces == high] = low
        self.free[tip] = False
        self.bridges.append(line.tolist())
        return True
