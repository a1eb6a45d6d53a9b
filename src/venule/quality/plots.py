"""Pictures of a persistence diagram. Each draws on the Matplotlib axes given, or on new ones."""

import numpy as np
from matplotlib.axes import Axes

from venule.quality.persistence import Diagram
from venule.quality.vectors import LANDSCAPE_LEVELS, betti_curve, landscapes

STYLES: tuple[dict, dict] = (
    {"color": "#0072b2", "label": "H0"},
    {"color": "#d55e00", "label": "H1"},
)


def plot_diagram(found: Diagram, ax: Axes | None = None) -> Axes:
    """Each bar as a point: the further from the diagonal, the longer it lasts.

    Args:
        found: From `diagram`.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes, whose unit is the grey level.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from venule.quality import diagram, gray_field
        >>> found = diagram(gray_field("examples/retina.jpg"))
        >>> plot_diagram(found, Figure().subplots()).has_data()
        True
    """
    ax = _axes(ax, title="Persistence diagram", xlabel="birth", ylabel="death")
    ax.axline((0, 0), slope=1, color="0.7", linewidth=1)
    for bars, style, marker in zip(found, STYLES, "o^", strict=True):
        ax.plot(*np.unique(bars, axis=0).T, marker, markersize=3, alpha=0.7, **style)
    ax.legend(loc="lower right")
    return ax


def plot_barcode(found: Diagram, ax: Axes | None = None, longest: int = 30) -> Axes:
    """The `longest` bars of each dimension, longest at the top.

    Args:
        found: From `diagram`.
        ax: The axes to draw on. By default, new ones.
        longest: How many bars.

    Returns:
        The axes, whose unit is the grey level.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from venule.quality import diagram, gray_field
        >>> found = diagram(gray_field("examples/retina.jpg"))
        >>> plot_barcode(found, Figure().subplots()).has_data()
        True
    """
    ax = _axes(ax, title="Barcode", xlabel="grey level", yticks=[])
    row = 0
    for bars, style in zip(found, STYLES, strict=True):
        births, deaths = bars[np.argsort(bars[:, 0] - bars[:, 1])[:longest]].T
        ax.hlines(row - np.arange(len(births)), births, deaths, **style)
        row -= len(births) + 1
    ax.legend(handlelength=1)
    return ax


def plot_betti_curves(found: Diagram, ax: Axes | None = None) -> Axes:
    """How many components and holes there are at each grey level.

    Args:
        found: From `diagram`.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes, whose unit is the grey level.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from venule.quality import diagram, gray_field
        >>> found = diagram(gray_field("examples/retina.jpg"))
        >>> plot_betti_curves(found, Figure().subplots()).has_data()
        True
    """
    ax = _axes(ax, title="Betti curves", xlabel="grey level", ylabel="bars alive")
    for bars, style in zip(found, STYLES, strict=True):
        ax.plot(betti_curve(bars), drawstyle="steps-post", **style)
    ax.legend(handlelength=1)
    return ax


def plot_landscapes(found: Diagram, ax: Axes | None = None, layers: int = 2) -> Axes:
    """The first `layers` landscape layers of each dimension; all but the first are dashed.

    Args:
        found: From `diagram`.
        ax: The axes to draw on. By default, new ones.
        layers: How many layers.

    Returns:
        The axes, whose unit is the grey level.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from venule.quality import diagram, gray_field
        >>> found = diagram(gray_field("examples/retina.jpg"))
        >>> plot_landscapes(found, Figure().subplots()).has_data()
        True
    """
    ax = _axes(ax, title="Landscapes", xlabel="grey level", ylabel="height")
    for bars, style in zip(found, STYLES, strict=True):
        first, *others = landscapes(bars, layers)
        ax.plot(LANDSCAPE_LEVELS, first, **style)
        for layer in others:
            ax.plot(LANDSCAPE_LEVELS, layer, "--", color=style["color"], linewidth=1)
    ax.legend(handlelength=1)
    return ax


def _axes(ax: Axes | None, **properties: object) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots()[1]
    ax.set(**properties)
    return ax
