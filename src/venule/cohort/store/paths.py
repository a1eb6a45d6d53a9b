"""Where things lie in a result folder."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from venule.report import asset_paths
from venule.report.assets import asset_key

STORE_FILE = "venule.sqlite"
STAGING_FOLDER = ".staging"
MASKS_FOLDER = "masks"
CORRECTED_MASKS_FOLDER = "corrected-masks"
OUTPUTS = MASK, ANALYSIS, OVERLAY, REPORT = "mask", "analysis", "overlay", "report"


def mask_path(out: Path, name: str) -> Path:
    return out / f"{MASKS_FOLDER}/{name}.png"


def overlay_path(out: Path, name: str) -> Path:
    return out / f"overlays/{name}.jpg"


def analysis_path(out: Path, name: str) -> Path:
    key = asset_key(name)
    return out / f"analyses/{key[:2]}/{key}.zip"


def corrected_mask_path(out: Path, photograph: str) -> Path:
    """Where a user's mask is kept, whatever becomes of its photograph's name."""
    return out / f"{CORRECTED_MASKS_FOLDER}/{photograph}.png"


def output_paths(out: Path, name: str, output: str) -> tuple[Path, ...]:
    """The files of one of an image's `OUTPUTS`."""
    if output == REPORT:
        return asset_paths(out, name)
    return ({MASK: mask_path, ANALYSIS: analysis_path, OVERLAY: overlay_path}[output](out, name),)


def remove_outputs(out: Path, name: str, outputs: Iterable[str]) -> None:
    """Delete an image's files, and the folders that this leaves empty: their names tell too."""
    for output in outputs:
        for path in filter(os.path.lexists, output_paths(out, name, output)):
            path.unlink()
            with suppress(OSError):  # at the first one that holds something
                for folder in path.relative_to(out).parents[:-1]:
                    (out / folder).rmdir()
