"""Which way each vessel runs, and from which other it comes.

Each edge is fed by the path of least resistance from the disc. That weighs three kinds of
evidence: a wide vessel is seldom fed through a thin one, a daughter seldom turns back on its
parent, and a free end near the disc is where a vessel starts, whatever it touches farther out.
"""

import heapq
from dataclasses import dataclass
from itertools import count
from math import cos, radians
from statistics import median

from venule.tracing.context import TracingContext
from venule.tracing.graph import Edge, Graph

# Chosen on training photographs whose veins were painted as arteries, so that the trees tangle.
# Halving or doubling any of them matters little.
UNSEEN_COST = 3  # of a way over retina where no vessel was found, against the same along one
JUNCTION_COST = 0.5  # disc radii more of that: a vessel seldom starts at a junction
FREE_TURN_DEG = 75
TURN_COST = 5  # disc radii, for each unit that a sharper turn's cosine is lower
HEADING_SPAN = 0.3  # disc radii
HEADING_SKIP_PX = 3
DISC_OUT_OF_VIEW = 10  # disc radii away from every end alike, so that the widest one is the root
WIDTH_SAMPLES = 8


@dataclass(frozen=True)
class Branch:
    """An edge that is directed away from the disc."""

    edge: Edge
    parent: int | None  # an index among the branches; None at a root
    closes_loop: bool  # it ends where another branch has already arrived


def direct_edges(graph: Graph, context: TracingContext) -> list[Branch]:
    """Every edge as a branch, parents first, by Dijkstra's search from all possible roots."""
    resistances = {edge: _resistance(edge, context) for edge in graph.edges}
    ties = count()
    # The cost at an edge's far end, if it is entered from that node.
    queue: list[tuple[float, int, Edge, int]] = [
        (cost + resistances[edge] * edge.length_px, next(ties), edge, node)
        for node, cost in _root_costs(graph, resistances, context).items()
        for edge in graph.edges_at[node]
    ]
    heapq.heapify(queue)
    branches: list[Branch] = []
    undirected = set(graph.edges)
    arrivals: dict[int, int | None] = {}  # for each node that is reached, the first branch to it
    while undirected:
        cost, _, edge, start = heapq.heappop(queue)
        if edge not in undirected:
            continue
        undirected.remove(edge)
        edge = edge.leaving(start)
        parent = arrivals.setdefault(start, None)  # no root is where another vessel arrives
        branches.append(Branch(edge, parent, closes_loop=edge.end in arrivals))
        if edge.end in arrivals:
            continue
        arrivals[edge.end] = len(branches) - 1
        for onward in graph.edges_at[edge.end]:
            if onward in undirected:
                way_px = onward.length_px + _turn_cost_px(edge, onward, context)
                total = cost + resistances[onward] * way_px
                heapq.heappush(queue, (total, next(ties), onward, edge.end))
    return branches


def _resistance(edge: Edge, context: TracingContext) -> float:
    """For each pixel of length."""
    samples = edge.path[:: len(edge.path) // WIDTH_SAMPLES + 1]
    return 1 / max(median(map(context.half_width_px, samples)), 1)


def _root_costs(
    graph: Graph, resistances: dict[Edge, float], context: TracingContext
) -> dict[int, float]:
    """What it costs to feed each node straight from the disc, by a vessel that was not seen."""
    costs = {}
    for node, edges in graph.edges_at.items():
        point = graph.points[node]
        gap_px = context.beyond_rim_px(point)
        if context.disc is None:
            gap_px = DISC_OUT_OF_VIEW * context.radius_px
        if len(edges) > 2:
            gap_px += JUNCTION_COST * context.radius_px
        resistance = min(resistances[edge] for edge in edges)
        costs[node] = 0 if context.on_rim(point) else UNSEEN_COST * gap_px * resistance
    # A loose piece starts somewhere. That root is free, so a second one needs evidence of its own.
    piece_of = context.pieces(graph)
    cheapest_last = sorted(costs, key=costs.__getitem__, reverse=True)
    first_roots = {piece_of[graph.edges_at[node][0]]: node for node in cheapest_last}
    return costs | dict.fromkeys(first_roots.values(), 0)


def _turn_cost_px(arriving: Edge, onward: Edge, context: TracingContext) -> float:
    node, span_px = arriving.end, HEADING_SPAN * context.radius_px
    back, ahead = (edge.heading(node, HEADING_SKIP_PX, span_px) for edge in (arriving, onward))
    straightness = -(ahead / back).real
    return TURN_COST * context.radius_px * max(cos(radians(FREE_TURN_DEG)) - straightness, 0)
