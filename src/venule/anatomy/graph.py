"""From a raw skeleton to a graph of vessels: spurs pruned, gaps bridged, rooted at the disc.

A graph is a list of paths, and a node is a point at which paths end.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from venule.anatomy.skeleton import Path

# Lengths in disc radii
SPUR = 0.15  # a side branch sticks out of its vessel by more than this
SPECK = 0.3  # a piece on its own is longer than this
OPEN_GAP = 0.3  # the longest bridge over background
HIDDEN_GAP = 1.0  # and over other vessels
GAP_CONE_DEG = 35
THROUGH_DEG = 25  # two vessels of one kind that cross bend less than this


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
    return sum(abs(b - a) for a, b in zip(corners, corners[1:], strict=False))


def arms(paths: list[Path]) -> dict[complex, list[int]]:
    """For each node, the paths that end there."""
    found = defaultdict(list)
    for index, path in enumerate(paths):
        found[path[0]].append(index)
        found[path[-1]].append(index)
    return found


def cleaned(paths: list[Path], ground: Ground) -> tuple[list[Path], list[complex]]:
    """The graph of vessels, and the places where their outline tells neither centre nor width."""
    paths = _pruned(_pruned(_joined(paths), ground), ground)
    paths = _joined(_contracted(paths, ground))
    junctions = [node for node, at in arms(paths).items() if len(at) > 2]
    paths = _without_specks(_uncrossed(paths, ground), ground, SPECK / 2)
    paths, bridge_ends = _bridged(paths, ground)
    return _without_specks(_joined(paths), ground, SPECK), junctions + bridge_ends


def rooted(paths: list[Path], ground: Ground) -> list[Branch]:
    """Every path directed away from the disc, parents first.

    A piece that does not reach the disc starts from its end nearest to it.
    """
    at = arms(paths)
    order = count()
    branches: list[Branch] = []
    taken: set[int] = set()
    reached: set[complex] = set()
    nodes = sorted(at, key=lambda node: (len(at[node]) > 1, ground.from_disc(node)))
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
                    path = _leaving(paths[index], node)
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


def _leaving(path: Path, node: complex) -> Path:
    return path if path[0] == node else path[::-1]


def _heading(path: Path, skip_px: float, span_px: float) -> complex:
    """The direction in which a path leaves its first point, as a unit number."""
    near = min(int(skip_px), len(path) // 3)
    chord = path[min(near + int(span_px), len(path) - 1)] - path[near]
    return chord / abs(chord) if chord else 1


def _joined(paths: list[Path]) -> list[Path]:
    """Join the paths at every node where only two meet."""
    at = arms(paths)
    joined, taken = [], set()
    for first, path in enumerate(paths):
        if first in taken:
            continue
        taken.add(first)
        for _ in range(2):
            while len(ends := at[path[-1]]) == 2 and (rest := set(ends) - taken):
                taken |= rest
                path = path + _leaving(paths[rest.pop()], path[-1])[1:]
            path = path[::-1]
        joined.append(path)
    return joined


def _pruned(paths: list[Path], ground: Ground) -> list[Path]:
    at = arms(paths)

    def is_spur(path: Path) -> bool:
        tip, base = sorted((path[0], path[-1]), key=lambda node: len(at[node]))
        if tip != base and (len(at[tip]) > 1 or len(at[base]) < 3 or ground.on_rim(tip)):
            return False
        depth = ground.depth_at(base)
        return length(path) < depth + max(SPUR * ground.radius_px, 0.6 * depth)

    return _joined([path for path in paths if not is_spur(path)])


def _contracted(paths: list[Path], ground: Ground) -> list[Path]:
    """Make one junction of those whose inscribed circles overlap."""
    at = arms(paths)
    groups: dict[complex, list[complex]] = {}
    kept = []
    for path in paths:
        a, b = path[0], path[-1]
        inner = min(len(at[a]), len(at[b])) > 2
        if inner and length(path) < ground.depth_at(a) + ground.depth_at(b):
            group = list(dict.fromkeys(groups.get(a, [a]) + groups.get(b, [b])))
            groups.update(dict.fromkeys(group, group))
        else:
            kept.append(path)
    middle = {node: sum(group) / len(group) for node, group in groups.items()}
    return [[middle.get(p[0], p[0]), *p[1:-1], middle.get(p[-1], p[-1])] for p in kept]


def _uncrossed(paths: list[Path], ground: Ground) -> list[Path]:
    """Where four arms make two straight lines, let the lines pass each other."""
    paths = list(paths)
    for node, at in arms(paths).items():
        if len(at) != 4 or len(set(at)) != 4:
            continue
        skip_px = 2 * ground.depth_at(node)
        span_px = skip_px + 0.4 * ground.radius_px
        ways = {i: _heading(_leaving(paths[i], node), skip_px, span_px) for i in at}
        a, b, c, d = sorted(at, key=lambda i: np.angle(ways[i]))
        if max(abs(ways[a] + ways[c]), abs(ways[b] + ways[d])) < np.radians(THROUGH_DEG):
            for index in (a, c):  # a node of their own, a hair aside
                paths[index] = [node + 1e-3, *_leaving(paths[index], node)[1:]]
    return _joined(paths)


def _without_specks(paths: list[Path], ground: Ground, radii: float) -> list[Path]:
    at = arms(paths)
    return [
        path
        for path in paths
        if len(at[path[0]]) + len(at[path[-1]]) > 2 or length(path) >= radii * ground.radius_px
    ]


def _bridged(paths: list[Path], ground: Ground) -> tuple[list[Path], list[complex]]:
    """Join tips that face each other, then hang each loose piece on what its root points at."""
    piece = np.array(pieces(paths, ground))
    tips = {n: at[0] for n, at in arms(paths).items() if len(at) == 1 and not ground.on_rim(n)}
    if not tips:
        return paths, []
    points, owners = np.array(list(tips)), np.array(list(tips.values()))
    inwards = [_leaving(paths[index], tip) for tip, index in tips.items()]
    depths = np.array([ground.depth_at(path[min(4, len(path) - 1)]) for path in inwards])
    ways = -np.array(
        [
            _heading(p, d, 2 * d + 0.2 * ground.radius_px)
            for p, d in zip(inwards, depths, strict=True)
        ]
    )
    bridges: list[Path] = []
    free = np.ones(len(points), bool)

    def bridge(tip: int, end: complex, other: int, open_px: float) -> bool:
        line = np.linspace(points[tip], end, int(abs(end - points[tip])) + 2)
        bare = ground.vessel[line.imag.round().astype(int), line.real.round().astype(int)] == 0
        if not free[tip] or piece[owners[tip]] == piece[other] or bare.sum() > open_px:
            return False
        low, high = sorted((piece[owners[tip]], piece[other]))
        piece[piece == high] = low
        free[tip] = False
        bridges.append(line.tolist())
        return True

    def cost(tip: int, ends: np.ndarray) -> np.ndarray:
        """The length of a bridge, made longer by a turn; infinite outside the tip's cone."""
        ahead = (ends - points[tip]) / ways[tip]
        aside = abs(ahead.imag)
        in_cone = aside <= np.tan(np.radians(GAP_CONE_DEG)) * ahead.real + depths[tip]
        near = abs(ahead) <= HIDDEN_GAP * ground.radius_px + 2 * depths[tip]
        return np.where(in_cone & near & (ahead.real > 0), abs(ahead) + 2 * aside, np.inf)

    costs = np.array([cost(tip, points) for tip in range(len(points))])
    costs = costs + costs.T
    costs[depths[:, None] > 2 * depths + 1] = costs[depths > 2 * depths[:, None] + 1] = np.inf
    pairs = np.argwhere(np.triu(np.isfinite(costs)))
    for a, b in pairs[np.argsort(costs[tuple(pairs.T)], kind="stable")]:
        if free[b] and bridge(a, points[b], owners[b], OPEN_GAP * ground.radius_px):
            free[b] = False

    pixels = np.concatenate(paths)
    pixel_owners = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    tried = {0}
    for tip in np.argsort(abs(points - (ground.disc or 0)), kind="stable"):
        if free[tip] and (own := piece[owners[tip]]) not in tried:
            tried.add(own)
            near = np.flatnonzero(abs(pixels - points[tip]) < HIDDEN_GAP * ground.radius_px / 2)
            costs = np.where(piece[pixel_owners[near]] == own, np.inf, cost(tip, pixels[near]))
            if np.isfinite(costs).any():
                best = near[costs.argmin()]
                bridge(tip, pixels[best], pixel_owners[best], OPEN_GAP * ground.radius_px / 2)
    ends = [end for path in bridges for end in (path[0], path[-1])]
    return _cut(paths, set(ends)) + bridges, ends


def _cut(paths: list[Path], points: set[complex]) -> list[Path]:
    parts = []
    for path in paths:
        inner = points.intersection(path[1:-1])
        cuts = [0, *sorted(path.index(point, 1) for point in inner), len(path) - 1]
        parts += [path[a : b + 1] for a, b in zip(cuts, cuts[1:], strict=False)]
    return parts
