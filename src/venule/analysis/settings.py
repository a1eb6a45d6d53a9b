"""How photographs are analysed, and which columns follow from that."""

from dataclasses import dataclass
from pathlib import Path

from venule.biomarkers import Biomarker
from venule.biomarkers.catalogue import OTHER_COLUMNS, columns_of, with_ours
from venule.columns import QUALITY_COLUMNS, Column
from venule.errors import UsageError
from venule.models import Model, load_model


@dataclass(frozen=True)
class Settings:
    """What is the same for every photograph of a study. `venule.analyze` describes each field."""

    quality_only: bool = False
    measure_rejected: bool = False
    quality_threshold: float | None = None
    quality_model: Path | str | None = None
    av_model: Path | str | None = None
    landmarks_model: Path | str | None = None
    flips: bool = False
    stitch: bool = False
    device: str = "cpu"
    biomarkers: tuple[Biomarker, ...] = ()

    def __post_init__(self) -> None:
        if self.quality_threshold is not None and not 0 <= self.quality_threshold <= 1:
            raise UsageError(f"the quality threshold is from 0 to 1, not {self.quality_threshold}")
        with_ours(self.biomarkers)

    def model(self, kind: str) -> Model:
        """The model of a kind: quality, av or landmarks."""
        return load_model(kind, getattr(self, f"{kind}_model"), self.device)

    def models(self) -> dict[str, Model]:
        """The models in use, by kind."""
        kinds = ("quality",) if self.quality_only else ("quality", "av", "landmarks")
        return {kind: self.model(kind) for kind in kinds}

    @property
    def columns(self) -> tuple[Column, ...]:
        if self.quality_only:
            return QUALITY_COLUMNS
        return (*OTHER_COLUMNS, *columns_of(with_ours(self.biomarkers)))


COLUMNS = Settings().columns
