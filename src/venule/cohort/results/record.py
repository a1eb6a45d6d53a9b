"""The record of a run: version, models and settings, and the same as a paragraph for a paper."""

import platform
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from venule.cohort.execution.job import Job
from venule.cohort.results.store import FORMAT_VERSION, Input

LIBRARIES = (
    *("numpy", "scipy", "scikit-image", "gudhi"),
    *("opencv-python-headless", "onnxruntime", "onnxruntime-gpu"),
)
SCALE_SOURCES = {
    "option": "one stated scale",
    "manifest": "a scale stated for each image",
    "dicom": "the nominal pixel spacing of DICOM files",
}


def make_record(job: Job, inputs: Sequence[Input], skipped: dict[str, int]) -> dict[str, Any]:
    """It holds no path and no time: it is shown in the report, and equal for equal runs."""
    models = job.models()
    settings = {key: value for key, value in job.options.items() if not key.endswith("_model")}
    sources = {each.given.get("scale_source") for each in inputs} | {job.dicom_spacing and "dicom"}
    record = {
        "venule": job.version,
        "format_version": FORMAT_VERSION,
        "command": job.command,
        "models": {
            kind: {"name": model.folder.name, "sha256": model.checksum}
            for kind, model in models.items()
        },
        "settings": settings | {"um_per_px": job.um_per_px, "dicom_spacing": job.dicom_spacing},
        "scale_sources": [source for source in SCALE_SOURCES if source in sources],
        "axial_lengths": any("axial_length_mm" in each.given for each in inputs),
        "skipped_files": skipped,
        "libraries": {"python": platform.python_version(), **_library_versions()},
    }
    if models:
        stated, own = job.options["quality_threshold"], models["quality"].card["settings"]
        record["quality_threshold"] = own["threshold"] if stated is None else stated
    return record


def methods(record: dict[str, Any]) -> str:
    counts, settings = record["counts"], record["settings"]
    models = {
        kind: f"model SHA-256 {each['sha256'][:12]}" for kind, each in record["models"].items()
    }
    files = (
        "Artery/vein label images"
        if record["command"] == "measure"
        else "Colour fundus photographs"
    )
    text = [f"{files} (n = {sum(counts.values())}) were analysed with venule {record['venule']}."]
    if failed := counts.get("failed"):
        text.append(f"Of these, {failed} could not be read or analysed.")
    if "quality" in models:
        kept = " but measured" if settings["measure_rejected"] and "av" in models else ""
        text.append(
            f"Image quality was graded automatically ({models['quality']}), and photographs with a "
            f"probability of being gradable below {record['quality_threshold']:.3g} were "
            f"rejected{kept} (n = {counts.get('rejected', 0)})."
        )
    if "av" in models:
        flips = ", averaged over four mirror images" if settings["flips"] else ""
        text.append(
            f"Convolutional networks located the optic disc and the fovea ({models['landmarks']}) "
            f"and segmented arteries and veins ({models['av']}{flips})."
        )
    if record["corrected"]:
        text.append(f"Masks or landmarks were corrected by hand (n = {record['corrected']}).")
    if record["command"] != "quality":
        text.append(
            "Central retinal artery and vein equivalents (CRAE, CRVE) were computed by the "
            "formulas of Knudtson et al. (2003) from up to six of the widest vessels of each kind "
            "between two and three disc radii from the disc's centre, and AVR as their ratio over "
            "equal numbers of arteries and veins. Tortuosity is arc over chord, weighted by "
            "length, and fractal dimension is by box counting."
        )
        if sources := [SCALE_SOURCES[source] for source in record["scale_sources"]]:
            bennett = ", corrected for axial length where known by Bennett's formula"
            text.append(
                f"Lengths in micrometres rest on {' or '.join(sources)}"
                f"{bennett if record['axial_lengths'] else ''}."
            )
    return " ".join(text)


def _library_versions() -> dict[str, str]:
    found = {}
    for name in LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found
