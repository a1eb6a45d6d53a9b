"""One scale for a whole run holds only if all its photographs have the same field size."""

from typing import Any

from venule.biomarkers import check_scale
from venule.errors import UsageError

TOLERANCE = 1.05  # one camera's fields differ by about 1 %


class OneScale:
    """Raises a UsageError as soon as the rows that it is shown rule the scale out."""

    def __init__(self, um_per_px: float) -> None:
        self._um_per_px = um_per_px
        self._extremes: list[tuple[float, str]] = []

    def add(self, name: str, row: dict[str, Any]) -> None:
        diameter_px = row.get("field_diameter_px")
        sizes = sorted([*self._extremes, (diameter_px or row["width_px"], name)])
        (least_px, smallest), (most_px, largest) = self._extremes = [sizes[0], sizes[-1]]
        if most_px > TOLERANCE * least_px:
            raise UsageError(
                f"one scale cannot hold for fields of different sizes: {smallest} is "
                f"{least_px:.0f} px wide and {largest} {most_px:.0f} px. "
                "Give each its um_per_px in a manifest"
            )
        try:
            check_scale(self._um_per_px, diameter_px)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from error
