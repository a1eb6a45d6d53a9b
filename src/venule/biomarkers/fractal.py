"""Fractal dimension: how the vessels' skeleton fills the retina."""

import cv2
import numpy as np

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye
from venule.biomarkers.kinds import GROUPS, PLURALS, too_little
from venule.tracing.skeleton import clean_mask, thin

CELLS_PER_RADIUS = 16
BOX_CELLS = np.array([4, 6, 8, 11, 16, 23, 32])  # a quarter of a disc radius to two
METHOD = (
    "Fractal dimension is by box counting on the skeleton, with seven box sizes from 0.25 to 2 "
    "disc radii, averaged over every offset of the grid."
)


def fractal_dimension(kind: str) -> Biomarker:
    return Biomarker(
        "fractal_dimension" if kind == "vessel" else f"{kind}_fractal_dimension",
        "",
        f"Box-counting dimension of the skeleton of the {PLURALS[kind]}, by boxes of 0.25 to 2 "
        "disc radii, averaged over every grid offset",
        lambda eye: _dimension(eye, kind),
        group=GROUPS[kind],
        method=METHOD,
    )


def box_dimension(cells: np.ndarray) -> float:
    """Box counting of complex points, averaged over every offset of the grid.

    That average is the area of the set dilated by the box, over the area of the box.
    """
    margin = BOX_CELLS[-1]
    x, y = ((part - part.min()).astype(int) + margin for part in (cells.real, cells.imag))
    grid = np.zeros((y.max() + margin, x.max() + margin), np.uint8)
    grid[y, x] = 1
    areas = [cv2.countNonZero(cv2.dilate(grid, np.ones((n, n), np.uint8))) for n in BOX_CELLS]
    slope = np.polyfit(np.log(BOX_CELLS), np.log(areas / BOX_CELLS**2), 1)[0]
    return -float(slope)


def _dimension(eye: Eye, kind: str) -> Value:
    canvas = eye.canvas
    radius = eye.radius_px / canvas.pixel_px
    # In the canvas's pose, so that the grid of cells is mirrored with the eye.
    skeleton = thin(clean_mask(canvas.layers[kind], radius)).pixels
    cells = skeleton * CELLS_PER_RADIUS / radius
    if not len(cells) or max(np.ptp(cells.real), np.ptp(cells.imag)) < BOX_CELLS[-1]:
        return too_little(kind)
    return box_dimension(cells)
