"""Numbers from the vessel trees: a file for each family of biomarkers, and their catalogue."""

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.catalogue import BIOMARKERS, COLUMNS, MAIN
from venule.biomarkers.eye import Eye
from venule.biomarkers.measurements import Measurements
from venule.biomarkers.measuring import measure
from venule.biomarkers.scale import check_scale

__all__ = [
    "BIOMARKERS",
    "COLUMNS",
    "MAIN",
    "Biomarker",
    "Eye",
    "Measurements",
    "check_scale",
    "measure",
]
