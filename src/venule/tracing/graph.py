"""A graph of vessels: numbered nodes, and edges that run from one to another along pixels.

Points are complex here, x + iy, in the pixels of the canvas.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from operator import sub

CHORD_PX = 6  # lengths are summed over chords this long, since single steps overstate by up to 8 %


@dataclass(frozen=True, eq=False)
class Edge:
    """A vessel from one node to the next. Its path begins and ends where those lie."""

    start: int
    end: int
    path: list[complex]

    @cached_property
    def length_px(self) -> float:
        corners = [*self.path[::CHORD_PX], self.path[-1]]
        return sum(map(abs, map(sub, corners[1:], corners, strict=False)))

    def reversed(self) -> Edge:
        return Edge(self.end, self.start, self.path[::-1])

    def leaving(self, node: int) -> Edge:
        """The same edge, starting from this one of its nodes."""
        return self if self.start == node else self.reversed()

    def heading(self, node: int, skip_px: float, span_px: float) -> complex:
        """Its direction from one of its nodes, as a unit number: a chord's, a little way in."""
        near = min(int(skip_px), len(self.path) // 3)
        far = min(near + int(span_px), len(self.path) - 1)
        if node != self.start:
            near, far = -1 - near, -1 - far
        chord = self.path[far] - self.path[near]
        return chord / abs(chord) if chord else 1


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges, and the nodes at which they end: a tip has one edge, a junction three or more."""

    edges: list[Edge]

    @cached_property
    def edges_at(self) -> dict[int, list[Edge]]:
        """For each node, the edges that end there. A ring is listed twice."""
        found = defaultdict(list)
        for edge in self.edges:
            found[edge.start].append(edge)
            found[edge.end].append(edge)
        return dict(found)

    @cached_property
    def points(self) -> dict[int, complex]:
        """Where each node lies."""
        found = {}
        for edge in self.edges:
            found[edge.start], found[edge.end] = edge.path[0], edge.path[-1]
        return found

    @property
    def tips(self) -> list[int]:
        return [node for node, edges in self.edges_at.items() if len(edges) == 1]

    @property
    def junctions(self) -> list[int]:
        return [node for node, edges in self.edges_at.items() if len(edges) > 2]

    def degree(self, node: int) -> int:
        return len(self.edges_at[node])

    def new_nodes(self) -> Iterator[int]:
        """Numbers that no node has yet."""
        return count(max(self.edges_at, default=0) + 1)

    def pieces(self, linked: Iterable[int] = ()) -> dict[Edge, int]:
        """A number for each edge, shared by those that are connected.

        The `linked` nodes count as connected to each other, and their piece is number 0.
        """
        piece_of: dict[Edge, int] = {}
        for piece, stack in enumerate([list(linked), *([node] for node in self.edges_at)]):
            while stack:
                for edge in self.edges_at[stack.pop()]:
                    if edge not in piece_of:
                        piece_of[edge] = piece
                        stack += (edge.start, edge.end)
        return piece_of

    def joined(self) -> Graph:
        """With one edge in place of any two that alone meet at a node."""
        whole = []
        taken: set[Edge] = set()
        for edge in self.edges:
            if edge in taken:
                continue
            taken.add(edge)
            if self.degree(edge.start) == 2 or self.degree(edge.end) == 2:
                backwards = self._extended(edge, taken).reversed()
                edge = self._extended(backwards, taken).reversed()
            whole.append(edge)
        return Graph(whole)

    def _extended(self, edge: Edge, taken: set[Edge]) -> Edge:
        """An edge carried on to the next tip or junction, over edges that are then `taken`."""
        while self.degree(edge.end) == 2 and (rest := set(self.edges_at[edge.end]) - taken):
            taken |= rest
            onward = rest.pop().leaving(edge.end)
            edge = Edge(edge.start, onward.end, edge.path + onward.path[1:])
        return edge

    def cut(self, points: Iterable[complex]) -> Graph:
        """With a node at each of these points that lies within an edge."""
        wanted = set(points)
        if not wanted:
            return self
        new_nodes = self.new_nodes()
        parts = []
        for edge in self.edges:
            inner = sorted(edge.path.index(at, 1) for at in wanted.intersection(edge.path[1:-1]))
            if not inner:
                parts.append(edge)
                continue
            nodes = pairwise([edge.start, *(next(new_nodes) for _ in inner), edge.end])
            steps = pairwise([0, *inner, len(edge.path) - 1])
            for (start, end), (first, last) in zip(nodes, steps, strict=True):
                parts.append(Edge(start, end, edge.path[first : last + 1]))
        return Graph(parts)
