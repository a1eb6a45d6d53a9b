"""What a column of the results table is, and the columns that come before the biomarkers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """One entry of the catalogue behind the table, the data dictionary, the report and the docs."""

    name: str
    type: type[str] | type[float] | type[int] | type[bool]
    unit: str  # empty for text, counts and pure numbers
    definition: str


_ORIGIN = "in the photograph's own pixels, (0, 0) being the centre of the top-left one"

QUALITY_COLUMNS = (
    Column("image", str, "", "The file's path below the folder that was given."),
    Column(
        "status",
        str,
        "",
        "ok; rejected (poor quality); or failed (unreadable, or no colour fundus photograph).",
    ),
    Column("reason", str, "", "Why the photograph was rejected or failed, or why cells are blank."),
    Column("quality_score", float, "", "The probability that the photograph is gradable."),
    Column("quality_grade", str, "", "good, usable or reject."),
    Column("width_px", int, "px", "The photograph's width."),
    Column("height_px", int, "px", "The photograph's height."),
    Column("field_diameter_px", float, "px", "The diameter of the camera's field of view."),
)

LANDMARK_COLUMNS = (
    Column("laterality", str, "", "left or right: as stated, or else as the anatomy shows it."),
    Column("centring", str, "", "What lies near the middle of the field: macula, disc or other."),
    Column("disc_x_px", float, "px", f"The optic disc's centre, {_ORIGIN}."),
    Column("disc_y_px", float, "px", f"The optic disc's centre, {_ORIGIN}."),
    Column("disc_radius_px", float, "px", "The radius of a circle with the optic disc's area."),
    Column("fovea_x_px", float, "px", f"The fovea's centre, {_ORIGIN}."),
    Column("fovea_y_px", float, "px", f"The fovea's centre, {_ORIGIN}."),
)

GIVEN_COLUMNS = (
    Column("um_per_px", float, "µm/px", "The scale that the µm columns rest on."),
    Column("scale_source", str, "", "Where the scale came from: manifest, option or dicom."),
    Column("axial_length_mm", float, "mm", "The eye's axial length, as stated."),
    Column("corrected", str, "", "What the user corrected: any of mask, disc and fovea."),
)
