"""A tree's own topology: its pieces, its loops, and how long its branches persist."""

from functools import partial

import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.kinds import CHECKS, GROUPS, too_little
from venule.biomarkers.units import DISC_DIAMETERS

METHOD = (
    "Branches and their persistence come from the zero-dimensional barcode of distance from the "
    "disc over each tree."
)


def topology(kind: str) -> list[Biomarker]:
    measure = partial(Biomarker, group=GROUPS[kind], method=METHOD)
    return [
        measure(
            f"{kind}_components",
            "",
            f"Number of separate pieces of the {kind} tree; all that reach the disc are one",
            lambda eye: eye.tree(kind).components,
            type=int,
            group=CHECKS,
        ),
        measure(
            f"{kind}_loops",
            "",
            f"Number of loops in the {kind} tree; most are faults of the labels",
            lambda eye: sum(segment.closes_loop for segment in eye.tree(kind).segments),
            type=int,
            group=CHECKS,
        ),
        measure(
            f"{kind}_branches",
            "",
            f"Number of bars in the {kind} tree's barcode of distance from the disc",
            lambda eye: len(barcode(eye, kind)),
            type=int,
        ),
        measure(
            f"{kind}_persistence_dd",
            DISC_DIAMETERS.name,
            f"Total length of the bars in the {kind} tree's barcode",
            lambda eye: _total_length_dd(eye, kind),
            title=f"{kind.capitalize()} persistence",
        ),
        measure(
            f"{kind}_persistence_entropy",
            "bits",
            f"Entropy of the bars' lengths in the {kind} tree's barcode",
            lambda eye: _entropy_bits(eye, kind),
        ),
    ]


@once_per_eye
def barcode(eye: Eye, kind: str) -> np.ndarray:
    """One (start, end) for each branch, as distances from the disc's centre in disc diameters.

    At a junction the daughter that reaches farther carries on its parent's bar, and the other
    has its own. This is 0-dimensional persistence of that distance over the tree.
    """
    eye.need_disc()
    tree = eye.tree(kind)
    distances_dd = [eye.radii(segment.points) / 2 for segment in tree.segments]
    reach = [each.max() for each in distances_dd]  # of a segment with all that hangs on it
    bars = []
    for index in reversed(range(len(reach))):
        start, junction = distances_dd[index][[0, -1]]
        daughters = sorted(reach[child] for child in tree.children[index])
        bars += [(junction, end) for end in daughters[:-1]]
        reach[index] = max([reach[index], *daughters])
        if tree.segments[index].parent is None:
            bars.append((start, reach[index]))
    return np.array([(start, end) for start, end in bars if end > start]).reshape(-1, 2)


def _total_length_dd(eye: Eye, kind: str) -> Value:
    lengths = np.diff(barcode(eye, kind))
    return float(lengths.sum()) if len(lengths) else too_little(kind)


def _entropy_bits(eye: Eye, kind: str) -> Value:
    lengths = np.diff(barcode(eye, kind)).ravel()
    if not len(lengths):
        return too_little(kind)
    shares = lengths / lengths.sum()
    return float(shares @ np.log2(1 / shares))
