"""Graphs of vessels: their nodes, their pieces, and their direction away from the disc.

A graph is a list of paths, and a node is a point at which paths end.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from venule.tracing.skeleton import Path


@dataclass(frozen=True)
class Ground:
    """What a skeleton lies on."""

    depth: np.ndarray  # distance to the edge of this kind's mask
    vessel: np.ndarray  # non-zero on any vessel
    disc: complex | None
    radius_px: float

    def depth_at(self, point: complex) -> float:
        return self.depth.item(round(point.imag), round(point.real))

    def from_disc(self, point: complex) -> float:
        return abs(point - (self.disc or 0))

    def on_rim(self, point: complex) -> bool:
        return self.disc is not None and self.from_disc(point) < self.radius_px + 1.5


@dataclass(frozen=True)
class Branch:
    path: Path  # away from the disc
    parent: int | None
    closes_loop: bool  # it ends where another branch has already arrived


def length(path: Path) -> float:
    """Close enough to choose by: chords of a few pixels, since single steps overstate."""
    corners = [*path[::6], path[-1]]
    return sum(abs(b - a) for a, b in pairwise(corners))


def arms(paths: list[Path]) -> dict[complex, list[int]]:
    """For each node, the paths that end there."""
    found = defaultdict(list)
    for index, path in enumerate(paths):
        found[path[0]].append(index)
        found[path[-1]].append(index)
    return found


def rooted(paths: list[Path], ground: Ground) -> list[Branch]:
    """Every path directed away from the disc, parents first.

    A piece that does not reach the disc starts from its end nearest to it.
    """
    at = arms(paths)
    order = count()
    branches: list[Branch] = []
    taken: set[int] = set()
    reached: set[complex] = set()
    handicap_px = ground.radius_px / 2  # for a junction, which is seldom where a vessel starts
    nodes = sorted(at, key=lambda node: ground.from_disc(node) + handicap_px * (len(at[node]) > 2))
    for roots in [[node for node in nodes if ground.on_rim(node)], *([node] for node in nodes)]:
        queue: list[tuple[float, int, complex, int | None]]
        queue = [(0, next(order), root, None) for root in roots if root not in reached]
        while queue:
            distance, _, node, arrival = heapq.heappop(queue)
            if node in reached:
                if arrival is not None:
                    late = branches[arrival]
                    branches[arrival] = Branch(late.path, late.parent, closes_loop=True)
                continue
            reached.add(node)
            for index in at[node]:
                if index not in taken:
                    taken.add(index)
                    path = leaving(paths[index], node)
                    entry = (distance + length(path), next(order), path[-1], len(branches))
                    heapq.heappush(queue, entry)
                    branches.append(Branch(path, arrival, closes_loop=False))
    return branches


def pieces(paths: list[Path], ground: Ground) -> list[int]:
    """A number for each path, shared by those that are connected, through the disc too (0)."""
    at = arms(paths)
    piece = [-1] * len(paths)
    rim = [node for node in at if ground.on_rim(node)]
    for number, stack in enumerate([rim, *([node] for node in at)]):
        while stack:
            for index in at[stack.pop()]:
                if piece[index] < 0:
                    piece[index] = number
                    stack += (paths[index][0], paths[index][-1])
    return piece


def leaving(path: Path, node: complex) -> Path:
    return path if path[0] == node else path[::-1]


def heading(path: Path, skip_px: float, span_px: float) -> complex:
    """The direction in which a path leaves its first point, as a unit number."""
    near = min(int(skip_px), len(path) // 3)
    chord = path[min(near + int(span_px), len(path) - 1)] - path[near]
    return chord / abs(chord) if chord else 1


def joined(paths: list[Path]) -> list[Path]:
    """Join the paths at every node where only two meet."""
    at = arms(paths)
    whole, taken = [], set()
    for first, path in enumerate(paths):
        if first in taken:
            continue
        taken.add(first)
        for _ in range(2):
            while len(ends := at[path[-1]]) == 2 and (rest := set(ends) - taken):
                taken |= rest
                path = path + leaving(paths[rest.pop()], path[-1])[1:]
            path = path[::-1]
        whole.append(path)
    return whole


def cut(paths: list[Path], points: set[complex]) -> list[Path]:
    parts = []
    for path in paths:
        inner = points.intersection(path[1:-1])
        cuts = [0, *sorted(path.index(point, 1) for point in inner), len(path) - 1]
        parts += [path[a : b + 1] for a, b in pairwise(cuts)]
    return parts
