"""The manifest: what users state about each image, and their own columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from venule.biomarkers import check_scale
from venule.biomarkers.scale import AXIAL_LENGTH_MM
from venule.cohort.inputs.matching import match_rows
from venule.errors import UsageError
from venule.io.tables import BLANKS, Row, Table, plain_name, read_table

DISC = ("disc_x_px", "disc_y_px", "disc_radius_px")
FOVEA = ("fovea_x_px", "fovea_y_px")
USED = ("um_per_px", "laterality", "axial_length_mm", *DISC, *FOVEA)
NO_FILE = "in the manifest, but no such file"
SIDES = dict.fromkeys(("left", "l", "os", "le"), "left") | dict.fromkeys(
    ("right", "r", "od", "re"), "right"
)
# Other names under which a column is found. It is carried through under its own name as well.
ALIASES = {
    "um_per_px": ("umperpixel", "scaleumperpx", "micronsperpixel"),
    "axial_length_mm": ("axiallength",),
    "laterality": ("side", "eye"),
    "participant": ("participantid", "patient", "patientid", "subject", "subjectid"),
}


@dataclass(frozen=True)
class Manifest:
    given: dict[str, dict[str, Any]] = field(default_factory=dict)  # by image
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()  # those carried through
    unmatched: list[tuple[str, str]] = field(default_factory=list)  # image, and what it lacks


def read_manifest(path: Path, images: Mapping[str, Path], taken: Collection[str]) -> Manifest:
    """Join a manifest to the images. `taken` names the columns that the results have already."""
    table = read_table(path, ["image"], [*USED, "participant", "visit"])
    source = _sources(table)
    carried = {
        name: source[name]
        for name in ("participant", "laterality")
        if source[name] in table.columns and name not in taken
    }
    for column in table.columns:
        if column != "image" and not (column in USED and column in taken):
            name = column
            while name in taken or (name != column and name in table.columns):
                name = f"manifest_{name}"
            carried[name] = column
    rows, strays = match_rows(table, images, images)
    if not rows:
        raise UsageError(f"{path} names none of the images, such as {next(iter(images))}")
    given = {name: _given(table, row, source) for name, row in rows.items()}
    cells: dict[str, dict[str, Any]] = {
        name: {key: row[column] for key, column in carried.items() if row[column]}
        for name, row in rows.items()
    }
    for name in rows if "laterality" in carried else ():  # the quality table has none of its own
        cells[name]["laterality"] = given[name].get("laterality")
    return Manifest(
        given,
        cells,
        columns=tuple(carried),
        unmatched=[(row["image"] or f"line {row.line}", NO_FILE) for row in strays]
        + [(name, "not in the manifest") for name in images if name not in rows],
    )


def read_landmarks(table: Table, row: Row) -> dict[str, list[float]]:
    """The disc and the fovea that a row states."""
    stated = {}
    for name, columns in (("disc", DISC), ("fovea", FOVEA)):
        values = [
            table.number(row, column, (1 if "radius" in column else -5000, 30_000))
            for column in columns
        ]
        if len(numbers := [value for value in values if value is not None]) == len(columns):
            stated[name] = numbers
        elif numbers:
            raise table.fault(row, f"the {name} needs all of {', '.join(columns)}")
    return stated


def _sources(table: Table) -> dict[str, str]:
    """Which of the table's columns stands for each of ours."""
    source = {}
    for name, aliases in ALIASES.items():
        found = [column for column in table.columns if plain_name(column) in aliases]
        if name == "laterality":  # a column `eye` may as well number the eyes
            found = [
                each for each in found if any(row[each].lower() in SIDES for row in table.rows)
            ]
        source[name] = name if name in table.columns or not found else found[0]
    return source


def _given(table: Table, row: Row, source: dict[str, str]) -> dict[str, Any]:
    given: dict[str, Any] = read_landmarks(table, row)
    if (um_per_px := table.number(row, source["um_per_px"], (0, 1000))) is not None:
        try:
            check_scale(um_per_px, None)
        except UsageError as error:
            raise table.fault(row, str(error)) from error
        given |= {"um_per_px": um_per_px, "scale_source": "manifest"}
    if length_mm := table.number(row, source["axial_length_mm"], AXIAL_LENGTH_MM):
        given["axial_length_mm"] = length_mm
    side = row.get(source["laterality"], "")
    if known := SIDES.get(plain_name(side).removesuffix("eye")):
        given["laterality"] = known
    elif side.lower() not in BLANKS | {"unknown"}:
        raise table.fault(row, f"the side is '{side}'; expected left or right, L or R, OS or OD")
    return given
