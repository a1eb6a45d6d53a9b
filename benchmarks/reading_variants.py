"""How far calibre moves when a photograph comes in another form.

python benchmarks/reading_variants.py FOLDER [COUNT]

FOLDER holds disc-centred photographs, so that a borderless crop keeps all of zone B.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import venule
from venule.field import find_field
from venule.io.images import read_rgb

CALIBRES = ("crae_px", "crve_px")


def saved_as(rgb: np.ndarray, suffix: str, mode: str = "RGB") -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(rgb).convert(mode).save(path := Path(folder, f"eye{suffix}"), quality=95)
        return read_rgb(path)


def variants(rgb: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    field = find_field(rgb)
    rows, columns = rgb.shape[:2]
    inside = field.contains(np.arange(columns), np.arange(rows)[:, None])
    yield "white surround", np.where(inside[..., None], rgb, np.uint8(255))
    margins = ((rows // 5, 31), (17, columns // 3), (0, 0))
    yield "black padding", np.pad(rgb, margins)
    yield "white padding", np.pad(rgb, margins, constant_values=255)
    written = rgb.copy()
    for y in (rows // 25, rows - 10):
        cv2.putText(written, "0123 OD 45", (8, y), 0, rows / 900, (255, 255, 255), 2)
    yield "burnt-in text", written
    gain = 255 / np.median(rgb[inside][:, 0])
    yield "red saturated in half the field", cv2.transform(rgb, np.diag([gain, 1, 1]))
    x, y, half = (round(value) for value in np.multiply(field.circle, (1, 1, 0.7)))
    yield "borderless crop", rgb[max(y - half, 0) : y + half, max(x - half, 0) : x + half]
    yield "CMYK JPEG", saved_as(rgb, ".jpg", "CMYK")
    yield "lossy WebP", saved_as(rgb, ".webp")


def main(folder: str, count: str = "11") -> None:
    changes, regraded = defaultdict(list), defaultdict(int)
    for path in sorted(Path(folder).iterdir())[: int(count)]:
        rgb = read_rgb(path)
        clean = venule.analyze(rgb, measure_rejected=True).to_dict()
        for name, variant in variants(rgb):
            row = venule.analyze(variant, measure_rejected=True).to_dict()
            regraded[name] += row["status"] != clean["status"]
            changes[name] += [
                abs(row[key] / clean[key] - 1) if row[key] else np.nan
                for key in CALIBRES
                if clean[key]
            ]
    print("| Form | Median change | Largest | Within 3 % | Turned blank | Status changed |")
    print("|---|---|---|---|---|---|")
    for name, each in changes.items():
        print(
            f"| {name} | {np.nanmedian(each):.1%} | {np.nanmax(each):.1%} "
            f"| {np.less_equal(each, 0.03).sum()} of {len(each)} | {np.isnan(each).sum()} "
            f"| {regraded[name]} |".replace("%", " %")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
