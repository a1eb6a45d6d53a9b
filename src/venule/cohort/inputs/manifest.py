"""The manifest: what users state about each image, and their own columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from venule.biomarkers import check_scale
from venule.biomarkers.scale import AXIAL_LENGTH_MM
from venule.cohort.inputs.headers import SPELLINGS, find_columns, is_blank, side_of
from venule.cohort.inputs.matching import match_rows
from venule.errors import UsageError
from venule.io.tables import Row, Table, read_table

DISC = ("disc_x_px", "disc_y_px", "disc_radius_px")
FOVEA = ("fovea_x_px", "fovea_y_px")
GROUPING = ("participant", "visit")  # what tells whose eye a photograph shows, and when
NO_FILE = "in the manifest, but no such file"
OUR_OWN_COLUMNS = {"status", "quality_score", "field_diameter_px"}  # only an analysis has all
COORDINATES_PX = (-5000, 30_000)  # a landmark may lie outside the photograph
RADII_PX = (1, 30_000)
SCALES_UM_PER_PX = (0, 1000)  # wide enough for any camera, and tells 6.125 from 6125


@dataclass(frozen=True)
class Manifest:
    """A manifest, joined to the images.

    Attributes:
        given: For each image, what the analysis uses: any of `um_per_px` with `scale_source`,
            `axial_length_mm`, `laterality`, `disc` as [x, y, radius] and `fovea` as [x, y].
        cells: For each image, its cells of `columns` that are not empty.
        columns: The columns that are carried through to the results.
        unmatched: The images that are missing on either side, each with what it lacks.
        understood: For each of our columns that the manifest gives, the header that it has there.
    """

    given: dict[str, dict[str, Any]] = field(default_factory=dict)
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    understood: dict[str, str] = field(default_factory=dict)


def read_manifest(path: Path, images: Mapping[str, Path], taken: Collection[str]) -> Manifest:
    """Read a manifest, and join it to the images.

    Args:
        path: A CSV file or an .xlsx workbook with the column `image`.
        images: Each image's file, by its name.
        taken: The columns that the results have already.

    Returns:
        What the manifest states, and which of its columns were used for that.

    Raises:
        UsageError: For anything ambiguous or implausible, or if it names none of the images.
    """
    table = read_table(path, ["image"], [*SPELLINGS, *DISC, *FOVEA])
    sources = {"image": "image"} | find_columns(table)
    # The landmarks of an earlier analysis were found, not corrected, so a new one finds its own.
    if not set(table.columns) & set(taken) >= OUR_OWN_COLUMNS:
        sources |= {name: name for name in (*DISC, *FOVEA) if name in table.columns}
    rows, strays = match_rows(table, images, images)
    if not rows:
        raise UsageError(f"{path} names none of the images, such as {next(iter(images))}")
    carried = _carried_columns(table, sources, taken)
    unmatched = [(row["image"] or f"line {row.line}", NO_FILE) for row in strays]
    unmatched += [(name, "not in the manifest") for name in images if name not in rows]
    return Manifest(
        given={name: _given(table, row, sources) for name, row in rows.items()},
        cells={name: _cells(row, carried) for name, row in rows.items()},
        columns=tuple(carried),
        unmatched=unmatched,
        understood={name: table.headers[column] for name, column in sources.items()},
    )


def read_landmarks(table: Table, row: Row) -> dict[str, list[float]]:
    """What a row states of `disc`, as [x, y, radius], and of `fovea`, as [x, y], in pixels."""
    stated = {}
    for name, columns in (("disc", DISC), ("fovea", FOVEA)):
        values = [
            table.number(row, column, RADII_PX if "radius" in column else COORDINATES_PX)
            for column in columns
        ]
        numbers = [value for value in values if value is not None]
        if len(numbers) == len(columns):
            stated[name] = numbers
        elif numbers:
            raise table.fault(row, f"the {name} needs all of {', '.join(columns)}")
    return stated


def _carried_columns(
    table: Table, sources: dict[str, str], taken: Collection[str]
) -> dict[str, str]:
    """For each column that the results gain, the table's column that fills it."""
    carried = {
        name: sources[name]
        for name in (*GROUPING, "laterality")
        if name in sources and name not in taken
    }
    reserved = {*taken, *GROUPING}
    ours = {"image", *SPELLINGS, *DISC, *FOVEA}
    for column in table.columns:
        if carried.get(column) == column or (column in ours and column in taken):
            continue
        name = column
        while name in reserved or name in carried or (name != column and name in table.columns):
            name = f"manifest_{name}"
        carried[name] = column
    return carried


def _cells(row: Row, carried: dict[str, str]) -> dict[str, Any]:
    cells: dict[str, Any] = {name: row[column] for name, column in carried.items()}
    for name in GROUPING:
        if is_blank(cells.get(name, "")):  # or everyone called NA would be one person
            cells[name] = None
    if "laterality" in cells:  # the quality table has none of its own
        cells["laterality"] = side_of(cells["laterality"])
    return {name: cell for name, cell in cells.items() if cell}


def _given(table: Table, row: Row, sources: dict[str, str]) -> dict[str, Any]:
    given: dict[str, Any] = read_landmarks(table, row) if sources.keys() & {*DISC, *FOVEA} else {}
    um_per_px = table.number(row, sources.get("um_per_px", ""), SCALES_UM_PER_PX)
    if um_per_px is not None:
        try:
            check_scale(um_per_px, None)
        except UsageError as error:
            raise table.fault(row, str(error)) from error
        given |= {"um_per_px": um_per_px, "scale_source": "manifest"}
    if length_mm := table.number(row, sources.get("axial_length_mm", ""), AXIAL_LENGTH_MM, "mm"):
        given["axial_length_mm"] = length_mm
    side = row.get(sources.get("laterality", ""), "")
    if side_of(side):
        given["laterality"] = side_of(side)
    elif not is_blank(side):
        raise table.fault(row, f"the side is '{side}'; expected left or right, L or R, OS or OD")
    return given
