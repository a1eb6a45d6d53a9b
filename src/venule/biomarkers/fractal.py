"""Fractal dimension: how the vessels' skeleton fills the retina."""

import cv2
import numpy as np

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.kinds import GROUPS, PLURALS, too_little
from venule.biomarkers.regions import WHOLE_FIELD, Region
from venule.biomarkers.resolved import THINNEST_BY_LENGTH, resolved
from venule.biomarkers.uncertainty import Uncertainty
from venule.reasons import NotMeasurableError
from venule.tracing.skeleton import clean_mask, thin

CELLS_PER_RADIUS = 16
BOX_CELLS = np.array([4, 6, 8, 11, 16, 23, 32])  # a quarter of a disc radius to two
METHOD = (
    "Fractal dimension is by box counting on the skeleton of the vessels wider than "
    f"{THINNEST_BY_LENGTH} disc radii, with seven box sizes from 0.25 to 2 disc radii, averaged "
    "over every offset of the grid."
)


def fractal_dimension(kind: str, region: Region = WHOLE_FIELD) -> Biomarker:
    where = f" in {region.described}" if region.name else ""
    return Biomarker(
        region.column("" if kind == "vessel" else kind, "fractal_dimension"),
        "",
        f"Box-counting dimension of the skeleton of the {PLURALS[kind]}{where}, by boxes of 0.25 "
        "to 2 disc radii, averaged over every grid offset",
        lambda eye: box_dimension(skeleton_grid(eye, kind, region)),
        title=region.titled("Fractal dimension") if region.name else "",
        group=GROUPS[kind],
        method=METHOD,
        uncertainty=Uncertainty("fractal_dimension"),
    )


def box_dimension(grid: np.ndarray) -> float:
    """Box counting of a grid of cells, averaged over every offset of the boxes.

    That average is the area of the set dilated by the box, over the area of the box.
    """
    areas = [cv2.countNonZero(cv2.dilate(grid, np.ones((n, n), np.uint8))) for n in BOX_CELLS]
    slope = np.polyfit(np.log(BOX_CELLS), np.log(areas / BOX_CELLS**2), 1)[0]
    return -float(slope)


def skeleton_grid(eye: Eye, kind: str, region: Region) -> np.ndarray:
    """The cells through which the skeleton runs, as uint8 with a margin of the largest box."""
    pixels = _skeleton(eye, kind)
    # In the canvas's pose, so that the grid of cells is mirrored with the eye.
    inside = pixels[region.contains(eye, eye.canvas.to_photo(pixels))]
    cells = inside * CELLS_PER_RADIUS * eye.canvas.pixel_px / eye.radius_px
    margin = BOX_CELLS[-1]
    if not len(cells) or max(np.ptp(cells.real), np.ptp(cells.imag)) < margin:
        raise NotMeasurableError(too_little(kind))
    x, y = ((part - part.min()).astype(int) + margin for part in (cells.real, cells.imag))
    grid = np.zeros((y.max() + margin, x.max() + margin), np.uint8)
    grid[y, x] = 1
    return grid


@once_per_eye
def _skeleton(eye: Eye, kind: str) -> np.ndarray:
    return thin(
        clean_mask(resolved(eye, kind, THINNEST_BY_LENGTH), eye.radius_px / eye.canvas.pixel_px)
    ).pixels
