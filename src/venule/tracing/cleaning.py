"""From a raw skeleton to a graph of vessels: spurs pruned, junctions merged, gaps bridged."""

from cmath import phase

import numpy as np

from venule.tracing.bridges import bridged
from venule.tracing.centrelines import distances_along
from venule.tracing.graph import Ground, arms, cut, heading, joined, leaving, length
from venule.tracing.skeleton import SPECK, Path

SPUR = 0.15  # disc radii: a side branch sticks out of its vessel by more than this
APEX = 0.6  # disc radii: beyond this from a hairpin's apex, both its legs run radially
THROUGH_DEG = 25  # two vessels of one kind that cross bend less than this


def cleaned(paths: list[Path], ground: Ground) -> tuple[list[Path], list[complex]]:
    """The graph of vessels, and the places where their outline tells neither centre nor width."""
    paths = _pruned(_pruned(joined(paths), ground), ground)
    junctions = [node for node, at in arms(paths).items() if len(at) > 2]
    paths = joined(_contracted(paths, ground))
    paths, bridge_ends = bridged(_uncrossed(paths, ground), ground)
    paths = _without_specks(_pruned(paths, ground), ground)
    apexes = [apex for path in paths for apex in _apexes(path, ground)]
    return cut(paths, set(apexes)), junctions + bridge_ends + apexes


def _pruned(paths: list[Path], ground: Ground) -> list[Path]:
    at = arms(paths)

    def is_spur(path: Path) -> bool:
        tip, base = sorted((path[0], path[-1]), key=lambda node: len(at[node]))
        if tip != base and (len(at[tip]) > 1 or len(at[base]) < 3 or ground.on_rim(tip)):
            return False
        depth = ground.depth_at(base)
        return length(path) < depth + max(SPUR * ground.radius_px, 0.6 * depth)

    return joined([path for path in paths if not is_spur(path)])


def _contracted(paths: list[Path], ground: Ground) -> list[Path]:
    """Make one junction of two whose inscribed circles overlap, or that are a flat X's ends."""
    at = arms(paths)
    groups: dict[complex, list[complex]] = {}
    kept = []

    def is_waist(index: int, a: complex, b: complex) -> bool:
        outer = [(i, node) for node in (a, b) for i in at[node] if i != index]
        if len(outer) != 4 or a == b:
            return False
        ways = [_way(paths[i], node, ground) for i, node in outer]
        outwards = all(
            (way / (2 * node - a - b)).real > abs((way / (a - b)).imag)
            for way, (_, node) in zip(ways, outer, strict=True)
        )
        return outwards and _is_cross(ways)

    for index, path in enumerate(paths):
        a, b = path[0], path[-1]
        inner = min(len(at[a]), len(at[b])) > 2
        depths = length(path) / (ground.depth_at(a) + ground.depth_at(b)) if inner else np.inf
        if depths < 1 or (depths < 6 and is_waist(index, a, b)):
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
        ways = {index: _way(paths[index], node, ground) for index in at}
        if _is_cross(list(ways.values())):
            # One of the lines gets a node of its own, a hair aside.
            for index in sorted(at, key=lambda i: phase(ways[i]))[::2]:
                paths[index] = [node + 1e-3, *leaving(paths[index], node)[1:]]
    return joined(paths)


def _way(path: Path, junction: complex, ground: Ground) -> complex:
    skip_px = 2 * ground.depth_at(junction)
    return heading(leaving(path, junction), skip_px, skip_px + 0.4 * ground.radius_px)


def _is_cross(ways: list[complex]) -> bool:
    a, b, c, d = sorted(ways, key=phase)
    return max(abs(a + c), abs(b + d)) < np.radians(THROUGH_DEG)


def _without_specks(paths: list[Path], ground: Ground) -> list[Path]:
    at = arms(paths)
    return [
        path
        for path in paths
        if len(at[path[0]]) + len(at[path[-1]]) > 2 or length(path) >= SPECK * ground.radius_px
    ]


def _apexes(path: Path, ground: Ground) -> list[complex]:
    """Where a path doubles back for good: two vessels that meet, such as a fork without a stem."""
    near_px = APEX * ground.radius_px
    if ground.disc is None or len(path) < 1.4 * near_px:
        return []
    points = np.array(path)
    away_px, along_px = abs(points - ground.disc), distances_along(points)
    found = []
    for apex in (away_px.argmin(), away_px.argmax()):
        run_px = abs(along_px - along_px[apex])
        # Legs that spread widely must be long, or a wave's first crest would pass for an apex.
        acute = ((path[0] - path[apex]) * (path[-1] - path[apex]).conjugate()).real > 0
        if min(run_px[0], run_px[-1]) > (near_px if acute else max(near_px, along_px[-1] / 4)):
            legs = run_px > near_px
            if (abs(away_px[legs] - away_px[apex]) > 0.45 * run_px[legs]).all():
                found.append(path[apex])
    return found
