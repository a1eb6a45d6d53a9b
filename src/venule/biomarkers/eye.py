"""What every biomarker is computed from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, cast

import cv2
import numpy as np

from venule.anatomy.appearance import Appearance
from venule.anatomy.calls import ArteryVeinCalls
from venule.geometry import Circle, Point
from venule.reasons import NO_DISC, NO_FOVEA, NotMeasurableError
from venule.tracing.canvas import Canvas
from venule.tracing.trees import Tree
from venule.tracing.vasculature import Trees


@dataclass(frozen=True, eq=False)
class Eye:
    """One eye's vessels and landmarks, in the photograph's pixels. Points are complex: x + iy.

    A method that needs the disc or the fovea ends the biomarker where there is none, and its cell
    gets that reason.

    Attributes:
        labels: The codes of `venule.labels`, as (rows, columns).
        trees: The traced arteries and veins, with their bifurcations and crossings.
        disc: The optic disc, or None.
        fovea: The fovea, or None.
        radius_px: The disc's radius; without a disc, what the field's size suggests.
        um_per_px: The scale, corrected for the eye's magnification; or None.
        has_field: Whether it is known which pixels show retina.
        canvas: The labels at the size and in the pose in which they were traced.
        calls: How sure the network was of artery against vein; None for a label image.
        appearance: The photograph's sharpness, contrast and light; None for a label image.
        mask_corrected: Whether a user has corrected the labels.
        laterality: "left" or "right", as the anatomy shows it; or None.
        disc_outline: The disc's rim as (n, 2); None unless the network found the disc.
        cup_outline: The cup's, likewise.
    """

    labels: np.ndarray
    trees: Trees
    disc: Circle | None
    fovea: Point | None
    radius_px: float
    um_per_px: float | None
    has_field: bool
    canvas: Canvas
    calls: ArteryVeinCalls | None = None
    appearance: Appearance | None = None
    mask_corrected: bool = False
    laterality: str | None = None
    disc_outline: np.ndarray | None = None
    cup_outline: np.ndarray | None = None
    _shared: dict[tuple, Any] = field(default_factory=dict, init=False, repr=False)

    def tree(self, kind: str) -> Tree:
        """The tree of a kind: "artery" or "vein"."""
        return {"artery": self.trees.artery, "vein": self.trees.vein}[kind]

    def need_disc(self) -> Circle:
        """The disc, for a measure that means nothing without one."""
        if self.disc is None:
            raise NotMeasurableError(NO_DISC)
        return self.disc

    @cached_property
    def centre(self) -> complex:
        """The disc's centre."""
        disc = self.need_disc()
        return complex(disc.x, disc.y)

    @property
    def disc_diameter_px(self) -> float:
        return 2 * self.need_disc().radius

    @cached_property
    def to_fovea(self) -> complex:
        """The step from the disc's centre to the fovea."""
        centre = self.centre
        if self.fovea is None:
            raise NotMeasurableError(NO_FOVEA)
        return complex(*self.fovea) - centre

    @cached_property
    def temporal(self) -> complex:
        """The direction from the disc to the fovea. If that is out of view, the side tells it."""
        if self.fovea is None and self.laterality:
            self.need_disc()
            return 1 if self.laterality == "left" else -1
        return self.to_fovea / abs(self.to_fovea)

    def radii(self, points: np.ndarray) -> np.ndarray:
        """Distances from the disc's centre, in disc radii."""
        return abs(points - self.centre) / self.radius_px

    def bearings(self, points: np.ndarray) -> np.ndarray:
        """Radians about the disc from the fovea; positive towards the top of the photograph."""
        upwards = -1 if self.temporal.real > 0 else 1
        return upwards * np.angle((points - self.centre) / self.temporal)

    def in_view(self, points: np.ndarray) -> np.ndarray:
        """Which of the points show retina: in the field of view, and in no shadow or glare."""
        inside = self.canvas.sample("view", points) > 0
        return inside & ~self.appearance.hides(points) if self.appearance else inside

    @cached_property
    def seen(self) -> np.ndarray:
        """The canvas's layer "view", without the shadow and the glare."""
        view = self.canvas.layers["view"]
        if not (self.appearance and self.appearance.obscured.any()):
            return view
        corners = self.canvas.to_photo(np.array([0, 1, 1j]))
        origin, *steps = self.appearance.frame.points_from_photo(np.c_[corners.real, corners.imag])
        to_map = np.column_stack([*(steps - origin), origin])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        clear = (~self.appearance.obscured).view(np.uint8)
        return view * cv2.warpAffine(clear, to_map, view.shape[::-1], flags=flags, borderValue=1)


def once_per_eye[Function: Callable[..., Any]](function: Function) -> Function:
    """Let several biomarkers share the result of `function(eye, *arguments)`."""

    @wraps(function)
    def shared(eye: Eye, *arguments: object) -> Any:
        key = (function, *arguments)
        if key not in eye._shared:
            eye._shared[key] = function(eye, *arguments)
        return eye._shared[key]

    return cast(Function, shared)
