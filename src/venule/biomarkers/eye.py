"""What every measure starts from, and how it says that it has no value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from venule.anatomy.vessels import Vessels
from venule.geometry import Circle, Point
from venule.tracing.canvas import Canvas
from venule.tracing.trees import Tree
from venule.tracing.vasculature import Trees

ZONES = {"zone_b": (2, 3), "zone_c": (2, 5)}  # disc radii from the disc's centre
HALVES = ("upper", "lower")


@dataclass(frozen=True)
class Blank:
    reason: str


NO_DISC = Blank("no disc")
NO_FOVEA = Blank("no fovea")
NO_FIELD = Blank("no field of view given")
NO_SCALE = Blank("no scale given")

Value = float | int | Blank
Values = Iterator[tuple[str, Value]]


def column(*parts: str) -> str:
    return "_".join(filter(None, parts))


def too_few(kind: str) -> Blank:
    return Blank(f"too little {kind} to measure")


@dataclass(frozen=True, eq=False)
class Eye:
    canvas: Canvas
    trees: Trees
    radius_px: float  # the disc's; without one, what the field's size suggests
    disc: Circle | None
    fovea: Point | None
    has_field: bool
    um_per_px: float | None  # corrected for the eye's magnification
    vessels: Vessels | None

    @property
    def both(self) -> tuple[Tree, Tree]:
        return self.trees.artery, self.trees.vein

    @property
    def centre(self) -> complex:
        assert self.disc
        return complex(self.disc.x, self.disc.y)

    def radii(self, points: np.ndarray) -> np.ndarray:
        """Distances from the disc's centre, in disc radii."""
        return abs(points - self.centre) / self.radius_px

    def bearings(self, points: np.ndarray) -> np.ndarray:
        """Radians about the disc from the fovea; positive towards the top of the photograph."""
        assert self.fovea
        axis = complex(*self.fovea) - self.centre
        return np.angle((points - self.centre) / axis) * (-1 if axis.real > 0 else 1)

    def lacks(self, region: str) -> Blank | None:
        """Why a region cannot be laid out. The empty name is the whole field."""
        if region and not self.disc:
            return NO_DISC
        return NO_FOVEA if region in HALVES and not self.fovea else None

    def within(self, region: str, points: np.ndarray) -> np.ndarray:
        if region in ZONES:
            radii = self.radii(points)
            return (radii >= ZONES[region][0]) & (radii <= ZONES[region][1])
        if region in HALVES:
            return (self.bearings(points) > 0) == (region == "upper")
        return np.ones(points.shape, bool)

    def in_view(self, points: np.ndarray) -> np.ndarray:
        return self.canvas.sample("view", points) > 0

    def in_dd(self, length_px: Value) -> Value:
        if isinstance(length_px, Blank):
            return length_px
        return length_px / (2 * self.radius_px) if self.disc else NO_DISC

    def in_units(self, name: str, length_px: Value) -> Values:
        yield f"{name}_px", length_px
        yield f"{name}_dd", self.in_dd(length_px)
        if not self.um_per_px:
            yield f"{name}_um", NO_SCALE
        elif isinstance(length_px, Blank):
            yield f"{name}_um", length_px
        else:
            yield f"{name}_um", length_px * self.um_per_px
