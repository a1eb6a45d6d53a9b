"""The formulas that work back from the widths of branches to that of the central vessel."""

from collections.abc import Callable, Sequence
from math import hypot, log, sqrt

KNUDTSON_FACTORS = {"artery": 0.88, "vein": 0.95}


def knudtson(widths: Sequence[float], kind: str) -> float:
    """The equivalent of Knudtson et al. (2003), in the unit of the widths.

    Example:
        >>> round(knudtson([60, 70, 80, 90, 100, 110], "artery"), 3)
        151.527
    """
    return _combined(widths, lambda narrow, wide: KNUDTSON_FACTORS[kind] * hypot(narrow, wide))


def knudtson_power(kind: str) -> float:
    """The p at which (aᵖ + bᵖ)^(1/p) is Knudtson's formula for two equal branches.

    Example:
        >>> round(knudtson_power("artery"), 2), round(knudtson_power("vein"), 2)
        (3.17, 2.35)
    """
    return log(2) / log(knudtson([1, 1], kind))


def parr_hubbard(widths_um: Sequence[float], kind: str) -> float:
    """The equivalent of Hubbard et al. (1999). Its constants are in µm², so no other unit does."""
    return _combined(widths_um, _parent_artery_um if kind == "artery" else _parent_vein_um)


def _parent_artery_um(narrow: float, wide: float) -> float:
    return sqrt(0.87 * narrow**2 + 1.01 * wide**2 - 0.22 * narrow * wide - 10.76)


def _parent_vein_um(narrow: float, wide: float) -> float:
    return sqrt(0.72 * narrow**2 + 0.91 * wide**2 + 450.05)


def _combined(widths: Sequence[float], parent: Callable[[float, float], float]) -> float:
    """Pair the narrowest with the widest, carry an odd middle one, and repeat."""
    while (count := len(widths)) > 1:
        widths = sorted(widths)
        pairs = [parent(widths[i], widths[-1 - i]) for i in range(count // 2)]
        widths = pairs + widths[count // 2 : (count + 1) // 2]
    return widths[0]
