"""Colour fundus photographs to quality grades, arteries and veins, and biomarkers."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from venule.analysis import Analysis, analyze
    from venule.biomarkers import Biomarker, measure
    from venule.cohort import analyze_folder, read_results
    from venule.reasons import Blank

# ONNX Runtime reads this as it loads. Otherwise it stores a device id and uploads usage events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = ["Analysis", "Biomarker", "Blank", "analyze", "analyze_folder", "measure", "read_results"]

# Loaded on first use, so that `import venule` and `venule --help` wait for no numerical library.
_HOMES = {
    "Analysis": "analysis",
    "Biomarker": "biomarkers",
    "Blank": "reasons",
    "analyze": "analysis",
    "analyze_folder": "cohort",
    "measure": "biomarkers",
    "read_results": "cohort",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'venule' has no attribute '{name}'")
    return getattr(import_module(f"venule.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
