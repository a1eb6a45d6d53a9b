"""A label image to all of its measures."""

from collections.abc import Iterable
from math import dist

import cv2
import numpy as np

from venule.anatomy.appearance import RADII_PER_FIELD
from venule.biomarkers import inputs
from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.catalogue import with_ours
from venule.biomarkers.equivalents import widest_trunks
from venule.biomarkers.eye import Eye
from venule.biomarkers.measurements import Measurements
from venule.biomarkers.regions import ZONE_B
from venule.biomarkers.scale import bennett_factor, check_scale
from venule.biomarkers.vessel_table import vessel_rows
from venule.errors import UsageError
from venule.field import Field
from venule.geometry import Point
from venule.tracing.canvas import make_canvas
from venule.tracing.trees import KINDS
from venule.tracing.vasculature import trace_trees


def measure(
    labels: inputs.Image,
    disc: inputs.Triple | None = None,
    *,
    field: Field | inputs.Image | inputs.Triple | None = None,
    fovea: tuple[float, float] | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
    biomarkers: Iterable[Biomarker] = (),
) -> Measurements:
    """Measure a label image. A measure that needs something not given is None, with its reason.

    Args:
        labels: A path, an RGB array of shape (rows, columns, 3), or codes of shape
            (rows, columns): artery red, vein blue, crossing green, unknown vessel white.
        disc: The optic disc as (x, y, radius), in pixels.
        field: The field of view: a mask of the labels' shape, its path, or (x, y, radius).
        fovea: (x, y), in pixels.
        um_per_px: The scale, in micrometres on the retina to a pixel.
        axial_length_mm: Corrects the scale for the eye's magnification.
        biomarkers: Your own, to compute besides venule's.

    Returns:
        The value of each column, with the traced trees and the reason for each blank.

    Raises:
        UsageError: An argument has the wrong form, or an implausible value.

    Example:
        >>> import numpy as np, venule
        >>> labels = np.zeros((400, 400, 3), np.uint8)
        >>> labels[196:204, 100:380] = (255, 0, 0)  # an artery, 8 px wide
        >>> found = venule.measure(labels, disc=(80, 200, 30))
        >>> round(found["artery_calibre_px"], 1)
        8.0
        >>> found["artery_calibre_um"], found.reasons["artery_calibre_um"]
        (None, 'no scale given')
    """
    eye = make_eye(labels, disc, field, fovea, um_per_px, axial_length_mm)
    return measure_eye(eye, biomarkers)


def measure_eye(
    eye: Eye, biomarkers: Iterable[Biomarker] = (), *, however_uncertain: bool = False
) -> Measurements:
    """Compute venule's biomarkers, and then those given, on traced trees."""
    cells: dict[str, Value] = {}
    for biomarker in with_ours(biomarkers, photograph=eye.appearance is not None):
        cells |= biomarker.cells(eye, however_uncertain=however_uncertain)
    kinds = KINDS if eye.disc else ()
    trunks = [trunk for kind in kinds for trunk in widest_trunks(eye, kind, ZONE_B)]
    return Measurements(cells, eye.trees, trunks, vessel_rows(eye))


def make_eye(
    labels: inputs.Image,
    disc: inputs.Triple | None,
    field: Field | inputs.Image | inputs.Triple | None = None,
    fovea: tuple[float, float] | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
) -> Eye:
    """Check the arguments of `measure`, and trace the trees."""
    codes = inputs.label_codes(labels)
    view = None if field is None else inputs.field_mask(field, codes.shape)
    circle = None if disc is None else inputs.disc_circle(disc)
    point = None if fovea is None else Point(*inputs.numbers(fovea, "the fovea", "x", "y"))
    if circle and point and dist(point, circle[:2]) <= circle.radius:
        raise UsageError("the fovea lies on the disc")
    across_px = max(codes.shape if view is None else cv2.boundingRect(view.view(np.uint8))[2:])
    magnification = 1 if axial_length_mm is None else bennett_factor(axial_length_mm)
    if um_per_px is not None:
        check_scale(um_per_px, None if view is None else across_px)
        um_per_px = float(um_per_px * magnification)
    usual_radius_px = max(across_px / RADII_PER_FIELD, inputs.SMALLEST_DISC_PX)
    radius_px = circle.radius if circle else usual_radius_px
    traced_view = inputs.likely_view(codes) if view is None else view
    canvas = make_canvas(codes, traced_view, circle, radius_px)
    trees = trace_trees(canvas, circle, radius_px)
    return Eye(codes, trees, circle, point, radius_px, um_per_px, view is not None, canvas)
