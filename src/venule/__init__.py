"""Colour fundus photographs to quality grades, arteries and veins, and biomarkers."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from venule.analysis import Analysis, Corrections, analyze, with_corrections
    from venule.biomarkers import Biomarker, measure
    from venule.cohort import analyze_folder, read_blanks, read_eye, read_results
    from venule.reasons import Blank
    from venule.registration import compare, register

# ONNX Runtime reads this as it loads. Otherwise it stores a device id and uploads usage events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"
__all__ = [
    "Analysis",
    "Biomarker",
    "Blank",
    "Corrections",
    "analyze",
    "analyze_folder",
    "compare",
    "measure",
    "read_blanks",
    "read_eye",
    "read_results",
    "register",
    "with_corrections",
]

# Loaded on first use, so that `import venule` and `venule --help` wait for no numerical library.
_HOMES = {
    "Analysis": "analysis",
    "Biomarker": "biomarkers",
    "Blank": "reasons",
    "Corrections": "analysis",
    "analyze": "analysis",
    "analyze_folder": "cohort",
    "compare": "registration",
    "measure": "biomarkers",
    "read_blanks": "cohort",
    "read_eye": "cohort",
    "read_results": "cohort",
    "register": "registration",
    "with_corrections": "analysis",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'venule' has no attribute '{name}'")
    return getattr(import_module(f"venule.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
