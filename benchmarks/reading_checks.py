"""What the checks of colour, field and plausibility say of real photographs and of altered ones.

    python benchmarks/reading_checks.py sweep DATA [--landmarks]
    python benchmarks/reading_checks.py altered DATA

`sweep` counts the causes in each folder, by grade where it has a `labels.csv`. `altered` does so
for copies of four training photographs from each set, always with the landmark network.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.plausibility import implausible, implausible_field
from venule.errors import PhotographError
from venule.field import crop_to_field
from venule.io.images import read_photograph, read_rgb
from venule.io.tables import read_table
from venule.models import Model, load_model

TRAINING_SETS = (
    *(f"av/{name}/train/images" for name in ("drive", "gave", "hrf")),
    *(f"unlabelled/{name}" for name in ("hei-med", "idrid", "tvhl")),
    *(f"repeats/{name}/train/images" for name in ("fire", "ridb")),
    *(f"vessels/{name}/train/images" for name in ("fives", "stare")),
    *(f"landmarks/{name}/train/images" for name in ("drishti", "palm")),
)
EACH_SET = 4
MOST_ROWS = 800
SMALLEST_FIELD_PX = 400  # a smaller one is never measured


def cause(source: Path | np.ndarray, landmarks_model: Model | None) -> str:
    """The code of what keeps a picture from being measured, or of what was restored in it."""
    try:
        photograph = read_photograph(source)
        retina = crop_to_field(photograph.rgb)
    except PhotographError as refusal:
        return refusal.code
    blank = implausible_field(retina)
    if not blank and landmarks_model and retina.field.diameter_px >= SMALLEST_FIELD_PX:
        blank = implausible(retina, find_landmarks(retina, landmarks_model))
    return next((each.code for each in (blank, *photograph.notes) if each), "none")


def sweep(data: Path, model: Model | None) -> dict[str, Counter]:
    counts = defaultdict(Counter)
    for folder in sorted([*data.rglob("images"), *data.glob("unlabelled/*"), data / "full-size"]):
        labels = folder.with_name("labels.csv")
        rows = read_table(labels, ["image"]).rows if labels.exists() else []
        grades = {row["image"]: row.get("grade", "") for row in rows}
        for path in sorted(folder.iterdir()):
            group = f"{folder.relative_to(data)} {grades.get(path.name, '')}"
            counts[group][cause(path, model)] += 1
    return counts


def as_jpeg(rgb: np.ndarray) -> np.ndarray:
    bgr = rgb.clip(0, 255).astype(np.uint8)[..., ::-1]
    return cv2.imdecode(cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 85))[1], 1)[..., ::-1]


def square(rgb: np.ndarray, x: float, y: float, half_px: float) -> np.ndarray:
    left, top = (max(0, round(centre - half_px)) for centre in (x, y))
    return rgb[top : round(y + half_px), left : round(x + half_px)]


def altered_copies(rgb: np.ndarray, model: Model) -> Iterator[tuple[str, np.ndarray]]:
    retina = crop_to_field(rgb)
    x, y, radius = retina.field.circle
    yield "unaltered", rgb
    yield "borderless crop", square(rgb, x, y, 0.7 * radius)
    yield "red and blue swapped", rgb[..., ::-1]
    yield "sepia", as_jpeg(rgb.mean(axis=2, keepdims=True) * (1.2, 0.9, 0.6))
    yield "green channel, tinted orange", as_jpeg(rgb[..., 1:2] * (1.8, 1, 0.4))
    for width in (0.67, 0.85, 0.92, 1.15):
        yield f"width times {width}", cv2.resize(rgb, None, fx=width, fy=1)
    margins = ((90, 200), (40, 40), (0, 0))
    yield "two on a page", np.hstack([np.pad(rgb, margins, constant_values=255)] * 2)
    yield "two side by side", np.hstack([rgb, rgb[:, ::-1]])
    middle = rgb[:, max(0, round(x - 0.7 * radius)) : round(x + 0.7 * radius)]
    yield "stereo pair with no gap", np.hstack([middle, middle])
    if disc := find_landmarks(retina, model).disc:
        for diameters in (1.2, 1.5, 2, 2.5):
            close_up = square(rgb, disc.x, disc.y, diameters * disc.radius)
            zoom = 512 / max(close_up.shape)
            yield f"crop of {diameters} discs", cv2.resize(close_up, None, fx=zoom, fy=zoom)


def altered(data: Path, model: Model) -> dict[str, Counter]:
    counts = defaultdict(Counter)
    for folder in TRAINING_SETS:
        for path in sorted((data / folder).iterdir())[:EACH_SET]:
            rgb = read_rgb(path)
            zoom = min(1, MOST_ROWS / len(rgb))
            rgb = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            for name, copy in altered_copies(rgb, model):
                counts[name][cause(copy, model)] += 1
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("sweep", "altered"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--landmarks", action="store_true")
    call = parser.parse_args()
    model = load_model("landmarks", None, "cpu")
    if call.what == "sweep":
        counts = sweep(call.data, model if call.landmarks else None)
    else:
        counts = altered(call.data, model)
    for group, causes in counts.items():
        print(f"{group:44}", ", ".join(f"{code} {count}" for code, count in causes.most_common()))
    print("All:", dict(sum(counts.values(), Counter())))
