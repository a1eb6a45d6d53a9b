"""The information and correlation dimensions, D1 and D2. `fractal_dimension_pole` is their D0."""

import cv2
import numpy as np

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.fractal import BOX_CELLS, skeleton_grid
from venule.biomarkers.kinds import GROUPS
from venule.biomarkers.regions import POLE
from venule.biomarkers.uncertainty import Uncertainty

METHOD = (
    "The information and correlation dimensions weigh the same boxes as the fractal dimension by "
    "the length of skeleton in each."
)


def generalised_dimension(grid: np.ndarray, order: int) -> float:
    """How Rényi's entropy of this order, over the boxes of every offset, falls with their size."""
    entropies = []
    for side in BOX_CELLS.tolist():
        masses = cv2.boxFilter(grid, cv2.CV_32F, (side, side), normalize=False)
        shares = masses[masses > 0].astype(float) / grid.sum()
        offsets = side**2
        if order == 1:
            entropies.append(-(shares @ np.log(shares)) / offsets)
        else:
            entropies.append(np.log((shares**order).sum() / offsets) / (1 - order))
    return -float(np.polyfit(np.log(BOX_CELLS), entropies, 1)[0])


def _dimension(name: str, order: int) -> Biomarker:
    return Biomarker(
        POLE.column(name, "dimension"),
        "",
        f"Multifractal dimension D{order} of the vessels' skeleton in {POLE.described}",
        lambda eye: generalised_dimension(skeleton_grid(eye, "vessel", POLE), order),
        title=POLE.titled(f"{name.capitalize()} dimension"),
        group=GROUPS["vessel"],
        method=METHOD,
        uncertainty=Uncertainty("fractal_dimension"),
    )


MULTIFRACTAL = (_dimension("information", 1), _dimension("correlation", 2))
