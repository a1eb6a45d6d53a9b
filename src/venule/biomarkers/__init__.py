"""Numbers from the vessel trees. `measure` gives them all; `COLUMNS` is their catalogue."""

from venule.biomarkers.catalogue import COLUMNS, MAIN
from venule.biomarkers.measurements import Measurements, measure
from venule.biomarkers.scale import check_scale

__all__ = ["COLUMNS", "MAIN", "Measurements", "check_scale", "measure"]
