"""Drawn vessels with known answers. Points are complex: x + iy, with y down."""

from itertools import pairwise

import numpy as np

RED, BLUE, GREEN, WHITE = (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)


def turn(degrees):
    return np.exp(1j * np.radians(degrees))


def line(start, end):
    return np.linspace(start, end, 2 + int(abs(end - start) / 20), dtype=complex)


def arc(radius, degrees):
    """From the origin, setting out along the x axis."""
    return 1j * radius * (1 - turn(np.linspace(0, degrees, 200)))


def sine(length, period, height):
    x = np.linspace(0, length, int(length / period * 60))
    return x + 1j * height * np.sin(2 * np.pi * x / period)


def arc_over_chord(points):
    return abs(np.diff(points)).sum() / abs(points[-1] - points[0])


def squared_curvature(points):
    """The mean along the curve, in the points' own unit."""
    velocity = np.gradient(points, edge_order=2)
    curvature = (np.gradient(velocity, edge_order=2) / velocity).imag / abs(velocity)
    return np.trapezoid(curvature**2 * abs(velocity)) / np.trapezoid(abs(velocity))


def grisan(points, turns):
    """Grisan's density of a sine that is a whole number of half periods long."""
    return (turns - 1) * (arc_over_chord(points) - 1) / abs(np.diff(points)).sum()


def draw(shape, *vessels):
    """Hard-edged (points, width, colour) as RGB: a pixel is on if its centre is in the vessel.

    Where red meets blue it turns green.
    """
    rgb = np.zeros((*np.broadcast_to(shape, 2), 3), np.uint8)
    for points, width, colour in vessels:
        for a, b in pairwise(points):
            left, top = (
                max(0, int(min(ends) - width)) for ends in ((a.real, b.real), (a.imag, b.imag))
            )
            size = int(abs(b - a) + 2 * width + 3)
            patch = rgb[top : top + size, left : left + size]
            y, x = np.indices(patch.shape[:2])
            seen = (x + left + 1j * (y + top) - a) / (b - a)
            patch[abs(seen - seen.real.clip(0, 1)) * abs(b - a) < width / 2] |= np.uint8(colour)
    rgb[(rgb[..., 0] & rgb[..., 2] & ~rgb[..., 1]) > 0] = GREEN
    return rgb


def alone(points, degrees=0, width=6, radius=60):
    """One artery, turned, on an image that fits it, with a disc that it does not touch."""
    points = points * turn(degrees)
    points = points - complex(points.real.min(), points.imag.min()) + (30.3 + 2 * radius + 30.6j)
    shape = int(points.imag.max()) + 30, int(points.real.max()) + 30
    return draw(shape, (points, width, RED)), (radius, radius, radius)


def star(arteries, veins, degrees=0, radius=60, reach=3.6):
    """Straight vessels of the given widths, evenly around a disc, and that disc."""
    side = int(2 * (reach + 0.4) * radius)
    centre = side / 2 + 0.2 + side / 2 * 1j
    vessels = [
        (
            line(centre, centre + reach * radius * turn(degrees + 360 * (i + shift) / len(widths))),
            width,
            colour,
        )
        for widths, colour, shift in ((arteries, RED, 0), (veins, BLUE, 0.5))
        for i, width in enumerate(widths)
    ]
    return draw(side, *vessels), (centre.real, centre.imag, radius)


def fork(left_deg, right_deg, degrees=0, widths=(9, 7, 7), radius=50):
    """An artery that leaves the disc and forks 3.5 radii from its centre, and that disc."""
    side, way = 13 * radius, turn(degrees)
    centre = (side / 2 + 0.3) * (1 + 1j)
    node = centre + 3.5 * radius * way
    ends = (centre, *(node + 2.5 * radius * way * turn(by) for by in (-left_deg, right_deg)))
    vessels = [(line(node, end), width, RED) for end, width in zip(ends, widths, strict=True)]
    return draw(side, *vessels), (centre.real, centre.imag, radius)
