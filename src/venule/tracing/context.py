"""What the rules of tracing know of the place where a graph lies."""

from dataclasses import dataclass
from math import inf

import numpy as np

from venule.tracing.graph import Edge, Graph

RIM_PX = 1.5  # a diagonal step: the farthest that a vessel's first pixel lies outside the disc


@dataclass(frozen=True)
class TracingContext:
    """The surroundings of one kind of vessel, in the pixels of the canvas."""

    half_widths_px: np.ndarray  # from each pixel to the edge of this kind's mask
    vessel: np.ndarray  # non-zero on a vessel of any kind
    disc: complex | None  # its centre
    radius_px: float  # the disc's, or what stands in for it

    def half_width_px(self, point: complex) -> float:
        return self.half_widths_px.item(round(point.imag), round(point.real))

    def beyond_rim_px(self, point: complex) -> float:
        """How far a point lies outside the disc; infinitely far if there is none."""
        return inf if self.disc is None else abs(point - self.disc) - self.radius_px

    def on_rim(self, point: complex) -> bool:
        return self.beyond_rim_px(point) < RIM_PX

    def pieces(self, graph: Graph) -> dict[Edge, int]:
        """The graph's connected pieces. All that reach the disc are one, number 0."""
        return graph.pieces(node for node, point in graph.points.items() if self.on_rim(point))
