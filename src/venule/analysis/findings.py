"""All that takes a photograph's pixels or a network. What follows from it takes neither."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from venule.analysis.settings import Settings
from venule.anatomy.appearance import Appearance, describe_appearance
from venule.anatomy.calls import ArteryVeinCalls
from venule.anatomy.landmarks import Landmarks, find_landmarks
from venule.anatomy.plausibility import implausible, implausible_field
from venule.anatomy.vessels import Vessels, segment
from venule.field import Field, Retina, crop_to_field
from venule.geometry import Frame
from venule.io.images import Photograph
from venule.quality import Quality, assess
from venule.reasons import Blank

SMALLEST_FIELD_PX = 400  # below this, even the largest arteries are only about three pixels wide
TOO_SMALL = Blank(
    "too_small", f"too small to measure: the field is under {SMALLEST_FIELD_PX} px wide"
)
NOT_STORED = {"stored": False}  # marks a field that `storage` leaves out


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The landmarks and the vessels of one photograph, in its own pixels."""

    landmarks: Landmarks
    labels: np.ndarray  # the codes of `venule.labels`
    calls: ArteryVeinCalls
    appearance: Appearance
    vessels: Vessels | None = dataclasses.field(default=None, metadata=NOT_STORED)


@dataclass(frozen=True, eq=False)
class Findings:
    """What was found in one photograph, before any fact or correction.

    Attributes:
        field: The camera's field of view.
        frame: The square around the field, in which the networks saw it.
        quality: The gate's score and grade.
        laterality: The side, where the file states it.
        notes: What had to be restored in the picture.
        unfit: Why this field cannot be measured, whatever its quality.
        anatomy: None until it is wanted.
        misfit: Why the disc that was found cannot be the disc of an ordinary photograph.
        read_retina: Gives the pixels. A stored eye reads its photograph only then.
    """

    field: Field
    frame: Frame
    quality: Quality
    laterality: str | None
    notes: tuple[Blank, ...]
    unfit: Blank | None
    anatomy: Anatomy | None = None
    misfit: Blank | None = None
    read_retina: Callable[[], Retina] | None = dataclasses.field(default=None, metadata=NOT_STORED)

    @property
    def retina(self) -> Retina:
        assert self.read_retina
        return self.read_retina()

    def holding(self, retina: Retina) -> Findings:
        """With the pixels at hand."""
        return replace(self, read_retina=partial(replace, retina))

    def obstacle(self, settings: Settings) -> Blank | None:
        """Why the photograph goes no further than the gate."""
        return self.unfit or (None if settings.measure_rejected else self.poor_quality(settings))

    def poor_quality(self, settings: Settings) -> Blank | None:
        """The gate's faults, where its grade decides: if only grading, or at a set threshold."""
        decides = settings.quality_only or settings.quality_threshold is not None
        if decides and self.quality.grade == "reject":
            return Blank("poor_quality", self.quality.reason)
        return None


def graded(photograph: Photograph, settings: Settings, earlier: Findings | None = None) -> Findings:
    """Find the field and grade it. Nothing after this needs the full-size pixels.

    `earlier` is what the same models found in the same photograph, and spares running them again.
    """
    if earlier:
        return earlier.holding(crop_to_field(photograph.rgb, earlier.field))
    retina = crop_to_field(photograph.rgb)
    quality = assess(retina.unsqueezed(), settings.model("quality"), settings.quality_threshold)
    unfit = None
    if not settings.quality_only:
        too_small = retina.field.diameter_px < SMALLEST_FIELD_PX
        unfit = TOO_SMALL if too_small else implausible_field(retina)
    return Findings(
        retina.field, retina.frame, quality, photograph.laterality, photograph.notes, unfit
    ).holding(retina)


def with_anatomy(findings: Findings, settings: Settings) -> Findings:
    """Add the landmarks and the vessels, if they are wanted and not yet known."""
    if findings.anatomy or settings.quality_only or findings.obstacle(settings):
        return findings
    retina = findings.retina
    landmarks = find_landmarks(retina, settings.model("landmarks"))
    anatomy = find_vessels(retina, landmarks, settings)
    return replace(findings, anatomy=anatomy, misfit=implausible(retina, landmarks))


def find_vessels(retina: Retina, landmarks: Landmarks, settings: Settings) -> Anatomy:
    """Run the artery/vein network, at the scale that the disc sets."""
    model = settings.model("av")
    vessels = segment(retina, model, landmarks.disc, flips=settings.flips, stitch=settings.stitch)
    calls = ArteryVeinCalls.of(vessels.probabilities, vessels.frame)
    appearance = describe_appearance(retina, vessels, landmarks.disc)
    return Anatomy(landmarks, vessels.labels, calls, appearance, vessels)
