"""An overlay in a notebook: beside a table, or on Matplotlib's axes."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from venule.columns import Column
from venule.drawing.pictures import jpeg
from venule.geometry import Frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(overlay: np.ndarray, frame: Frame, title: str, ax: Axes | None) -> Axes:
    """Show an RGB picture of a frame, on axes that count the photograph's own pixels."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(7, 7), layout="constrained")[1]
    left, top = frame.left - 0.5, frame.top - 0.5
    ax.imshow(overlay, extent=(left, left + frame.window_px, top + frame.window_px, top))
    ax.set_title(title, parse_math=False)
    ax.set_axis_off()
    return ax


def html(overlay: np.ndarray, title: str, cells: Iterable[tuple[Column, object]]) -> str:
    """An RGB picture beside a table of values."""
    picture = b64encode(jpeg(overlay)).decode()
    return (
        '<div class="tex2jax_ignore" style="display:flex;flex-wrap:wrap;gap:16px">'
        f'<img src="data:image/jpeg;base64,{picture}" alt="Overlay" width="480" height="480">'
        f'<table style="max-width:460px;align-self:start"><caption><b>{escape(title)}</b></caption>'
        f"{''.join(_line(column, value) for column, value in cells)}</table></div>"
    )


def _line(column: Column, value: object) -> str:
    text = column.quantity(value) if isinstance(value, float) else str(value)
    return (
        f'<tr title="{escape(column.definition)}">'
        f'<th style="text-align:left;white-space:nowrap">{escape(column.title)}</th>'
        f"<td>{escape(text)}</td></tr>"
    )
