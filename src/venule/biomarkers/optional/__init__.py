"""Further biomarkers, computed only when asked for.

`venule analyze --biomarker venule.biomarkers.optional:ALL` adds them all, and so does
`venule.analyze(photo, biomarkers=ALL)`.
"""

from venule.biomarkers.optional.disc_shape import DISC_SHAPE
from venule.biomarkers.optional.etdrs import ETDRS
from venule.biomarkers.optional.multifractal import MULTIFRACTAL

ALL = (*ETDRS, *MULTIFRACTAL, *DISC_SHAPE)

__all__ = ["ALL", "DISC_SHAPE", "ETDRS", "MULTIFRACTAL"]
