"""Why a cell is blank: a code for programs, and words for people."""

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
