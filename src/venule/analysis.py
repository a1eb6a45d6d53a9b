"""One photograph, from its pixels to its row of results: field, quality, anatomy, biomarkers."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from venule import biomarkers
from venule.anatomy.calls import ArteryVeinCalls
from venule.anatomy.landmarks import Landmarks, find_landmarks, with_corrections
from venule.anatomy.vessels import Vessels, segment
from venule.biomarkers import Measurements, focus
from venule.biomarkers.measuring import make_eye, measure_eye
from venule.columns import GIVEN_COLUMNS, LANDMARK_COLUMNS, QUALITY_COLUMNS
from venule.drawing import notebook
from venule.drawing.overlay import draw_overlay
from venule.errors import UsageError
from venule.field import Retina, crop_to_field
from venule.geometry import Circle, Point
from venule.io.images import Photograph, check_colour, read_photograph
from venule.models import Model, load_model
from venule.quality import Quality, assess

COLUMNS = (*QUALITY_COLUMNS, *LANDMARK_COLUMNS, *GIVEN_COLUMNS, *biomarkers.COLUMNS)
SMALLEST_FIELD_PX = 400  # below this, even the largest arteries are only about three pixels wide


@dataclass(frozen=True)
class Settings:
    """How photographs are analysed. A model is a folder; None stands for the bundled one."""

    quality_only: bool = False
    measure_rejected: bool = False
    quality_threshold: float | None = None  # None for the model's own
    quality_model: Path | str | None = None  # "paper" is the paper's plain model
    av_model: Path | str | None = None
    landmarks_model: Path | str | None = None
    flips: bool = False  # average the vessels over four mirror images
    stitch: bool = False  # find the vessels patch by patch, as the TR-GAN paper does
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.quality_threshold is not None and not 0 <= self.quality_threshold <= 1:
            raise UsageError(f"the quality threshold is from 0 to 1, not {self.quality_threshold}")

    def models(self) -> dict[str, Model]:
        """The models in use, by kind."""
        folders = {"quality": self.quality_model}
        if not self.quality_only:
            folders |= {"av": self.av_model, "landmarks": self.landmarks_model}
        return {kind: load_model(kind, folder, self.device) for kind, folder in folders.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What is known of one photograph. Its anatomy is None unless it was measured."""

    name: str
    retina: Retina
    quality: Quality
    landmarks: Landmarks | None = None
    vessels: Vessels | None = None
    labels: np.ndarray | None = None  # the codes of `venule.labels`, in the photograph's shape
    measurements: Measurements | None = None
    laterality: str | None = None  # as the user or the file stated it
    um_per_px: float | None = None
    axial_length_mm: float | None = None
    quality_only: bool = False
    own_biomarkers: tuple[biomarkers.Biomarker, ...] = ()

    @property
    def status(self) -> str:
        return "rejected" if self.quality.grade == "reject" else "ok"

    @property
    def too_small(self) -> bool:
        return self.retina.field.diameter_px < SMALLEST_FIELD_PX

    @property
    def blurred(self) -> bool:
        """Kept by the gate, yet too blurred to measure."""
        return self.measurements is not None and focus.BLURRED in self.measurements.blanks.values()

    @property
    def reason(self) -> str | None:
        """Why the photograph was rejected, and why any cell of its row is blank."""
        reasons = [self.quality.reason if self.status == "rejected" else None]
        if self.too_small and not self.quality_only:
            reasons.append(f"too small to measure: the field is under {SMALLEST_FIELD_PX} px wide")
        if self.landmarks:
            reasons += self.landmarks.notes
        if self.measurements is not None:
            reasons.append(self.measurements.reason)
        return "; ".join(filter(None, reasons)) or None

    def to_dict(self) -> dict[str, Any]:
        """The photograph's row of results.csv."""
        found = self.landmarks or Landmarks()
        height_px, width_px = self.retina.frame.photo_shape
        values = {
            "image": self.name,
            "status": self.status,
            "reason": self.reason,
            "quality_score": self.quality.score,
            "quality_grade": self.quality.grade,
            "width_px": width_px,
            "height_px": height_px,
            "field_diameter_px": self.retina.field.diameter_px,
            "laterality": self.laterality or found.laterality,
            "centring": found.centring,
            **dict(
                zip(("disc_x_px", "disc_y_px", "disc_radius_px"), found.disc or (), strict=False)
            ),
            **dict(zip(("fovea_x_px", "fovea_y_px"), found.fovea or (), strict=False)),
            "um_per_px": self.um_per_px,
            "scale_source": "option" if self.um_per_px else None,
            "axial_length_mm": self.axial_length_mm,
            **(self.measurements or {}),
        }
        columns: tuple = QUALITY_COLUMNS if self.quality_only else COLUMNS
        columns += biomarkers.catalogue.columns_of(self.own_biomarkers)
        return {column.name: values.get(column.name) for column in columns}

    def overlay(self) -> np.ndarray:
        rejected = self.status == "rejected"
        return draw_overlay(self.retina, self.labels, self.landmarks, rejected=rejected)

    def plot(self, ax: Any = None) -> Any:
        """Draw the photograph with what was found in it, on Matplotlib axes."""
        return notebook.plot(self.overlay(), self.retina.frame, self.name, ax)

    def _repr_html_(self) -> str:
        shown = ("status", "quality_score", "quality_grade", "laterality", "centring")
        values, columns = self.to_dict(), {column.name: column for column in COLUMNS}
        names = [each for each in (*shown, *biomarkers.MAIN, "reason") if values.get(each)]
        return notebook.html(self.overlay(), self.name, [(columns[n], values[n]) for n in names])

    def __repr__(self) -> str:
        return f"<Analysis of {self.name!r}: {self.status}, quality {self.quality.grade}>"


