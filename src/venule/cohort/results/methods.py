"""`methods.txt`: a run as a paragraph for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from venule.analysis.facts import DICOM, MANIFEST, OPTION
from venule.analysis.row import FAILED, REJECTED
from venule.cohort.results.flow import EXCLUDED, FOLLOWED, INCLUDED, Flow, in_words
from venule.cohort.results.tally import Tally

SCALE_SOURCES = {
    OPTION: "one stated scale",
    MANIFEST: "a scale stated for each image",
    DICOM: "the nominal pixel spacing of DICOM files",
}


def methods(record: dict[str, Any], tally: Tally) -> str:
    """The paragraph, and below it the references."""
    files = "Colour fundus photographs" if record["models"] else "Artery/vein label images"
    sentences = [
        f"{files} (n = {tally.statuses.total()}) were analysed with venule {record['venule']}.",
        *_networks(record),
        *_losses(record, tally.flow),
        *_corrections(tally),
        *(record["measures"] if record["command"] != "quality" else ()),
        *_scale(tally),
    ]
    references = "\n".join(record.get("references", ()))
    return f"{' '.join(sentences)}\n\n{references}".strip()


def _networks(record: dict[str, Any]) -> Iterator[str]:
    settings = record["settings"]
    models = {k: f"model SHA-256 {each['sha256'][:12]}" for k, each in record["models"].items()}
    if "quality" in models:
        use = ", but no photograph was rejected for its grade"
        if record.get("quality_decides", True):
            use = (
                ", and photographs with a probability of being gradable below "
                f"{record['quality_threshold']:.3g} were rejected"
            )
            use += " but measured" if settings["measure_rejected"] and "av" in models else ""
        yield f"Image quality was graded automatically ({models['quality']}){use}."
    if "av" in models:
        ways = {"flips": ", averaged over four mirror images", "stitch": ", on stitched patches"}
        how = "".join(words for option, words in ways.items() if settings[option])
        yield (
            f"Convolutional networks located the optic disc and the fovea ({models['landmarks']}) "
            f"and segmented arteries and veins ({models['av']}{how})."
        )


def _losses(record: dict[str, Any], flow: Flow) -> Iterator[str]:
    """What flow.csv says."""
    lost = []
    for step, words in ((FAILED, "unreadable or unusable"), (REJECTED, "rejected")):
        if causes := flow.at(step):
            lost.append(f"{_count_were(causes)} {words}{_by_cause(causes)}")
    if causes := flow.at(EXCLUDED):
        lost.append(f"{_count_were(causes)} excluded on visual review")
    if lost:
        included = sum(flow.at(INCLUDED).values())
        images = "photographs" if record["models"] else "images"
        yield f"Of the {images}, {_listed(lost)}, which left {included}."
    blank = [
        f"{sum(causes.values())} {step}{_by_cause(causes)}"
        for step in FOLLOWED.values()
        if (causes := flow.at(step))
    ]
    if blank:
        yield f"Those measured include {_listed(blank)}."


def _count_were(causes: Mapping[str, int]) -> str:
    count = sum(causes.values())
    return f"{count} {'was' if count == 1 else 'were'}"


def _by_cause(causes: Mapping[str, int]) -> str:
    return f" ({'; '.join(f'{in_words(code)}, n = {count}' for code, count in causes.items())})"


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _corrections(tally: Tally) -> Iterator[str]:
    if tally.corrected:
        yield f"Masks or landmarks were corrected by hand (n = {tally.corrected})."


def _scale(tally: Tally) -> Iterator[str]:
    if sources := [words for key, words in SCALE_SOURCES.items() if key in tally.scale_sources]:
        bennett = ", corrected for axial length where known by Bennett's formula"
        how = " or ".join(sources) + bennett * tally.axial_lengths
        yield f"Lengths in micrometres rest on {how}."
