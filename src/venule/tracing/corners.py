"""Wrong joins: places where an edge turns out of one vessel and into another.

A fork whose stem was not found, lies on the disc or was given to the other tree leaves its two
daughters as one edge, and that would pass for a very tortuous vessel.
"""

import numpy as np

from venule.tracing.canvas import FULL
from venule.tracing.context import TracingContext
from venule.tracing.graph import Edge, Graph

# Chosen by how well tortuosity repeats in training photographs; from 60° to 80° it is the same.
CORNER_DEG = 80
CHORD = 0.3  # disc radii to either side, between which the turn is measured
SHORTEST_CHORD_PX = 3
NEAR = 0.05  # disc radii beyond one width of the vessel
BESIDE_DISC, FAR_LEG = 0.5, 1  # disc radii from the disc's rim, and outwards from there


def find_corners(graph: Graph, knots: list[complex], context: TracingContext) -> list[complex]:
    """The sharp turns at which something else meets a vessel. A turn in the open is its own.

    Args:
        knots: Where the skeleton had a junction, or a bridge ends.
    """
    places = np.array(knots)
    found = []
    for point, edge in _sharp_turns(
        graph, max(round(CHORD * context.radius_px), SHORTEST_CHORD_PX)
    ):
        near_px = int(2 * context.half_width_px(point) + NEAR * context.radius_px)
        # A spur is weak evidence, since a ragged outline gives one at many a bend.
        at_knot = (abs(places - point) < near_px).any() and not _leads_on(edge, point, context)
        at_disc = context.beyond_rim_px(point) < near_px
        if at_knot or at_disc or _other_kind_is_near(point, near_px, context):
            found.append(point)
    return found + _turns_at_disc(graph, context, found)


def _turns_at_disc(graph: Graph, context: TracingContext, cut: list[complex]) -> list[complex]:
    """Where an edge runs to the disc and back, however gently it turns: those are two vessels."""
    if context.disc is None:
        return []
    found = []
    for edge in graph.edges:
        away = abs(np.array(edge.path) - context.disc) / context.radius_px - 1
        nearest = away.argmin()
        if away[nearest] < BESIDE_DISC and min(away[0], away[-1]) > away[nearest] + FAR_LEG:
            start, point, end = edge.path[0], edge.path[nearest], edge.path[-1]
            turn_deg = abs(np.angle((end - point) / (point - start), deg=True))
            if turn_deg > CORNER_DEG and set(cut).isdisjoint(edge.path):
                found.append(point)
    return found


def _sharp_turns(graph: Graph, chord_px: int) -> list[tuple[complex, Edge]]:
    """The sharpest point of each turn of over `CORNER_DEG`, with its edge."""
    paths = [edge.path for edge in graph.edges]
    points = np.concatenate([[], *paths])
    edge_of = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    before, at, after = points[: -2 * chord_px], points[chord_px:-chord_px], points[2 * chord_px :]
    turns_deg = abs(np.angle((after - at) * (at - before).conj(), deg=True))
    in_one_edge = edge_of[: -2 * chord_px] == edge_of[2 * chord_px :]
    sharp = np.flatnonzero((turns_deg > CORNER_DEG) & in_one_edge)
    turns = np.split(sharp, np.flatnonzero(np.diff(sharp) > chord_px) + 1)
    sharpest = [turn[turns_deg[turn].argmax()] for turn in turns if len(turn)]
    return [(complex(at[index]), graph.edges[edge_of[index]]) for index in sharpest]


def _leads_on(edge: Edge, point: complex, context: TracingContext) -> bool:
    """Whether an edge comes to a point from nearer the disc, and goes on to farther from it."""
    nearer, farther = sorted(map(context.beyond_rim_px, (edge.path[0], edge.path[-1])))
    return nearer < context.beyond_rim_px(point) < farther


def _other_kind_is_near(point: complex, near_px: int, context: TracingContext) -> bool:
    x, y = int(point.real), int(point.imag)
    box = np.s_[max(y - near_px, 0) : y + near_px + 1, max(x - near_px, 0) : x + near_px + 1]
    return bool(((context.vessel[box] > FULL / 2) & (context.half_widths_px[box] == 0)).any())
