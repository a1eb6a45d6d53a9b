"""Bridges over gaps in a vessel, and over stretches that were given to the other tree."""

import numpy as np

from venule.tracing.graph import Ground, arms, cut, heading, leaving, pieces
from venule.tracing.skeleton import Path

OPEN_GAP = 0.3  # disc radii: the longest bridge over background
HIDDEN_GAP = 1.0  # and over other vessels
GAP_CONE_DEG = 35


def bridged(paths: list[Path], ground: Ground) -> tuple[list[Path], list[complex]]:
    """Join tips that face each other, then hang each loose piece on what its root points at."""
    piece = np.array(pieces(paths, ground))
    tips = {n: at[0] for n, at in arms(paths).items() if len(at) == 1 and not ground.on_rim(n)}
    if not tips:
        return paths, []
    owners = np.array(list(tips.values()))
    inwards = [leaving(paths[index], tip) for tip, index in tips.items()]
    depths = np.array([ground.depth_at(path[min(4, len(path) - 1)]) for path in inwards])
    # Thinning bends a blunt end towards a corner, so a bridge sets out from a little way in.
    points = np.array([p[min(int(d), len(p) // 3)] for p, d in zip(inwards, depths, strict=True)])
    ways = -np.array(
        [
            heading(p, d, 2 * d + 0.2 * ground.radius_px)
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
    return cut(paths, set(ends)) + bridges, ends
