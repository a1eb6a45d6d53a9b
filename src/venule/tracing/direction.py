"""Which way each vessel runs, and from which other it comes."""

import heapq
from dataclasses import dataclass, replace
from itertools import count

from venule.tracing.context import TracingContext
from venule.tracing.graph import Edge, Graph

JUNCTION_HANDICAP = 0.5  # disc radii: a vessel seldom starts at a junction


@dataclass(frozen=True)
class Branch:
    edge: Edge  # away from the disc
    parent: int | None
    closes_loop: bool  # it ends where another branch has already arrived


def directed(graph: Graph, context: TracingContext) -> list[Branch]:
    """Every edge directed away from the disc, parents first.

    A piece that does not reach the disc starts from its end nearest to it.
    """
    order = count()
    branches: list[Branch] = []
    taken: set[Edge] = set()
    reached: set[int] = set()

    def distance_px(node: int) -> float:
        handicap = JUNCTION_HANDICAP * (graph.degree(node) > 2)
        return context.from_disc_px(graph.points[node]) + handicap * context.radius_px

    nodes = sorted(graph.edges_at, key=distance_px)
    on_rim = [node for node in nodes if context.on_rim(graph.points[node])]
    for roots in [on_rim, *([node] for node in nodes)]:
        queue: list[tuple[float, int, int, int | None]]
        queue = [(0, next(order), root, None) for root in roots if root not in reached]
        while queue:
            along_px, _, node, arrival = heapq.heappop(queue)
            if node in reached:
                if arrival is not None:
                    branches[arrival] = replace(branches[arrival], closes_loop=True)
                continue
            reached.add(node)
            for edge in graph.edges_at[node]:
                if edge not in taken:
                    taken.add(edge)
                    edge = edge.leaving(node)
                    entry = (along_px + edge.length_px, next(order), edge.end, len(branches))
                    heapq.heappush(queue, entry)
                    branches.append(Branch(edge, arrival, closes_loop=False))
    return branches
