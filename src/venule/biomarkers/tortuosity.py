"""Tortuosity: arc over chord, mean squared curvature, and Grisan's density."""

import numpy as np

from venule.biomarkers.eye import HALVES, NO_DISC, Eye, Value, Values, column, too_few
from venule.tracing.centrelines import distances_along, resampled, smoothed
from venule.tracing.trees import Tree

SHORTEST = 0.5  # disc radii: a shorter vessel says nothing of its shape
LOCAL = 2  # disc radii
UNCAPPED = 10  # segments; of any more than these, a third are capped

# Chosen on drawn curves by `benchmarks/biomarkers_drawn.py`.
SMOOTHING = 0.12  # disc radii; curvature needs more than position does
STEPS_PER_SMOOTHING = 4
HYSTERESIS = 0.3  # curvature, per disc diameter, that a bend must reach to count as a turn


def tortuosities(eye: Eye, tree: Tree) -> Values:
    lines = [s.points for s in tree.segments if not s.closes_loop]
    for region in ("", "zone_c", *HALVES):
        name = column(tree.kind, "tortuosity", region)
        if lacking := eye.lacks(region):
            yield name, lacking
            continue
        parts = [part for line in lines for part in _runs(line, eye.within(region, line))]
        yield name, _arc_over_chord(parts, eye.radius_px) or too_few(tree.kind)
    local = _arc_over_chord(lines, eye.radius_px, LOCAL) or too_few(tree.kind)
    yield f"{tree.kind}_local_tortuosity", local if eye.disc else NO_DISC

    # Near a junction or a tip the skeleton bends where the vessel does not.
    spans = ((s.points, np.flatnonzero(s.clear)) for s in tree.segments if s.clear.any())
    lines = [points[clear[0] : clear[-1] + 1] / (2 * eye.radius_px) for points, clear in spans]
    lines = [line for line in lines if distances_along(line)[-1] >= SHORTEST / 2]
    values: tuple[Value, Value] = (too_few(tree.kind),) * 2 if eye.disc else (NO_DISC, NO_DISC)
    if lines and eye.disc:
        values = bending(lines)
    yield f"{tree.kind}_squared_curvature", values[0]
    yield f"{tree.kind}_tortuosity_density", values[1]


def bending(lines_dd: list[np.ndarray], smoothing: float = SMOOTHING) -> tuple[float, float]:
    """Mean squared curvature and Grisan's density of lines in disc diameters, by length."""
    step_dd = smoothing / 2 / STEPS_PER_SMOOTHING
    total_dd = squares = turns = 0.0
    for line in smoothed([resampled(line, step_dd) for line in lines_dd], STEPS_PER_SMOOTHING):
        steps = line[1:] - line[:-1]
        lengths = abs(steps)
        spans = (lengths[1:] + lengths[:-1]) / 2
        curvature = np.angle(steps[1:] * steps[:-1].conj()) / spans
        total_dd += lengths.sum()
        squares += lengths.sum() * (curvature**2 @ spans) / spans.sum()
        turns += _grisan_sum(line, curvature)
    return float(squares / total_dd), float(turns / total_dd)


def _grisan_sum(line: np.ndarray, curvature: np.ndarray) -> float:
    """(n − 1) / n · Σ (arc / chord − 1) over the n turns of one sign."""
    bent = np.flatnonzero(abs(curvature) > HYSTERESIS)
    flips = np.flatnonzero(curvature[bent[1:]] * curvature[bent[:-1]] < 0)
    if not len(flips):
        return 0.0
    # A turn ends midway between its last bent point and the next one's first, or, where those
    # are neighbours, where the curvature passes zero.
    last, first = bent[flips], bent[flips + 1]
    share = curvature[last] / (curvature[last] - curvature[first])
    cuts = np.concatenate([[0], 1 + last + share * (first - last), [len(line) - 1]])
    index = np.arange(len(line))
    arcs = np.diff(np.interp(cuts, index, distances_along(line)))
    chords = abs(np.diff(np.interp(cuts, index, line)))
    return (len(arcs) - 1) / len(arcs) * float((arcs / chords - 1).sum())


def _arc_over_chord(
    lines: list[np.ndarray], radius_px: float, window: float = np.inf
) -> float | None:
    """The mean by length, over whole lines or over every stretch of `window` disc radii."""
    found = []
    for line in lines:
        if (chord_px := abs(line[-1] - line[0])) >= SHORTEST * radius_px:
            along_px = distances_along(line)
            arc_px = min(along_px[-1], window * radius_px)
            if arc_px < along_px[-1]:
                starts = along_px <= along_px[-1] - arc_px
                ends = np.interp(along_px[starts] + arc_px, along_px, line)
                chord_px = abs(ends - line[starts]).mean()
            found.append((arc_px / chord_px, along_px[-1]))
    if not found:
        return None
    ratios, lengths_px = np.array(sorted(found)).T
    # Winsorised: in a whole tree, one wrong join would outweigh all the other vessels.
    capped = max(0, len(found) - UNCAPPED) // 3
    return max(float(np.average(ratios.clip(max=ratios[-1 - capped]), weights=lengths_px)), 1.0)


def _runs(line: np.ndarray, inside: np.ndarray) -> list[np.ndarray]:
    if inside.all() or not inside.any():
        return [line] if inside[0] else []
    parts = np.split(line, np.flatnonzero(inside[1:] != inside[:-1]) + 1)
    return parts[0 if inside[0] else 1 :: 2]
