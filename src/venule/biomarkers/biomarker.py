"""A biomarker: its columns, its wording and the function that computes it."""

import math
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Real

from venule.biomarkers.eye import Eye
from venule.biomarkers.uncertainty import Uncertainty
from venule.biomarkers.units import LENGTH_UNITS
from venule.columns import Column
from venule.errors import UsageError
from venule.reasons import Blank, NotMeasurableError

Value = float | int | Blank
NumberType = type[float] | type[int]


@dataclass(frozen=True)
class Biomarker:
    """One measure of an eye. venule's own and a user's are of this one kind.

    Attributes:
        name: The column's header: letters, digits and underscores.
        unit: Empty for a count or a pure number.
        definition: One sentence for the data dictionary.
        compute: Takes an `Eye`, and returns a number, or a `Blank` that says why there is none.
            If it raises, the cell is blank with the error as its reason.
        type: `int` for a count.
        title: The name as the report shows it. By default, from `name`.
        group: The heading under which the report lists it.
        citation: Where it was published. `methods.txt` lists it.
        method: What `methods.txt` says of it. By default, its name and definition.
        in_every_unit: `compute` returns a length in pixels, which gets a column in each unit:
            `name_px`, `name_dd`, `name_df` and `name_um`.
        needs_photograph: It is left out where only a label image is measured.
        uncertainty: The error model that leaves its cell blank when it is too uncertain.
        error_of: The biomarker whose standard error it is, if it is one.

    Example:
        >>> import venule
        >>> count = venule.Biomarker(
        ...     name="artery_segments",
        ...     unit="",
        ...     definition="Number of stretches of artery between junctions",
        ...     compute=lambda eye: len(eye.trees.artery.segments),
        ... )
        >>> eye = venule.analyze("examples/retina.jpg", biomarkers=[count])
        >>> eye.to_dict()["artery_segments"] > 20
        True
    """

    name: str
    unit: str
    definition: str
    compute: Callable[[Eye], Value | None]
    _: KW_ONLY
    type: NumberType = float
    title: str = ""
    group: str = "Your biomarkers"
    citation: str = ""
    method: str = ""
    in_every_unit: bool = False
    needs_photograph: bool = False
    uncertainty: Uncertainty | None = None
    error_of: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z]\w*", self.name):
            raise UsageError(
                f"a biomarker's name is a letter, then letters, digits or _; not {self.name!r}"
            )
        if not callable(self.compute):
            raise UsageError(f"{self.name}: compute is a function of an eye, not {self.compute!r}")
        if self.type not in (float, int):
            raise UsageError(f"{self.name}: type is float or int, not {self.type!r}")

    @property
    def columns(self) -> list[Column]:
        """Its columns in the tables: one, or for a length one in each unit."""
        units = {"": self.unit}
        if self.in_every_unit:
            units = {f"_{unit.suffix}": unit.name for unit in LENGTH_UNITS}
        wording = (self.definition, self.title, self.group, self.citation)
        return [
            Column(
                self.name + end, self.type, unit, *wording, self.error_of and self.error_of + end
            )
            for end, unit in units.items()
        ]

    def cells(self, eye: Eye, *, however_uncertain: bool = False) -> dict[str, Value]:
        """The value of each of its columns for one eye."""
        value = self.value(eye)
        if self.uncertainty and not (however_uncertain or isinstance(value, Blank)):
            value = self.uncertainty.objection(eye) or value
        if not self.in_every_unit:
            return {self.name: value}
        return {f"{self.name}_{unit.suffix}": unit.of(value, eye) for unit in LENGTH_UNITS}

    def value(self, eye: Eye) -> Value:
        """What `compute` gives, as a finite number or a `Blank`."""
        try:
            value = self.compute(eye)
        except NotMeasurableError as error:
            return error.blank
        except MemoryError:
            raise
        except Exception as error:  # one faulty biomarker must not cost a cohort all the others
            return Blank("biomarker_raised", f"its function raised {type(error).__name__}: {error}")
        if isinstance(value, Blank):
            return value
        is_number = isinstance(value, Real) and math.isfinite(value)
        if value is None or not is_number or self.type(value) != value:
            wanted = "whole number" if self.type is int else "number"
            return Blank("no_number", f"its function returned {value!r:.40}, which is no {wanted}")
        return self.type(value)
