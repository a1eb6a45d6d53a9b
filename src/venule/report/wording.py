"""How columns are named and grouped for a reader."""

from collections.abc import Collection

from venule import biomarkers
from venule.columns import Column

UNIT_WORDS = {"px", "um", "dd", "deg", "mm"}
SPELLINGS = {word.lower(): word for word in ("CRAE", "CRVE", "AVR", "B", "C", "Hubbard")}
SHOWN_APART = {"image", "excluded", "reviewer_note"}
MEASURES = {column.name for column in biomarkers.COLUMNS}
GROUPS = {  # by the first word of a measure's name
    **dict.fromkeys(("avr", "crae", "crve", "zone"), "Calibre equivalents"),
    "artery": "Arteries",
    "vein": "Veins",
}


def title(column: Column, *, inline: bool = False) -> str:
    """`vein_branching_angle_deg` is "Vein branching angle"; `inline` leaves out the capital."""
    *words, last = column.name.split("_")
    if "per" in words:
        return "Scale"
    words += [last] * (last not in UNIT_WORDS)
    text = " ".join(SPELLINGS.get(word, word) for word in words)
    return text if inline else text[:1].upper() + text[1:]


def short_unit(column: Column) -> str:
    return column.unit.replace("disc diameters", "DD").replace("degrees", "°").replace("1/", "/")


def quantity(value: float, column: Column) -> str:
    return f"{value:.4g} {short_unit(column)}".replace(" °", "°").strip()


def group(name: str, main: Collection[str], manifest: Collection[str]) -> str | None:
    """The heading under which a column stands; None if the page has its own place for it."""
    if name in SHOWN_APART:
        return None
    if name in main:
        return "Main measures"
    if name in manifest:
        return "Manifest"
    if name in MEASURES:
        return GROUPS.get(name.split("_")[0], "All vessels")
    return "Quality" if name.startswith("quality_") else "Photograph"
