"""What a helper process does with one of a user's own label images."""

from pathlib import Path

import cv2
import numpy as np

from venule import biomarkers
from venule.cohort.execution.tasks import Outcome, Task, read_labels, typed, with_plausible_scale
from venule.datasets.folders import read_mask
from venule.geometry import Circle


def label_image(task: Task) -> Outcome:
    labels, field, diameter_px = _read(task)
    given, scale_note = with_plausible_scale(task.given, diameter_px)
    disc = given.get("disc") or _disc(_mask(task, "disc_mask", labels.shape))
    measurements = biomarkers.measure(
        labels,
        disc,
        field=field,
        fovea=given.get("fovea"),
        um_per_px=given.get("um_per_px"),
        axial_length_mm=given.get("axial_length_mm"),
    )
    unstated = [name for name in ("laterality", "fovea") if name not in given]
    unstated += [name for name, value in (("disc", disc), ("field", field)) if value is None]
    note = f"not given: {', '.join(unstated)}" if unstated else ""
    row = {
        "status": "ok",
        "reason": "; ".join(filter(None, (scale_note, note, measurements.reason))) or None,
        "height_px": labels.shape[0],
        "width_px": labels.shape[1],
        "field_diameter_px": diameter_px,
    }
    return Outcome(typed(task, {**given, "disc": disc, **row, **measurements}))


def label_size(task: Task) -> Outcome:
    """The field's size, or failing that the image's, for checking one scale against many."""
    labels, _, diameter_px = _read(task)
    return Outcome({"status": "ok", "field_diameter_px": diameter_px, "width_px": labels.shape[1]})


def _read(task: Task) -> tuple[np.ndarray, np.ndarray | None, float | None]:
    labels = read_labels(task.path)
    field = _mask(task, "field_mask", labels.shape)
    if field is None:
        return labels, None, None
    return labels, field, float(max(cv2.boundingRect(field.view(np.uint8))[2:]))


def _mask(task: Task, key: str, shape: tuple[int, ...]) -> np.ndarray | None:
    if key not in task.digests:
        return None
    mask = read_mask(Path(task.given[key]), shape)
    return mask if mask.any() else None


def _disc(mask: np.ndarray | None) -> Circle | None:
    """The circle with a mask's centre and area."""
    if mask is None:
        return None
    y, x = np.nonzero(mask)
    return Circle(float(x.mean()), float(y.mean()), float(np.sqrt(len(x) / np.pi)))
