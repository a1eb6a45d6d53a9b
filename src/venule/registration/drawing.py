"""A change as plain data, for the report to draw."""

from math import exp
from typing import Any

import cv2
import numpy as np

from venule.geometry import Frame
from venule.registration.change import Change
from venule.registration.pattern import as_complex, as_xy
from venule.registration.stretches import log_widening

MESH_CELLS = 16  # to a side. The warp is flat within each, to a fraction of a pixel.
STEPS = 10_000  # across the baseline's picture: every place is a whole number of these
COURSE_TOLERANCE = 10  # steps


def change_drawing(change: Change) -> dict[str, Any]:
    """The later picture's mesh, row by row, and the shared stretches, on the baseline's picture."""
    baseline, later = change.frames
    corners = np.linspace(0, later.side_px, MESH_CELLS + 1) - 0.5
    mesh = later.points_to_photo(np.stack(np.meshgrid(corners, corners), axis=-1).reshape(-1, 2))
    stretches = []
    for stretch in change.stretches:
        course = cv2.approxPolyDP(_in_steps(stretch.courses[0], baseline), COURSE_TOLERANCE, False)
        percent = round(100 * (exp(log_widening(stretch.widths_px)) - 1))
        width = stretch.widths_px[0].mean() / baseline.window_px * STEPS
        stretches.append([*stretch.kinds, percent, round(width), course.ravel().tolist()])
    moved = _in_steps(change.match.warp(as_complex(mesh)), baseline)
    return {"steps": STEPS, "mesh": moved.tolist(), "stretches": stretches}


def _in_steps(points: np.ndarray, frame: Frame) -> np.ndarray:
    shares = (frame.points_from_photo(as_xy(points)) + 0.5) / frame.side_px
    return (shares * STEPS).round().astype(np.int32)
