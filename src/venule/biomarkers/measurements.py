"""All the measures of one eye."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from venule.biomarkers.biomarker import Value
from venule.biomarkers.trunks import Trunk
from venule.reasons import Blank, in_words
from venule.tracing.vasculature import Trees, point_json


@dataclass(frozen=True, eq=False, repr=False)
class Measurements(Mapping[str, float | int | None]):
    """A mapping from each column's name to its value, which is None for a blank.

    Attributes:
        cells: The same, with a `Blank` in place of each None.
        trees: The traced arteries and veins.
        trunks: The vessels behind CRAE and CRVE in zone B.
        vessels: The rows of vessels.csv: one for each vessel that crosses zone B.
    """

    cells: dict[str, Value]
    trees: Trees
    trunks: list[Trunk]
    vessels: list[dict[str, Any]]

    def __getitem__(self, name: str) -> float | int | None:
        value = self.cells[name]
        return None if isinstance(value, Blank) else value

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"Measurements({dict(self)})"

    @property
    def blanks(self) -> dict[str, Blank]:
        """The cause of each blank, with its code."""
        return {name: value for name, value in self.cells.items() if isinstance(value, Blank)}

    @property
    def reasons(self) -> dict[str, str]:
        """The cause of each blank, in words."""
        return {name: blank.text for name, blank in self.blanks.items()}

    @property
    def reason(self) -> str | None:
        """Each cause once, with the first columns that it leaves blank."""
        return in_words(self.blanks) or None

    def blanked(self, blank: Blank) -> Measurements:
        """The same trees, with every value withheld."""
        return Measurements(dict.fromkeys(self, blank), self.trees, [], [])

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
