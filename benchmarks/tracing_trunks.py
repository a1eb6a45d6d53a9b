"""Is a repainted or broken trunk still counted? python benchmarks/tracing_trunks.py FOLDER...

Each folder holds photographs. Those that are kept and show a disc are used.
"""

import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import venule
from venule.labels import ARTERY, BACKGROUND, VEIN

REPAINTED_FROM, BROKEN_UP_TO = 1.2, 1.7  # disc radii
BRUSH = 1.6  # of the trunk's width


def course(tree, trunk):
    """The segments of a trunk's vessel: back to its root, and on along the widest daughters."""
    middle = trunk.points[len(trunk.points) // 2]
    path = [int(np.argmin([abs(segment.points - middle).min() for segment in tree.segments]))]
    while (parent := tree.segments[path[0]].parent) is not None:
        path.insert(0, parent)
    while children := tree.children[path[-1]]:
        path.append(max(children, key=lambda child: np.median(tree.segments[child].widths_px)))
    return [tree.segments[index] for index in path]


def stroke(shape, segments, trunk):
    lines = [segment.xy.round().astype(np.int32) for segment in segments]
    thickness = int(BRUSH * trunk.width_px) + 2
    return cv2.polylines(np.zeros(shape, np.uint8), lines, False, 1, thickness) > 0


def is_counted(trunks, kind, segments, width_px):
    """Whether a trunk of that kind lies on the segments, and is not much thinner than they were."""
    points = np.concatenate([segment.points for segment in segments])
    return any(
        np.median(abs(trunk.points[:, None] - points).min(axis=1)) < 0.75 * width_px
        for trunk in trunks
        if trunk.kind == kind and trunk.width_px > 0.7 * width_px
    )


def trials(analysis):
    labels, disc, found = analysis.labels, analysis.landmarks.disc, analysis.measurements
    y, x = np.ogrid[: labels.shape[0], : labels.shape[1]]
    radii = np.hypot(x - disc.x, y - disc.y) / disc.radius
    for tree in (found.trees.vein, found.trees.artery):
        trunks = [trunk for trunk in found.trunks if trunk.kind == tree.kind]
        if not trunks:
            continue
        widest = max(trunks, key=lambda trunk: trunk.width_px)
        segments = course(tree, widest)
        brushed = stroke(labels.shape, segments, widest)
        edits = {f"The widest {tree.kind} erased": (brushed & (radii < BROKEN_UP_TO), BACKGROUND)}
        if tree.kind == "vein":
            outer_veins = (labels & VEIN > 0) & (radii > REPAINTED_FROM)
            pieces = cv2.connectedComponents(outer_veins.view(np.uint8))[1]
            at = widest.points[-1]
            its_tree = outer_veins & (pieces == pieces[round(at.imag), round(at.real)])
            edits["The widest vein repainted as an artery"] = (outer_veins & brushed, ARTERY)
            edits["The same with all its branches"] = (its_tree, ARTERY)
        for name, (where, code) in edits.items():
            edited = np.where(where, np.uint8(code), labels)
            trunks = venule.measure(edited, disc, field=analysis.retina.field).trunks
            kind = "artery" if code == ARTERY else tree.kind
            yield name, is_counted(trunks, kind, segments, widest.width_px)


if __name__ == "__main__":
    counted = defaultdict(list)
    for folder in sys.argv[1:]:
        for path in sorted(Path(folder).iterdir()):
            analysis = venule.analyze(path)
            if analysis.status == "ok" and analysis.landmarks.disc:
                for name, outcome in trials(analysis):
                    counted[name].append(outcome)
    print("| Edit | Still counted |\n|---|---|")
    for name, outcomes in counted.items():
        print(f"| {name} | {sum(outcomes)} of {len(outcomes)} |")
