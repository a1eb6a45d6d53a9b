"""What a user puts in the place of what the networks found."""

from dataclasses import dataclass
from math import dist

import numpy as np

from venule.analysis.findings import Anatomy
from venule.biomarkers.inputs import disc_circle, numbers
from venule.errors import UsageError
from venule.field import Field
from venule.geometry import Circle, Point

SAME_PLACE_PX = 0.01  # a landmark that was only copied from a table is no correction


@dataclass(frozen=True, eq=False)
class Corrections:
    """A user's corrections of one photograph, in its own pixels. None leaves a part as found.

    Attributes:
        labels: The codes of `venule.labels`, as uint8 in the photograph's (rows, columns).
        disc: (x, y, radius).
        fovea: (x, y).
    """

    labels: np.ndarray | None = None
    disc: Circle | None = None
    fovea: Point | None = None

    def __post_init__(self) -> None:
        if self.disc is not None:
            object.__setattr__(self, "disc", disc_circle(self.disc))
        if self.fovea is not None:
            object.__setattr__(self, "fovea", Point(*numbers(self.fovea, "the fovea", "x", "y")))

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def names(self) -> list[str]:
        """Which of mask, disc and fovea are corrected."""
        parts = {"mask": self.labels, "disc": self.disc, "fovea": self.fovea}
        return [name for name, part in parts.items() if part is not None]

    def that_change(self, found: Anatomy) -> Corrections:
        """Without those that only say again what was found."""
        same_labels = self.labels is None or np.array_equal(self.labels, found.labels)
        return Corrections(
            None if same_labels else self.labels,
            None if _same_place(self.disc, found.landmarks.disc) else self.disc,
            None if _same_place(self.fovea, found.landmarks.fovea) else self.fovea,
        )

    def check(self, found: Anatomy, field: Field) -> None:
        """Refuse what cannot be true of this photograph."""
        if self.labels is not None and self.labels.shape != found.labels.shape:
            sizes = (" x ".join(map(str, each.shape[::-1])) for each in (self.labels, found.labels))
            raise UsageError("the corrected mask is {} px, not {}".format(*sizes))
        if self.disc:
            x, y, radius = self.disc
            # The field's edge may hide the centre of a disc that still shows.
            inner_ring = complex(x, y) + radius / 2 * np.array([1, 1j, -1, -1j])
            if not field.contains(inner_ring.real, inner_ring.imag).any():
                raise UsageError(f"the disc at ({x:g}, {y:g}) lies outside the picture")
        disc, fovea = self.disc or found.landmarks.disc, self.fovea or found.landmarks.fovea
        if disc and fovea and dist(fovea, disc[:2]) <= disc.radius:
            raise UsageError(f"the fovea at ({fovea.x:.0f}, {fovea.y:.0f}) lies on the disc")


def _same_place(stated: Circle | Point | None, found: Circle | Point | None) -> bool:
    return stated is not None and found is not None and dist(stated, found) < SAME_PLACE_PX
