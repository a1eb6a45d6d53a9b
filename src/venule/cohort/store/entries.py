"""What the store holds of each image."""

from pathlib import Path
from typing import NamedTuple

from venule.analysis.facts import OPTION, Facts


class Stated(NamedTuple):
    """What the options and the manifest say of one image, that its result depends on."""

    laterality: str | None = None
    um_per_px: float | None = None
    scale_source: str | None = None
    axial_length_mm: float | None = None
    disc: list[float] | None = None  # x, y, radius
    fovea: list[float] | None = None
    disc_mask: str | None = None  # the paths of a label image's masks
    field_mask: str | None = None

    @property
    def facts(self) -> Facts:
        source = self.scale_source or OPTION
        return Facts(self.laterality, self.um_per_px, source, self.axial_length_mm)

    def to_dict(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Input(NamedTuple):
    """One file of a run."""

    name: str
    path: Path
    stated: Stated
    cells: dict[str, str]  # of the manifest, which are only carried through to the table


class Stored(NamedTuple):
    """What is known of a result without reading its row. All digests are SHA-256."""

    status: str = "failed"
    basis: str = ""  # a digest of all that the result depends on
    outputs: str = ""  # which of `paths.OUTPUTS` were written
    own_mask: str | None = None  # the digest of the mask as venule found and wrote it
    corrected_on: str | None = None  # the photograph that corrections under this name are of
    photograph: str | None = None  # the digest of the file that the row describes
    corrected_mask: str | None = None  # the digest of a user's mask that stands under this name
    corrected: bool = False  # whether the row rests on any correction
