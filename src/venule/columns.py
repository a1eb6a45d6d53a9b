"""What a column of the results table is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """One entry of the catalogue behind the table, the data dictionary, the report and the docs."""

    name: str
    type: type[str] | type[float] | type[int] | type[bool]
    unit: str  # empty for text, counts and pure numbers
    definition: str
