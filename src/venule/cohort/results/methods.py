"""`methods.txt`: a run as a paragraph for a paper."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from venule.analysis.facts import DICOM, MANIFEST, OPTION
from venule.analysis.row import FAILED
from venule.cohort.results.tally import Tally

SCALE_SOURCES = {
    OPTION: "one stated scale",
    MANIFEST: "a scale stated for each image",
    DICOM: "the nominal pixel spacing of DICOM files",
}
REJECTIONS = {"too_small": "too small", "too_blurred": "too blurred"}


def methods(record: dict[str, Any], tally: Tally) -> str:
    """The paragraph, and below it the references."""
    sentences = [
        *_photographs(record, tally),
        *_networks(record),
        *_review(tally),
        *(record["measures"] if record["command"] != "quality" else ()),
        *_scale(tally),
    ]
    references = "\n".join(record.get("references", ()))
    return f"{' '.join(sentences)}\n\n{references}".strip()


def _photographs(record: dict[str, Any], tally: Tally) -> Iterator[str]:
    files = "Colour fundus photographs" if record["models"] else "Artery/vein label images"
    yield f"{files} (n = {tally.statuses.total()}) were analysed with venule {record['venule']}."
    if failed := tally.statuses[FAILED]:
        yield f"Of these, {failed} could not be read or analysed."
    if not record["models"]:
        return
    measured = record["settings"]["measure_rejected"] and "av" in record["models"]
    yield (
        f"Image quality was graded automatically ({_model(record, 'quality')}), and photographs "
        f"with a probability of being gradable below {record['quality_threshold']:.3g} were "
        f"rejected{' but measured' * measured} (n = {tally.rejections['poor_quality']})."
    )
    others: Counter[str] = Counter()
    for code, count in tally.rejections.items():
        if code != "poor_quality":
            others[REJECTIONS.get(code, "not one whole, undistorted field of view")] += count
    if others:
        causes = ", ".join(f"{cause} (n = {count})" for cause, count in sorted(others.items()))
        yield f"Photographs were also left unmeasured if they were {causes}."


def _networks(record: dict[str, Any]) -> Iterator[str]:
    if "av" in record["models"]:
        ways = {"flips": ", averaged over four mirror images", "stitch": ", on stitched patches"}
        how = "".join(words for option, words in ways.items() if record["settings"][option])
        yield (
            "Convolutional networks located the optic disc and the fovea "
            f"({_model(record, 'landmarks')}) and segmented arteries and veins "
            f"({_model(record, 'av')}{how})."
        )


def _review(tally: Tally) -> Iterator[str]:
    if tally.corrected:
        yield f"Masks or landmarks were corrected by hand (n = {tally.corrected})."
    if tally.excluded:
        yield f"Photographs were excluded on visual review (n = {tally.excluded})."


def _scale(tally: Tally) -> Iterator[str]:
    if sources := [words for key, words in SCALE_SOURCES.items() if key in tally.scale_sources]:
        bennett = ", corrected for axial length where known by Bennett's formula"
        how = " or ".join(sources) + bennett * tally.axial_lengths
        yield f"Lengths in micrometres rest on {how}."


def _model(record: dict[str, Any], kind: str) -> str:
    return f"model SHA-256 {record['models'][kind]['sha256'][:12]}"
