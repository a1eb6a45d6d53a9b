"""From a raw skeleton to a graph of vessels: spurs pruned, junctions merged, gaps bridged."""

from cmath import phase
from math import radians

from venule.tracing.bridges import bridge_gaps
from venule.tracing.context import TracingContext
from venule.tracing.corners import find_corners
from venule.tracing.graph import Edge, Graph
from venule.tracing.skeleton import SPECK

# Lengths are in disc radii. All were chosen on drawn vessels and the masks of training photographs.
SPUR = 0.15  # a side branch sticks out of its vessel by more than this
SPUR_HALF_WIDTHS = 0.6  # and by more than this many of that vessel's half widths
THROUGH_DEG = 25  # two vessels of one kind that cross bend less than this
LONGEST_WAIST = 6  # widths: two vessels that cross at 20° overlap for this long
HEADING_SPAN = 0.4  # the stretch that gives an edge's direction at a junction


def clean_graph(graph: Graph, context: TracingContext) -> tuple[Graph, list[complex]]:
    """Apply every rule to the graph of a skeleton.

    Returns:
        The graph of vessels, and the points at which their outline tells neither centre nor width.
    """
    forks = [graph.points[node] for node in graph.junctions]
    # Twice, since a spur may itself be forked.
    graph = prune_spurs(prune_spurs(graph.joined(), context), context)
    junctions = [graph.points[node] for node in graph.junctions]
    graph = uncross(merge_junctions(graph, context), context)
    graph, bridge_ends = bridge_gaps(graph, context)
    graph = drop_specks(prune_spurs(graph, context), context)
    corners = find_corners(graph, forks + bridge_ends, context)
    return graph.cut(corners), junctions + bridge_ends + corners


def prune_spurs(graph: Graph, context: TracingContext) -> Graph:
    """Drop the twigs and tiny rings that thinning makes of a bump on a vessel's edge."""
    return Graph([edge for edge in graph.edges if not _is_spur(edge, graph, context)]).joined()


def _is_spur(edge: Edge, graph: Graph, context: TracingContext) -> bool:
    tip, base = edge.start, edge.end
    if graph.degree(tip) > graph.degree(base):
        tip, base = base, tip
    is_twig = graph.degree(tip) == 1 and graph.degree(base) > 2
    if tip != base and (not is_twig or context.on_rim(graph.points[tip])):
        return False
    half_px = context.half_width_px(graph.points[base])
    return edge.length_px < half_px + max(SPUR * context.radius_px, SPUR_HALF_WIDTHS * half_px)


def merge_junctions(graph: Graph, context: TracingContext) -> Graph:
    """Make one junction of two whose inscribed circles overlap, or that are a flat X's ends."""
    groups: dict[int, list[int]] = {}
    kept = []
    for edge in graph.edges:
        if _is_within_junction(edge, graph, context):
            both = groups.get(edge.start, [edge.start]) + groups.get(edge.end, [edge.end])
            group = list(dict.fromkeys(both))
            groups.update(dict.fromkeys(group, group))
        else:
            kept.append(edge)
    middles = {
        node: sum(graph.points[each] for each in group) / len(group)
        for node, group in groups.items()
    }
    for index, edge in enumerate(kept):
        if edge.start in groups or edge.end in groups:
            start, end = (groups.get(node, [node])[0] for node in (edge.start, edge.end))
            first, last = middles.get(start, edge.path[0]), middles.get(end, edge.path[-1])
            kept[index] = Edge(start, end, [first, *edge.path[1:-1], last])
    return Graph(kept).joined()


def _is_within_junction(edge: Edge, graph: Graph, context: TracingContext) -> bool:
    if graph.degree(edge.start) < 3 or graph.degree(edge.end) < 3:
        return False
    width_px = context.half_width_px(edge.path[0]) + context.half_width_px(edge.path[-1])
    if edge.length_px < width_px:
        return True
    return edge.length_px < LONGEST_WAIST * width_px and _is_waist(edge, graph, context)


def _is_waist(edge: Edge, graph: Graph, context: TracingContext) -> bool:
    """Whether an edge is the stretch that two vessels share as they cross at a flat angle."""
    if edge.start == edge.end or graph.degree(edge.start) + graph.degree(edge.end) != 6:
        return False
    axis = edge.path[0] - edge.path[-1]
    headings = []
    for node, outwards in ((edge.start, axis), (edge.end, -axis)):
        for arm in graph.edges_at[node]:
            if arm is not edge:
                headings.append(_heading(arm, node, context))
                if abs(phase(headings[-1] / outwards)) >= radians(45):
                    return False
    return _is_cross(headings)


def uncross(graph: Graph, context: TracingContext) -> Graph:
    """Where four edges make two straight lines, let the lines pass each other."""
    new_nodes = graph.new_nodes()
    moved = {edge: edge for edge in graph.edges}
    for node, edges in graph.edges_at.items():
        if len(edges) != 4 or len(set(edges)) != 4:
            continue
        headings = {edge: _heading(edge, node, context) for edge in edges}
        if _is_cross(list(headings.values())):
            own_node = next(new_nodes)  # for one of the lines
            for edge in sorted(edges, key=lambda edge: phase(headings[edge]))[::2]:
                outwards = moved[edge].leaving(node)
                moved[edge] = Edge(own_node, outwards.end, outwards.path)
    return Graph(list(moved.values())).joined()


def _heading(edge: Edge, junction: int, context: TracingContext) -> complex:
    """The direction of an edge once it is clear of a junction."""
    width_px = 2 * context.half_width_px(edge.path[0 if junction == edge.start else -1])
    return edge.heading(junction, width_px, width_px + HEADING_SPAN * context.radius_px)


def _is_cross(headings: list[complex]) -> bool:
    a, b, c, d = sorted(headings, key=phase)
    return max(abs(a + c), abs(b + d)) < radians(THROUGH_DEG)


def drop_specks(graph: Graph, context: TracingContext) -> Graph:
    """Drop the short edges that stand alone, such as the stubs that cutting out the disc leaves."""

    def is_speck(edge: Edge) -> bool:
        alone = graph.degree(edge.start) == graph.degree(edge.end) == 1
        return alone and edge.length_px < SPECK * context.radius_px

    return Graph([edge for edge in graph.edges if not is_speck(edge)])
