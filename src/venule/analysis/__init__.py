"""One photograph, from its pixels to its row of results. Read `route.py` first."""

from venule.analysis.corrections import Corrections
from venule.analysis.facts import Facts
from venule.analysis.findings import SMALLEST_FIELD_PX
from venule.analysis.result import Analysis
from venule.analysis.route import analyze, with_corrections
from venule.analysis.settings import COLUMNS, Settings

__all__ = [
    "COLUMNS",
    "SMALLEST_FIELD_PX",
    "Analysis",
    "Corrections",
    "Facts",
    "Settings",
    "analyze",
    "with_corrections",
]
