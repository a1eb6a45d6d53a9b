"""The one route from a photograph, its facts and its corrections to a row.

read → field and quality → landmarks and vessels → measure → correct and measure again
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from venule.analysis.corrections import Corrections
from venule.analysis.facts import Facts
from venule.analysis.findings import Anatomy, Findings, find_vessels, graded, with_anatomy
from venule.analysis.result import Analysis
from venule.analysis.settings import Settings
from venule.anatomy import landmarks
from venule.biomarkers import MAIN, Biomarker, Eye, Measurements
from venule.biomarkers.measuring import make_eye, measure_eye
from venule.biomarkers.uncertainty import unmeasurable
from venule.io.images import read_photograph
from venule.reasons import Blank

# A disc whose radius is corrected by less leaves the vessels as they are: the network was trained
# on scales far more varied.
SAME_SCALE = 1.1


def analyze(
    photo: PathLike[str] | str | np.ndarray,
    *,
    name: str | None = None,
    um_per_px: float | None = None,
    axial_length_mm: float | None = None,
    laterality: str | None = None,
    corrections: Corrections | None = None,
    biomarkers: Iterable[Biomarker] = (),
    quality_only: bool = False,
    measure_rejected: bool = False,
    quality_threshold: float | None = None,
    quality_model: Path | str | None = None,
    av_model: Path | str | None = None,
    landmarks_model: Path | str | None = None,
    flips: bool = False,
    stitch: bool = False,
    device: str = "cpu",
) -> Analysis:
    """Grade one photograph, map its arteries and veins, and measure them.

    Args:
        photo: A file, or RGB as uint8 of shape (rows, columns, 3).
        name: For the column `image`. By default, the file's name.
        um_per_px: The scale, in micrometres on the retina to a pixel.
        axial_length_mm: Corrects the scale for the eye's magnification.
        laterality: "left" or "right", where you know it.
        corrections: A mask, a disc or a fovea to take the place of those found.
        biomarkers: Your own, to compute besides venule's.
        quality_only: Stop after the quality grade.
        measure_rejected: Give the measures of a photograph that is rejected as too blurred or
            hazy, or as below `quality_threshold`. Its status stays "rejected".
        quality_threshold: Reject below this quality score, from 0 to 1. By default the grade
            rejects nothing: whatever can be measured is.
        quality_model: A model folder in place of the bundled one, or "paper" for the plain
            model on topological descriptors.
        av_model: A folder with your own artery/vein model.
        landmarks_model: A folder with your own disc and fovea model.
        flips: Average the vessels over four mirror images.
        stitch: Find the vessels patch by patch, as TR-GAN does. Slow.
        device: "cpu" or "cuda".

    Returns:
        The grade, the anatomy and the measures, with the reason for each blank.

    Raises:
        PhotographError: The file cannot be read, or is no colour fundus photograph.
        UsageError: An argument has the wrong form, or an implausible value.

    Example:
        >>> import venule
        >>> eye = venule.analyze("examples/retina.jpg")
        >>> row = eye.to_dict()
        >>> row["status"], row["laterality"], 0.5 < row["avr"] < 0.8
        ('ok', 'left', True)
        >>> eye.blanks["crae_um"]
        Blank(code='no_scale', text='no scale given')
    """
    settings = Settings(
        quality_only=quality_only,
        measure_rejected=measure_rejected,
        quality_threshold=quality_threshold,
        quality_model=quality_model,
        av_model=av_model,
        landmarks_model=landmarks_model,
        flips=flips,
        stitch=stitch,
        device=device,
        biomarkers=tuple(biomarkers),
    )
    settings.models()  # a wrong folder is a wrong call, whatever the photograph
    facts = Facts(laterality, um_per_px, axial_length_mm=axial_length_mm)
    name = name or ("array" if isinstance(photo, np.ndarray) else Path(photo).name)
    findings = with_anatomy(graded(read_photograph(photo), settings), settings)
    analysis = conclude(name, findings, facts, settings)
    return with_corrections(analysis, corrections) if corrections else analysis


def conclude(name: str, findings: Findings, facts: Facts, settings: Settings) -> Analysis:
    """The automatic result: measure what was found, with no network."""
    facts = facts.for_field(findings.field.diameter_px)
    obstacle = None if settings.quality_only else findings.obstacle(settings)
    analysis = Analysis(name, findings, facts, withheld=obstacle, settings=settings)
    if obstacle or findings.anatomy is None:
        return analysis
    analysis = _measured(analysis, findings.anatomy)
    assert analysis.measurements is not None
    return replace(analysis, automatic={name: analysis.measurements[name] for name in MAIN})


def with_corrections(analysis: Analysis, corrections: Corrections) -> Analysis:
    """Measure a photograph again, with these corrections in the place of any earlier ones.

    A disc of another size has the vessels found again at the new scale, unless the mask is
    corrected too. Nothing else runs a network.

    Args:
        analysis: From `venule.analyze` or `venule.read_eye`.
        corrections: With none, the result is the automatic one.

    Returns:
        A new analysis. One that was not measured stays so, and its reason says that.

    Raises:
        UsageError: The mask has another size, the disc is outside the picture, or the fovea is
            on the disc.

    Example:
        >>> import venule
        >>> eye = venule.analyze("examples/retina.jpg")
        >>> moved = venule.with_corrections(eye, venule.Corrections(fovea=(700, 690)))
        >>> moved.to_dict()["corrected"], moved.to_dict()["fovea_x_px"]
        ('fovea', 700.0)
    """
    found = analysis.findings.anatomy
    if found is None or analysis.anatomy is None:
        return replace(analysis, corrections=corrections)
    corrections = corrections.that_change(found)
    corrections.check(found, analysis.field_of_view)
    placed = landmarks.with_corrections(
        found.landmarks,
        analysis.field_of_view.circle,
        disc=corrections.disc,
        fovea=corrections.fovea,
    )
    if corrections.labels is not None:
        anatomy = replace(found, labels=corrections.labels)
    elif _same_scale(placed, found.landmarks):
        anatomy = found
    elif analysis.corrections.labels is None and analysis.corrections.disc == corrections.disc:
        anatomy = analysis.anatomy  # they were found again for this disc already
    else:
        anatomy = find_vessels(analysis.retina, placed, analysis.settings)
    if corrections:
        anatomy = replace(anatomy, landmarks=placed)
    return _measured(replace(analysis, corrections=corrections), anatomy)


def _same_scale(corrected: landmarks.Landmarks, found: landmarks.Landmarks) -> bool:
    if corrected.disc is None or found.disc is None:
        return corrected.disc is None
    return 1 / SAME_SCALE < corrected.disc.radius / found.disc.radius < SAME_SCALE


def traced(analysis: Analysis, anatomy: Anatomy) -> Eye:
    """What the biomarkers are computed from."""
    facts, places = analysis.facts, anatomy.landmarks
    # From the labels, never the probabilities, so that a saved mask gives the same numbers.
    eye = make_eye(
        anatomy.labels,
        places.disc,
        analysis.field_of_view,
        places.fovea,
        facts.um_per_px,
        facts.axial_length_mm,
    )
    return replace(
        eye,
        calls=anatomy.calls,
        appearance=anatomy.appearance,
        mask_corrected=analysis.corrections.labels is not None,
        laterality=places.laterality,
        disc_outline=places.disc_outline,
        cup_outline=places.cup_outline,
    )


def _measured(analysis: Analysis, anatomy: Anatomy) -> Analysis:
    misfit = None if analysis.corrections.disc else analysis.findings.misfit
    withheld = misfit or unmeasurable(anatomy.appearance)
    anyway = bool(withheld and not misfit and analysis.settings.measure_rejected)
    eye = traced(analysis, anatomy)
    measurements = measure_eye(eye, analysis.settings.biomarkers, however_uncertain=anyway)
    withheld = withheld or _nothing_measured(measurements)
    if withheld and not anyway:
        measurements = measurements.blanked(withheld)
    return replace(analysis, anatomy=anatomy, measurements=measurements, withheld=withheld)


def _nothing_measured(measurements: Measurements) -> Blank | None:
    """If all the main measures are blank, the cause of the one that needs the least."""
    blanks = measurements.blanks
    return blanks["fractal_dimension"] if blanks.keys() >= set(MAIN) else None
