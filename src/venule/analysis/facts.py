"""What is known of an eye that its pixels do not tell."""

from dataclasses import dataclass, replace

from venule.biomarkers import check_scale
from venule.errors import UsageError
from venule.reasons import NO_SCALE, Blank

OPTION, MANIFEST, DICOM = "option", "manifest", "dicom"  # where a scale may come from
NO_AXIAL_LENGTH = Blank("no_axial_length", "no axial length given")


@dataclass(frozen=True)
class Facts:
    """What a user, or the photograph's file, states.

    Attributes:
        laterality: "left" or "right".
        um_per_px: Micrometres on the retina to a pixel.
        scale_source: Where that came from.
        axial_length_mm: Corrects the scale for the eye's magnification.
        no_scale: Why there is no scale, if there is none.
    """

    laterality: str | None = None
    um_per_px: float | None = None
    scale_source: str = OPTION
    axial_length_mm: float | None = None
    no_scale: Blank = NO_SCALE

    def __post_init__(self) -> None:
        if self.laterality not in (None, "left", "right"):
            raise UsageError(f"laterality is 'left' or 'right', not {self.laterality!r}")

    def for_field(self, diameter_px: float | None) -> Facts:
        """Without a scale that a manifest or a file states, if no camera with this field has it.

        A scale that was given as an option stays, and is refused as a wrong call when it is used.
        """
        if self.um_per_px is None or self.scale_source == OPTION:
            return self
        try:
            check_scale(self.um_per_px, diameter_px)
        except UsageError as error:
            refused = Blank("scale_refused", f"scale refused ({self.scale_source}): {error}")
            return replace(self, um_per_px=None, no_scale=refused)
        return self

    def cells(self) -> dict[str, object]:
        """The scale and the axial length, as cells of a row."""
        return {
            "um_per_px": self.um_per_px or self.no_scale,
            "scale_source": self.scale_source if self.um_per_px else self.no_scale,
            "axial_length_mm": self.axial_length_mm or NO_AXIAL_LENGTH,
        }
