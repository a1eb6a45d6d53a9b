"""What a run is asked to do, and what each of its results therefore depends on."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import venule
from venule.analysis import Settings
from venule.analysis.label_images import label_columns
from venule.analysis.row import OK
from venule.cohort.inputs.own_biomarkers import pack, unpack
from venule.cohort.store.paths import ANALYSIS, MASK, OVERLAY, REPORT
from venule.columns import Column
from venule.errors import UsageError
from venule.models import NETWORK_FILE, Model

ANALYZE, QUALITY, MEASURE = "analyze", "quality", "measure"  # the last is for label images


@dataclass(frozen=True)
class Job:
    """The same for every file of a run. It is stored, as JSON, so that the run can be repeated.

    Attributes:
        command: ANALYZE, QUALITY or MEASURE.
        options: The fields of `Settings`, but for the biomarkers.
        checksums: Of the models, by kind.
        um_per_px: One scale for all.
        dicom_spacing: Whether DICOM's pixel spacing may be the scale.
        pictures: Whether masks, overlays and stored eyes are written.
        report: Whether the report is.
        version: venule's.
        biomarker_names: The user's biomarkers as `module:object`; None if given as objects.
        biomarkers: The same, packed for the workers. They are code, so they are never stored.
    """

    command: str
    options: dict[str, Any] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    um_per_px: float | None = None
    dicom_spacing: bool = False
    pictures: bool = True
    report: bool = True
    version: str = venule.__version__
    biomarker_names: list[str] | None = field(default_factory=list)
    biomarkers: bytes = b""

    def with_settings(self, settings: Settings) -> Self:
        """Name the models by checksum, and by a path that holds in any working directory."""
        job = replace(self, biomarkers=pack(settings.biomarkers), version=venule.__version__)
        if self.reads_labels:
            return job
        models = settings.models()
        options = {each.name: getattr(settings, each.name) for each in fields(settings)}
        del options["biomarkers"]
        if settings.quality_threshold is not None:
            options["quality_threshold"] = float(settings.quality_threshold)  # 1 is as 1.0
        for kind in ("quality", "av", "landmarks"):
            given = options.pop(f"{kind}_model")
            if given and kind in models:
                named = isinstance(given, str) and not Path(given).exists()
                options[f"{kind}_model"] = given if named else str(models[kind].folder)
        checksums = {kind: model.checksum for kind, model in models.items()}
        return replace(job, options=options, checksums=checksums)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "biomarkers"}

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which holds functions."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def reads_labels(self) -> bool:
        """Whether its inputs are label images rather than photographs."""
        return self.command == MEASURE

    @property
    def takes_corrections(self) -> bool:
        return self.command == ANALYZE

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.options, biomarkers=unpack(self.biomarkers))

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return (
            label_columns(self.settings.biomarkers) if self.reads_labels else self.settings.columns
        )

    @property
    def outputs(self) -> list[str]:
        """The files that it wants of each photograph."""
        return [MASK, ANALYSIS, OVERLAY] * self.pictures + [REPORT] * self.report

    def models(self) -> dict[str, Model]:
        return {} if self.reads_labels else self.settings.models()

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

    def origin(self, photograph: str) -> str:
        """A digest of all that the networks' findings in a photograph depend on."""
        return _digest(self._networks, photograph)

    def basis(self, photograph: str | None, status: str, *given: object) -> str:
        """A digest of all that a result of this status depends on, with what is given for it."""
        despite_grade = status != OK and self.options.get("measure_rejected")
        return _digest(self._measures, photograph, despite_grade, given)

    @cached_property
    def _networks(self) -> str:
        options = self.options.items()
        used = {key: value for key, value in options if not key.endswith(("_model", "_rejected"))}
        return _digest(self.version, self.checksums, used)

    @cached_property
    def _measures(self) -> str:
        code = hashlib.sha256(self.biomarkers).hexdigest()
        return _digest(self._networks, self.dicom_spacing, code)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
