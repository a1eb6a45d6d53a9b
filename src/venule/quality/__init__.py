"""Image quality: topological descriptors, and the gate that is built on them.

Plots are in `venule.quality.plots`.
"""

from typing import TYPE_CHECKING, Any

from venule.quality.gate import GRADES, Quality, assess
from venule.quality.masks import BarMasks, bar_masks
from venule.quality.persistence import Diagram, bottleneck_distance, diagram, wasserstein_distance
from venule.quality.vectors import NAMES, betti_curve, descriptors, landscapes
from venule.quality.view import gray_field

if TYPE_CHECKING:
    from venule.quality.transformer import TopologicalDescriptors

__all__ = [
    "GRADES",
    "NAMES",
    "BarMasks",
    "Diagram",
    "Quality",
    "TopologicalDescriptors",
    "assess",
    "bar_masks",
    "betti_curve",
    "bottleneck_distance",
    "descriptors",
    "diagram",
    "gray_field",
    "landscapes",
    "wasserstein_distance",
]


def __getattr__(name: str) -> Any:
    if name != "TopologicalDescriptors":
        raise AttributeError(f"module 'venule.quality' has no attribute '{name}'")
    # Loaded on first use, so that grading a photograph does not wait for scikit-learn.
    from venule.quality.transformer import TopologicalDescriptors

    return TopologicalDescriptors
