"""A tree's own topology: its pieces, its loops, and how long its branches persist."""

import numpy as np

from venule.biomarkers.eye import NO_DISC, Eye, Values, too_few
from venule.tracing.trees import Tree


def barcode(eye: Eye, tree: Tree) -> np.ndarray:
    """One (start, end) for each branch, as distances from the disc's centre in disc diameters.

    At a junction the daughter that reaches farther carries on its parent's bar, and the other
    has its own. This is 0-dimensional persistence of that distance over the tree.
    """
    reach = [eye.radii(segment.points).max() / 2 for segment in tree.segments]
    bars = []
    for index in reversed(range(len(reach))):
        start, junction = eye.radii(tree.segments[index].points[[0, -1]]) / 2
        daughters = sorted(reach[child] for child in tree.children[index])
        bars += [(junction, end) for end in daughters[:-1]]
        reach[index] = max([reach[index], *daughters])
        if tree.segments[index].parent is None:
            bars.append((start, reach[index]))
    return np.array([bar for bar in bars if bar[1] > bar[0]]).reshape(-1, 2)


def topology(eye: Eye, tree: Tree) -> Values:
    yield f"{tree.kind}_components", tree.components
    yield f"{tree.kind}_loops", sum(segment.closes_loop for segment in tree.segments)
    lives = np.diff(barcode(eye, tree)).ravel() if eye.disc else np.zeros(0)
    yield f"{tree.kind}_branches", len(lives) if eye.disc else NO_DISC
    blank = None if len(lives) else too_few(tree.kind) if eye.disc else NO_DISC
    shares = lives / lives.sum()
    yield f"{tree.kind}_persistence_dd", blank or float(lives.sum())
    yield f"{tree.kind}_persistence_entropy", blank or float(shares @ np.log2(1 / shares))
