"""Micrometres to the pixel: which scales are plausible, and the eye's own magnification."""

from venule.errors import UsageError

UM_PER_PX = (0.3, 150)
FIELD_MM = (2, 60)  # a 45° field spans about 13 mm of retina
AXIAL_LENGTH_MM = (15, 40)
MODEL_EYE_MM = 24.385  # Gullstrand's emmetropic eye, for which a camera's scale is taken to hold
PRINCIPAL_POINT_MM = 1.82  # behind the cornea


def check_scale(um_per_px: float, field_diameter_px: float | None = None) -> None:
    """Refuse a scale that no fundus camera has, such as one in millimetres."""
    low, high = UM_PER_PX
    if not low <= um_per_px <= high:
        raise UsageError(
            f"a scale of {um_per_px:g} µm per pixel is implausible: expected {low} to {high}"
            + (". Is it in millimetres?" if low <= 1000 * um_per_px <= high else "")
        )
    if field_diameter_px:
        field_mm = um_per_px * field_diameter_px / 1000
        if not FIELD_MM[0] <= field_mm <= FIELD_MM[1]:
            raise UsageError(
                f"a scale of {um_per_px:g} µm per pixel is implausible: it makes the field "
                f"{field_mm:.1f} mm wide, and a 45° field is about 13 mm"
            )


def bennett_factor(axial_length_mm: float) -> float:
    """How much more retina a pixel covers in this eye than in the model eye.

    Bennett, Rudnicka and Edgar (1994): a degree spans 0.01306 (axial length − 1.82) mm.
    """
    low, high = AXIAL_LENGTH_MM
    if not low <= axial_length_mm <= high:
        raise UsageError(
            f"an axial length of {axial_length_mm:g} mm is implausible: expected {low} to {high}"
        )
    return (axial_length_mm - PRINCIPAL_POINT_MM) / (MODEL_EYE_MM - PRINCIPAL_POINT_MM)
