"""Data as script files: a page opened from disk may run scripts, but may not fetch anything."""

import json
from base64 import b64encode
from pathlib import Path

import numpy as np

from venule.io.files import replacing


def write_script(path: Path, data: object) -> None:
    """Write a script that hands `data` to `load()` in static/data.js. It is pure ASCII."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    with replacing(path) as scratch:
        scratch.write_text(f"deliver({text})\n", "ascii")


def packed(array: np.ndarray, dtype: str) -> str:
    """An array's bytes in base 64: far quicker than digits, both to write and to read."""
    return b64encode(array.astype(dtype, copy=False).tobytes()).decode()
