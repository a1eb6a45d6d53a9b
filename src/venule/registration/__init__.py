"""One eye across visits: mapping one photograph onto another, and what has changed between them."""

from venule.registration.change import Change
from venule.registration.matching import Match
from venule.registration.pairs import compare, register

__all__ = ["Change", "Match", "compare", "register"]
