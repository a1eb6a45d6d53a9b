"""How the vessels fill the retina: density and fractal dimension."""

import cv2
import numpy as np

from venule.biomarkers.eye import HALVES, NO_FIELD, ZONES, Blank, Eye, Values, column, too_few
from venule.tracing.skeleton import solid, thin
from venule.tracing.trees import KINDS

CELLS_PER_RADIUS = 16
BOX_CELLS = np.array([4, 6, 8, 11, 16, 23, 32])  # a quarter of a disc radius to two


def densities(eye: Eye) -> Values:
    layers = eye.canvas.layers
    for region in ("", *ZONES, *HALVES):
        blank = eye.lacks(region) if eye.has_field else NO_FIELD
        inside = None if blank or not region else _region_mask(eye, region)
        retina = 0 if blank else cv2.mean(layers["view"], inside)[0]
        blank = blank or (None if retina else Blank("a region is out of view"))
        for kind in ("vessel", *KINDS):
            share = blank or cv2.mean(layers[kind], inside)[0] / retina
            yield column(kind, "density", region), share


def _region_mask(eye: Eye, region: str) -> np.ndarray:
    """`Eye.within` for every pixel of the canvas, without a complex number for each."""
    rows, columns = eye.canvas.layers["view"].shape
    centre = eye.canvas.from_photo(eye.centre)
    x = np.arange(columns, dtype=np.float32) - np.float32(centre.real)
    y = np.arange(rows, dtype=np.float32)[:, None] - np.float32(centre.imag)
    if region in ZONES:
        inner, outer = (
            (radii * eye.radius_px / eye.canvas.pixel_px) ** 2 for radii in ZONES[region]
        )
        return ((x * x >= inner - y * y) & (x * x <= outer - y * y)).view(np.uint8)
    assert eye.fovea
    side = eye.centre + 1j * (complex(*eye.fovea) - eye.centre)
    normal = eye.canvas.from_photo(side) - centre
    normal *= 1 if eye.within(region, np.array(side)) else -1
    return (x * normal.real > -y * normal.imag).view(np.uint8)


def fractal_dimensions(eye: Eye) -> Values:
    canvas = eye.canvas
    radius = eye.radius_px / canvas.pixel_px
    whole = canvas.to_photo(thin(solid(canvas.layers["vessel"], radius)).pixels)
    skeletons = {"vessel": whole} | {tree.kind: tree.skeleton for tree in eye.both}
    for kind, pixels in skeletons.items():
        # In the canvas's pose, so that the grid of cells is mirrored with the eye.
        cells = canvas.from_photo(pixels) * CELLS_PER_RADIUS / radius
        wide = len(cells) and max(np.ptp(cells.real), np.ptp(cells.imag)) >= BOX_CELLS[-1]
        name = "fractal_dimension" if kind == "vessel" else f"{kind}_fractal_dimension"
        yield name, box_dimension(cells) if wide else too_few(kind)


def box_dimension(cells: np.ndarray) -> float:
    """Box counting of complex points, averaged over every offset of the grid.

    That average is the area of the set dilated by the box, over the area of the box.
    """
    x, y = ((part - part.min()).astype(int) + BOX_CELLS[-1] for part in (cells.real, cells.imag))
    grid = np.zeros((y.max() + BOX_CELLS[-1], x.max() + BOX_CELLS[-1]), np.uint8)
    grid[y, x] = 1
    areas = [cv2.countNonZero(cv2.dilate(grid, np.ones((n, n), np.uint8))) for n in BOX_CELLS]
    return -float(np.polyfit(np.log(BOX_CELLS), np.log(areas / BOX_CELLS**2), 1)[0])
