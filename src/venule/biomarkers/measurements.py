"""A label image to all of its measures."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import cv2
import numpy as np

from venule.anatomy.vessels import Vessels
from venule.biomarkers import inputs
from venule.biomarkers.branching import branching
from venule.biomarkers.calibre import calibres
from venule.biomarkers.catalogue import COLUMNS
from venule.biomarkers.coverage import densities, fractal_dimensions
from venule.biomarkers.equivalents import VESSELS, equivalents
from venule.biomarkers.eye import ZONES, Blank, Eye, Value
from venule.biomarkers.scale import bennett_factor, check_scale
from venule.biomarkers.topology import topology
from venule.biomarkers.tortuosity import tortuosities
from venule.biomarkers.trunks import Trunk, find_trunks
from venule.errors import UsageError
from venule.field import Field
from venule.geometry import Point
from venule.tracing.canvas import make_canvas
from venule.tracing.vasculature import Trees, point_json, trace_trees

RADII_PER_FIELD = 14  # across a 45° field: the method's unit of length when there is no disc


class Measurements(Mapping[str, float | int | None]):
    """The value of every column of `COLUMNS`. One that is None has its cause in `reasons`."""

    def __init__(self, values: dict[str, Value], trees: Trees, trunks: list[Trunk]) -> None:
        values = {column.name: values[column.name] for column in COLUMNS}
        self._values = {name: None if isinstance(v, Blank) else v for name, v in values.items()}
        self.reasons = {name: v.reason for name, v in values.items() if isinstance(v, Blank)}
        self.trees = trees
        self.trunks = trunks  # the vessels behind CRAE and CRVE in zone B

    def __getitem__(self, name: str) -> float | int | None:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Measurements({self._values})"

    @property
    def reason(self) -> str | None:
        """Each cause of a blank once, with the first columns that it leaves blank."""
        by_cause = defaultdict(list)
        for name, cause in self.reasons.items():
            by_cause[cause].append(name)
        parts = (
            f"{cause} ({', '.join(names[:2])}{f' and {len(names) - 2} more' * (len(names) > 2)})"
            for cause, names in by_cause.items()
        )
        return "; ".join(parts) or None

    def blanked(self, reason: str) -> "Measurements":
        return Measurements(dict.fromkeys(self, Blank(reason)), self.trees, [])

    def drawing(self) -> dict[str, Any]:
        """What a report draws, as plain data in the photograph's pixels."""
        return {
            "trunks": [
                {
                    "kind": trunk.kind,
                    "width_px": round(trunk.width_px, 2),
                    "xy": np.c_[trunk.points.real, trunk.points.imag].round(1).tolist(),
                }
                for trunk in self.trunks
            ],
            "bifurcations": [
                {"kind": kind, **point_json(fork.point)}
                for kind, forks in self.trees.bifurcations.items()
                for fork in forks
            ],
            "crossings": [point_json(point) for point in self.trees.crossings],
        }


def measure(
    labels: inputs.Image,
    disc: inputs.Triple | None = None,
    *,
    field: Field | inputs.Image | inputs.Triple | None = None,
    fovea: tuple[float, float] | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
    vessels: Vessels | None = None,
) -> Measurements:
    """Measure a label image: artery red, vein blue, crossing green, unknown vessel white.

    `disc` is (x, y, radius) and `fovea` (x, y), in pixels. `field` is a mask, its path, or
    (x, y, radius). A measure that needs something not given is None. `axial_length_mm` corrects
    the scale for the eye's magnification, and `vessels` gives the doubt columns and no other.
    """
    eye = make_eye(labels, disc, field, fovea, um_per_px, axial_length_mm, vessels)
    trunks = {
        zone: {t.kind: find_trunks(eye, t, zone)[:VESSELS] if eye.disc else [] for t in eye.both}
        for zone in ZONES
    }
    values = chain(
        *(equivalents(eye, zone, trunks[zone]) for zone in ZONES),
        *(each(eye, t) for t in eye.both for each in (calibres, tortuosities, branching, topology)),
        densities(eye),
        fractal_dimensions(eye),
        [("crossings", len(eye.trees.crossings))],
    )
    return Measurements(dict(values), eye.trees, [*chain(*trunks["zone_b"].values())])


def make_eye(
    labels: inputs.Image,
    disc: inputs.Triple | None,
    field: Field | inputs.Image | inputs.Triple | None = None,
    fovea: tuple[float, float] | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
    vessels: Vessels | None = None,
) -> Eye:
    """Check what `measure` was given, and trace the trees."""
    codes = inputs.label_codes(labels)
    view = None if field is None else inputs.field_mask(field, codes.shape)
    circle = None if disc is None else inputs.disc_circle(disc)
    point = None if fovea is None else Point(*inputs.numbers(fovea, "the fovea", "x", "y"))
    if circle and point and np.hypot(point.x - circle.x, point.y - circle.y) <= circle.radius:
        raise UsageError("the fovea lies on the disc")
    across_px = max(codes.shape if view is None else cv2.boundingRect(view.view(np.uint8))[2:])
    factor = 1 if axial_length_mm is None else bennett_factor(axial_length_mm)
    if um_per_px is not None:
        check_scale(um_per_px, None if view is None else across_px)
        um_per_px = float(um_per_px * factor)
    radius_px = (
        circle.radius if circle else max(across_px / RADII_PER_FIELD, inputs.SMALLEST_DISC_PX)
    )
    canvas = make_canvas(
        codes, inputs.likely_view(codes) if view is None else view, circle, radius_px
    )
    trees = trace_trees(canvas, circle, radius_px)
    return Eye(canvas, trees, radius_px, circle, point, view is not None, um_per_px, vessels)
