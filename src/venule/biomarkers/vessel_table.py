"""A row for each vessel that crosses zone B: what vessels.csv holds of one eye."""

from typing import Any

import numpy as np

from venule.biomarkers.equivalents import VESSELS, trunk_doubt
from venule.biomarkers.eye import Eye
from venule.biomarkers.regions import ZONE_B
from venule.biomarkers.trunks import Trunk, find_trunks
from venule.biomarkers.units import LENGTH_UNITS
from venule.columns import Column
from venule.reasons import Blank
from venule.tracing.trees import KINDS

DIGITS = 4
_MIDDLE = "The middle of the stretch that was measured, in the photograph's pixels."

VESSEL_COLUMNS = (
    Column("kind", str, "", "artery or vein."),
    Column("rank", int, "", "1 for the widest of its kind in the photograph."),
    Column("in_equivalent", bool, "", "Whether it is one of the six behind CRAE or CRVE."),
    *(
        Column(f"width_{unit.suffix}", float, unit.name, "The trunk's width in zone B.")
        for unit in LENGTH_UNITS
    ),
    Column("x_px", float, "px", _MIDDLE),
    Column("y_px", float, "px", _MIDDLE),
    Column(
        "bearing_deg",
        float,
        "degrees",
        "Its angle about the disc from the fovea, positive towards the top of the photograph.",
    ),
    Column("temporal", bool, "", "Whether that angle is under 90°."),
    Column("doubt", float, "", "The network's probability that it is of the other kind."),
)


def vessel_rows(eye: Eye) -> list[dict[str, Any]]:
    """The arteries and then the veins, the widest first. A blank is None."""
    return [
        _row(eye, trunk, rank)
        for kind in (KINDS if eye.disc else ())
        for rank, trunk in enumerate(find_trunks(eye, kind, ZONE_B), start=1)
    ]


def _row(eye: Eye, trunk: Trunk, rank: int) -> dict[str, Any]:
    middle = trunk.points[len(trunk.points) // 2]
    bearing_deg = float(np.degrees(eye.bearings(middle))) if eye.fovea else None
    return {
        "kind": trunk.kind,
        "rank": rank,
        "in_equivalent": rank <= VESSELS,
        **{f"width_{u.suffix}": _rounded(u.of(trunk.width_px, eye)) for u in LENGTH_UNITS},
        "x_px": _rounded(middle.real),
        "y_px": _rounded(middle.imag),
        "bearing_deg": _rounded(bearing_deg),
        "temporal": None if bearing_deg is None else abs(bearing_deg) < 90,
        "doubt": _rounded(trunk_doubt(eye, trunk)) if eye.calls else None,
    }


def _rounded(value: float | Blank | None) -> float | None:
    return None if value is None or isinstance(value, Blank) else float(f"{value:.{DIGITS}g}")
