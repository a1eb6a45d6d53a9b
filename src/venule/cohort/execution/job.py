"""What a run is asked to do, and what each of its results therefore depends on."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import venule
from venule import analysis
from venule.columns import QUALITY_COLUMNS, Column
from venule.errors import UsageError
from venule.models import NETWORK_FILE, Model
from venule.report import asset_paths

# What the gate alone depends on. Anything else counts only once a photograph is measured.
GATE = ("quality_only", "quality_threshold", "device", "quality")
UNKNOWN_TO_LABELS = ("quality_score", "quality_grade", "centring", "corrected")


@dataclass(frozen=True)
class Job:
    """The same for every file of a run. It is stored, as JSON, so that the run can be repeated."""

    command: str  # analyze, quality, or measure for label images
    options: dict[str, Any] = field(default_factory=dict)  # the fields of analysis.Settings
    checksums: dict[str, str] = field(default_factory=dict)  # of the models, by kind
    um_per_px: float | None = None
    dicom_spacing: bool = False
    pictures: bool = True  # masks and overlays
    report: bool = True
    version: str = venule.__version__

    def with_settings(self, settings: analysis.Settings) -> Self:
        """Name the models by checksum, and by a path that holds in any working directory."""
        models = settings.models()
        options = asdict(settings)
        if settings.quality_threshold is not None:
            options["quality_threshold"] = float(settings.quality_threshold)  # 1 is as 1.0
        for kind in ("quality", "av", "landmarks"):
            given = options.pop(f"{kind}_model")
            if given and kind in models:
                named = isinstance(given, str) and not Path(given).exists()
                options[f"{kind}_model"] = given if named else str(models[kind].folder)
        checksums = {kind: model.checksum for kind, model in models.items()}
        return replace(self, options=options, checksums=checksums, version=venule.__version__)

    @property
    def settings(self) -> analysis.Settings:
        return analysis.Settings(**self.options)

    def models(self) -> dict[str, Model]:
        return {} if self.command == "measure" else self.settings.models()

    def check_here(self) -> None:
        """Refuse a machine with another release or other models, or without the device."""
        models = self.models()
        checksums = {kind: model.checksum for kind, model in models.items()}
        if (venule.__version__, checksums) != (self.version, self.checksums):
            raise UsageError(
                "a worker has another release of venule, or other models, than this run"
            )
        for model in models.values():
            if (model.folder / NETWORK_FILE).exists():
                _ = model.session

    @property
    def columns(self) -> tuple[Column, ...]:
        if self.command == "quality":
            return QUALITY_COLUMNS
        left_out = UNKNOWN_TO_LABELS if self.command == "measure" else ()
        return tuple(column for column in analysis.COLUMNS if column.name not in left_out)

    def basis(self, status: str, given: dict[str, Any], digests: dict[str, str | None]) -> str:
        """A digest of all that a result of this status depends on."""
        stated = given if self.command != "quality" else {}
        text = self._shared[status] + json.dumps([stated, digests], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def measures(self, status: str) -> bool:
        """Whether a photograph of this status goes beyond the gate."""
        rejected_too = status == "rejected" and self.options.get("measure_rejected", False)
        return self.command != "quality" and (status == "ok" or rejected_too)

    @cached_property
    def _shared(self) -> dict[str, str]:
        facts = self.options | self.checksums | {"dicom_spacing": self.dicom_spacing}
        facts = {key: facts[key] for key in facts if not key.endswith(("_model", "_rejected"))}
        gate = {key: facts.get(key) for key in GATE}
        return {
            status: json.dumps(
                [self.version, facts if self.measures(status) else gate], sort_keys=True
            )
            for status in ("ok", "rejected", "failed")
        }


def output_paths(out: Path, name: str, output: str) -> tuple[Path, ...]:
    """Where an image's mask, its overlay, or its part of the report lies."""
    if output == "report":
        return asset_paths(out, name)
    return (out / (f"masks/{name}.png" if output == "mask" else f"overlays/{name}.jpg"),)
