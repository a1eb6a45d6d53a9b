"""Drawn vessels of known shape, on which a measure can be checked against its true value.

A curve is an array of complex points, x + iy, in pixels and with y down.

Example:
    >>> import venule
    >>> labels, disc = alone(arc(radius_px=90, degrees=180))
    >>> round(venule.measure(labels, disc)["artery_tortuosity"], 1)  # π / 2
    1.6
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from venule.geometry import Circle

Colour = tuple[int, int, int]
RED, BLUE, GREEN, WHITE = (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)
MARGIN_PX = 30
# Fractions of a pixel that keep a drawing from lining up with the grid, as no real vessel does.
OFF_GRID_PX = 0.3 + 0.6j


def turn(degrees: float | np.ndarray) -> Any:
    """The number that turns a curve clockwise about the origin when multiplied with it."""
    return np.exp(1j * np.radians(degrees))


def line(start: complex, end: complex) -> np.ndarray:
    """A straight curve."""
    return np.linspace(start, end, 2 + int(abs(end - start) / 20), dtype=complex)


def arc(radius_px: float, degrees: float) -> np.ndarray:
    """Part of a circle, which sets out from the origin along the x axis."""
    return 1j * radius_px * (1 - turn(np.linspace(0, degrees, 200)))


def sine(length_px: float, period_px: float, height_px: float) -> np.ndarray:
    """A wave along the x axis, which swings `height_px` to either side."""
    x = np.linspace(0, length_px, int(length_px / period_px * 60))
    return x + 1j * height_px * np.sin(2 * np.pi * x / period_px)


def arc_over_chord(curve: np.ndarray) -> float:
    """A curve's true tortuosity."""
    return abs(np.diff(curve)).sum() / abs(curve[-1] - curve[0])


def squared_curvature(curve: np.ndarray) -> float:
    """A curve's true mean squared curvature, in its own unit of length."""
    velocity = np.gradient(curve, edge_order=2)
    curvature = (np.gradient(velocity, edge_order=2) / velocity).imag / abs(velocity)
    return float(np.trapezoid(curvature**2 * abs(velocity)) / np.trapezoid(abs(velocity)))


def grisan(curve: np.ndarray, turns: int) -> float:
    """The true tortuosity density (Grisan et al. 2008) of a sine of `turns` half periods."""
    return (turns - 1) * (arc_over_chord(curve) - 1) / abs(np.diff(curve)).sum()


def draw(shape: int | tuple[int, int], *vessels: tuple[np.ndarray, float, Colour]) -> np.ndarray:
    """Paint vessels with hard edges: a pixel is on if its centre is in one.

    Args:
        shape: The image's (rows, columns), or the side of a square.
        vessels: Each as (curve, width in pixels, colour). Where two colours meet it is green.

    Returns:
        A label image of shape (rows, columns, 3), as `venule.measure` takes it.

    Example:
        >>> draw((40, 100), (line(20j, 99 + 20j), 5, RED))[:, 50, 0].nonzero()[0]
        array([18, 19, 20, 21, 22])
    """
    rgb = np.zeros((*np.broadcast_to(shape, 2), 3), np.uint8)
    for curve, width_px, colour in vessels:
        for start, end in pairwise(curve):
            left = max(0, int(min(start.real, end.real) - width_px))
            top = max(0, int(min(start.imag, end.imag) - width_px))
            side = int(abs(end - start) + 2 * width_px + 3)
            patch = rgb[top : top + side, left : left + side]
            y, x = np.indices(patch.shape[:2])
            along = (x + left + 1j * (y + top) - start) / (end - start)  # 0 to 1 on the step
            away_px = abs(along - along.real.clip(0, 1)) * abs(end - start)
            patch[away_px < width_px / 2] |= np.array(colour, np.uint8)
    rgb[np.count_nonzero(rgb, axis=2) == 2] = GREEN
    return rgb


def alone(
    curve: np.ndarray, degrees: float = 0, width: float = 6, radius: float = 60
) -> tuple[np.ndarray, Circle]:
    """One artery, turned by `degrees`, beside a disc that it does not touch.

    Returns:
        The label image and the disc. `width` and the disc's `radius` are in pixels.
    """
    curve = curve * turn(degrees)
    corner = complex(MARGIN_PX + 2 * radius, MARGIN_PX) + OFF_GRID_PX
    curve = curve - complex(curve.real.min(), curve.imag.min()) + corner
    shape = int(curve.imag.max()) + MARGIN_PX, int(curve.real.max()) + MARGIN_PX
    return draw(shape, (curve, width, RED)), Circle(radius, radius, radius)


def star(
    arteries: Sequence[float],
    veins: Sequence[float],
    degrees: float = 0,
    radius: float = 60,
    reach: float = 3.6,
) -> tuple[np.ndarray, Circle]:
    """Straight vessels, evenly spaced around a disc.

    Args:
        arteries: Their widths in pixels.
        veins: Likewise.
        degrees: The direction of the first artery.
        radius: The disc's, in pixels.
        reach: How far the vessels run from the disc's centre, in disc radii.

    Returns:
        The label image and the disc.
    """
    side = int(2 * (reach + 0.4) * radius)
    centre = complex(side / 2 + 0.2, side / 2)
    vessels = []
    for widths, colour, shift in ((arteries, RED, 0), (veins, BLUE, 0.5)):
        for index, width_px in enumerate(widths):
            way = turn(degrees + 360 * (index + shift) / len(widths))
            vessels.append((line(centre, complex(centre + reach * radius * way)), width_px, colour))
    return draw(side, *vessels), Circle(centre.real, centre.imag, radius)


def fork(
    left_deg: float,
    right_deg: float,
    degrees: float = 0,
    widths: tuple[float, float, float] = (9, 7, 7),
    radius: int = 50,
) -> tuple[np.ndarray, Circle]:
    """An artery that leaves the disc, and forks 3.5 disc radii from its centre.

    Args:
        left_deg: How far one daughter turns off its parent's course.
        right_deg: And the other, to the other side.
        degrees: The parent's direction.
        widths: The parent's and the daughters', in pixels.
        radius: The disc's, in pixels.

    Returns:
        The label image and the disc.
    """
    side, way = 13 * radius, complex(turn(degrees))
    centre = (side / 2 + OFF_GRID_PX.real) * (1 + 1j)
    node = centre + 3.5 * radius * way
    tips = [complex(node + 2.5 * radius * way * turn(by)) for by in (-left_deg, right_deg)]
    arms = zip((centre, *tips), widths, strict=True)
    vessels = [(line(node, end), width_px, RED) for end, width_px in arms]
    return draw(side, *vessels), Circle(centre.real, centre.imag, radius)
