"""Why a cell is blank: a code for programs, and words for people."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Blank:
    """What stands in place of a value that cannot be given.

    Attributes:
        code: The kind of cause, such as "no_disc". It stays when the wording changes.
        text: The cause in a user's words.
    """

    code: str
    text: str


class NotMeasurableError(Exception):
    """Ends a biomarker's computation from any depth, and leaves its cell blank."""

    def __init__(self, blank: Blank) -> None:
        super().__init__(blank)
        self.blank = blank


NO_DISC = Blank("no_disc", "no disc")
NO_FOVEA = Blank("no_fovea", "no fovea")
NO_FIELD = Blank("no_field", "no field of view given")
NO_SCALE = Blank("no_scale", "no scale given")


def columns_by_cause(blanks: Mapping[str, Blank]) -> dict[Blank, list[str]]:
    """From the cause of each column's blank, the columns of each cause."""
    columns: dict[Blank, list[str]] = {}
    for name, blank in blanks.items():
        columns.setdefault(blank, []).append(name)
    return columns


def in_words(blanks: Mapping[str, Blank]) -> str:
    """Each cause once, with the first columns that it leaves blank.

    Example:
        >>> in_words({"crae_um": NO_SCALE, "crve_um": NO_SCALE, "avr_hubbard": NO_SCALE})
        'no scale given (crae_um, crve_um and 1 more)'
    """
    parts = []
    for blank, names in columns_by_cause(blanks).items():
        more = f" and {len(names) - 2} more" if len(names) > 2 else ""
        parts.append(f"{blank.text} ({', '.join(names[:2])}{more})")
    return "; ".join(parts)
