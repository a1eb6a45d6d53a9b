"""Drawn vessels with known answers, at every angle: python benchmarks/biomarkers_drawn.py"""

import numpy as np

from venule import measure
from venule.biomarkers import tortuosity
from venule.biomarkers.formulas import knudtson
from venule.tracing.phantoms import (
    alone,
    arc,
    arc_over_chord,
    fork,
    grisan,
    line,
    sine,
    squared_curvature,
    star,
)

ANGLES = np.arange(0, 180, 7.5)
ARCS = [arc(radius, degrees) for radius, degrees in ((60, 180), (120, 120), (200, 90))]
SINES = [sine(400, period, height) for period, height in ((200, 30), (133.4, 20), (100, 15))]
DISC_DIAMETER_PX = 120


def row(case, errors, unit="%"):
    errors = np.abs(errors) * (100 if unit == "%" else 1)
    mean, worst = (
        f"{value:.2f} {unit}".replace(" °", "°") for value in (errors.mean(), errors.max())
    )
    print(f"| {case} | {len(errors)} | {mean} | {worst} |")


def accuracy():
    print("| Drawn | Cases | Mean error | Worst |\n|---|---|---|---|")
    arteries, veins = np.array([6, 7, 8, 9, 10, 11]), np.array([8, 9, 10, 11, 12, 14])
    for zooms in ((1, 3), (0.7,)):
        errors = [
            found[name] / knudtson(list(widths * zoom), kind) - 1
            for zoom in zooms
            for angle in ANGLES
            for found in [measure(*star(arteries * zoom, veins * zoom, angle, 60 * zoom))]
            for name, kind, widths in (("crae_px", "artery", arteries), ("crve_px", "vein", veins))
        ]
        row(
            f"CRAE and CRVE, vessels {6 * zooms[0]:.0f} to {14 * zooms[-1]:.0f} px wide",
            errors,
        )
    lines = [
        measure(*alone(line(0, 300), angle, width)) for width in (2, 5, 12) for angle in ANGLES
    ]
    row("Arc over chord, lines", [found["artery_tortuosity"] - 1 for found in lines])
    for shape, curves in (("arcs", ARCS), ("sines", SINES)):
        cases = [(curve, measure(*alone(curve, angle))) for curve in curves for angle in ANGLES]
        errors = [found["artery_tortuosity"] / arc_over_chord(curve) - 1 for curve, found in cases]
        row(f"Arc over chord, {shape}", errors)
        errors = [
            found["artery_squared_curvature"] / squared_curvature(curve / DISC_DIAMETER_PX) - 1
            for curve, found in cases
        ]
        row(f"Squared curvature, {shape}", errors)
    errors = [
        found["artery_tortuosity_density"] / grisan(curve / DISC_DIAMETER_PX, turns) - 1
        for (curve, found), turns in zip(cases, np.repeat((4, 6, 8), len(ANGLES)), strict=True)
    ]
    row("Grisan's density, sines", errors)
    sides = ((15, 15), (30, 30), (10, 60), (45, 45), (0, 90), (60, 60))
    forks = [
        (sum(each), measure(*fork(*each, angle))) for each in sides for angle in 2 * ANGLES + 3
    ]
    errors = [found["artery_branching_angle_deg"] - angle for angle, found in forks]
    row("Branching angle, forks of 30° to 120°", errors, "°")


def smoothing():
    """The sweep that chose the smoothing for curvature: too little keeps the grid's steps."""
    curves = [curve for curve in (line(0, 300), *ARCS, *SINES) for _ in ANGLES[::2]]
    traced = [
        segment.points[segment.clear] / DISC_DIAMETER_PX
        for curve, angle in zip(curves, np.resize(ANGLES[::2] + 2, len(curves)), strict=True)
        for segment in measure(*alone(curve, angle)).trees.artery.segments
    ]
    truth = np.array([squared_curvature(curve / DISC_DIAMETER_PX) for curve in curves])
    bent = truth > 1e-6
    print("\n| Smoothing, disc radii | Error in squared curvature | Lines given a turn |")
    print("|---|---|---|")
    for length in (0.06, 0.08, 0.1, 0.12, 0.15, 0.2):
        squares, turns = np.array([tortuosity.bending([points], length) for points in traced]).T
        error = abs(squares[bent] / truth[bent] - 1).mean()
        print(f"| {length} | {100 * error:.1f} % | {(turns[~bent] > 0).sum()} of {(~bent).sum()} |")


if __name__ == "__main__":
    accuracy()
    smoothing()
