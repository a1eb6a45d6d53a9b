"""An analysis in a notebook: a picture beside a table, and a Matplotlib plot."""

from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING, Any

from venule.analysis import COLUMNS
from venule.biomarkers import MAIN
from venule.columns import Column
from venule.report.overlay import draw_overlay
from venule.report.pictures import jpeg
from venule.report.wording import quantity, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from venule.analysis import Analysis

SHOWN = ("status", "quality_score", "quality_grade", "laterality", "centring", *MAIN, "reason")


def plot(analysis: "Analysis", ax: "Axes | None" = None) -> "Axes":
    """Draw the overlay. The axes count the photograph's own pixels, so results plot onto it."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(7, 7), layout="constrained")[1]
    frame = analysis.retina.frame
    left, top = frame.left - 0.5, frame.top - 0.5
    extent = (left, left + frame.window_px, top + frame.window_px, top)
    ax.imshow(draw_overlay(analysis), extent=extent)
    ax.set_title(analysis.name, parse_math=False)
    ax.set_axis_off()
    return ax


def html(analysis: "Analysis") -> str:
    values = analysis.to_dict()
    catalogue = {column.name: column for column in COLUMNS}
    shown = [catalogue[name] for name in SHOWN if values.get(name) is not None]
    picture = b64encode(jpeg(draw_overlay(analysis))).decode()
    name = escape(analysis.name)
    return (
        '<div class="tex2jax_ignore" style="display:flex;flex-wrap:wrap;gap:16px">'
        f'<img src="data:image/jpeg;base64,{picture}" alt="Overlay" width="480" height="480">'
        f'<table style="max-width:460px;align-self:start"><caption><b>{name}</b></caption>'
        f"{''.join(_line(column, values[column.name]) for column in shown)}</table></div>"
    )


def _line(column: Column, value: Any) -> str:
    text = quantity(value, column) if isinstance(value, float) else str(value)
    return (
        f'<tr title="{escape(column.definition)}">'
        f'<th style="text-align:left;white-space:nowrap">{escape(title(column))}</th>'
        f"<td>{escape(text)}</td></tr>"
    )
