"""Decoding image files."""

from pathlib import Path

import cv2
import numpy as np

from venule.errors import PhotographError

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff"})


def read_rgb(path: Path) -> np.ndarray:
    """Any image file, a label image too, as upright 8-bit RGB."""
    rgb = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    if rgb is None:
        raise PhotographError("not an image that can be decoded")
    return rgb
