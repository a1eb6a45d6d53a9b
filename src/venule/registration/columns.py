"""The columns of changes.csv."""

from venule.biomarkers.kinds import PLURALS
from venule.columns import Column

GROUP = "Change"


def _with_error(name: str, unit: str, title: str, definition: str) -> tuple[Column, Column]:
    suffix = "_percent" if unit == "%" else ""
    error = f"The standard error of {name}_change{suffix}."
    return (
        Column(f"{name}_change{suffix}", float, unit, definition, title, GROUP),
        Column(f"{name}_change_se{suffix}", float, unit, error, f"{title}, standard error", GROUP),
    )


# Each measure of change, with its standard error.
MEASURES = (
    _with_error("crae", "%", "CRAE", "The change in CRAE, from the same arteries."),
    _with_error("crve", "%", "CRVE", "The change in CRVE, from the same veins."),
    _with_error("avr", "", "AVR", "The later AVR less the baseline's, from the same vessels."),
    *(
        _with_error(
            f"{kind}_tortuosity",
            "",
            f"{kind.capitalize()} tortuosity",
            f"The later arc over chord less the baseline's, of the same stretches of the {plural}.",
        )
        for kind, plural in PLURALS.items()
        if kind in ("artery", "vein")
    ),
    _with_error(
        "vessel_density",
        "%",
        "Vessel density",
        "The change in the density of all vessels, in the area that both photographs show.",
    ),
)

COLUMNS = (
    Column("participant", str, "", "From the manifest."),
    Column("laterality", str, "", "The side of the eye that is followed."),
    Column("visit", str, "", "From the manifest."),
    Column("image", str, "", "The photograph that is compared with the baseline."),
    Column("baseline_visit", str, "", "The baseline's visit."),
    Column("baseline_image", str, "", "The best photograph of that eye's first usable visit."),
    Column("same_eye", bool, "", "Whether it shows that eye; blank if that cannot be told."),
    Column("reason", str, "", "Why cells are blank, and what else needs a look."),
    *(column for pair in MEASURES for column in pair),
    Column("crae_vessels", int, "", "The arteries behind the change in CRAE, six at most."),
    Column("crve_vessels", int, "", "The veins behind the change in CRVE, six at most."),
    Column("swapped_trunks", int, "", "Trunks left out, as they are of the other kind later."),
    Column("swapped_stretches", int, "", "The same for stretches of vessel anywhere."),
    Column("shared_area", float, "", "The share of the baseline's field that both show."),
    Column("magnification", float, "", "The baseline's pixels to one of this photograph's."),
    Column("alignment_error_px", float, "px", "The median distance between paired centrelines."),
)