def analyze(
    photo: PathLike[str] | str | np.ndarray,
    *,
    name: str | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
    laterality: str | None = None,
    biomarkers: tuple = (),
    **options: Any,
) -> Analysis:
    """Analyse a file, or an RGB array of uint8. The options are the fields of `Settings`.

    Raises PhotographError for what cannot be read or is no colour fundus photograph.
    """
    settings = Settings(**options)
    models = settings.models()
    if laterality not in (None, "left", "right"):
        raise UsageError(f"laterality is 'left' or 'right', not {laterality!r}")
    photograph = _photograph(photo)
    retina = crop_to_field(photograph.rgb)
    analysis = Analysis(
        name=name or ("array" if isinstance(photo, np.ndarray) else Path(photo).name),
        retina=retina,
        quality=assess(retina, models["quality"], settings.quality_threshold),
        laterality=laterality or photograph.laterality,
        um_per_px=um_per_px,
        axial_length_mm=axial_length_mm,
        quality_only=settings.quality_only,
        own_biomarkers=tuple(biomarkers),
    )
    refused = analysis.status == "rejected" and not settings.measure_rejected
    if settings.quality_only or refused or analysis.too_small:
        return analysis
    landmarks = find_landmarks(retina, models["landmarks"])
    vessels = segment(
        retina, models["av"], landmarks.disc, flips=settings.flips, stitch=settings.stitch
    )
    return remeasure(replace(analysis, landmarks=landmarks, vessels=vessels, labels=vessels.labels))


def remeasure(
    analysis: Analysis,
    labels: np.ndarray | None = None,
    disc: tuple[float, float, float] | None = None,
    fovea: tuple[float, float] | None = None,
) -> Analysis:
    """Measure again, with any of the label codes, the disc and the fovea corrected."""
    labels = analysis.labels if labels is None else labels
    if labels is None:
        raise UsageError(f"{analysis.name} has no vessels to measure: {analysis.reason}")
    field = analysis.retina.field
    landmarks = with_corrections(
        analysis.landmarks or Landmarks(),
        field.circle,
        disc=Circle(*disc) if disc else None,
        fovea=Point(*fovea) if fovea else None,
    )
    if analysis.laterality:
        landmarks = replace(landmarks, laterality=analysis.laterality)
    # From the labels, never the probabilities, so that a saved mask gives the same numbers.
    vessels = analysis.vessels
    calls = ArteryVeinCalls.of(vessels.probabilities, vessels.frame) if vessels else None
    scale = (analysis.um_per_px, analysis.axial_length_mm)
    eye = make_eye(labels, landmarks.disc, field, landmarks.fovea, *scale, calls)
    measurements = measure_eye(eye, analysis.own_biomarkers)
    blurred = analysis.blurred
    # Focus is judged where the network saw vessels, and again only if the disc has moved.
    if landmarks.disc and analysis.status == "ok" and (disc or analysis.measurements is None):
        spread = focus.edge_spread(analysis.retina, measurements.trunks, landmarks.disc.radius)
        blurred = spread > focus.MOST_SPREAD
    if blurred:
        measurements = measurements.blanked(focus.BLURRED)
    return replace(analysis, landmarks=landmarks, labels=labels, measurements=measurements)


def _photograph(photo: PathLike[str] | str | np.ndarray) -> Photograph:
    if not isinstance(photo, np.ndarray):
        if Path(photo).is_dir():
            raise UsageError(f"{photo} is a folder: venule.analyze_folder() takes those")
        return read_photograph(Path(photo))
    if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
        raise UsageError(
            f"expected RGB as uint8 of shape (rows, columns, 3), not {photo.dtype} of {photo.shape}"
        )
    check_colour(photo)
    return Photograph(np.ascontiguousarray(photo))
