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


def packed(array: np.ndarray) -> tuple[str, str]:
    """An array's type, and its bytes in base 64: far quicker than digits, to write and to read."""
    little_endian = array.astype(array.dtype.newbyteorder("<"), copy=False)
    return array.dtype.str[1:], b64encode(little_endian.tobytes()).decode()


def import_map(folder: Path) -> dict[str, dict[str, str]]:
    """A folder's JavaScript modules, each as an address that holds its whole text.

    A page on disk may not import a module from a file, but may from such an address.
    """
    imports = {}
    for path in sorted(folder.glob("*.js")):
        name = f"report/{path.name}"
        source = path.read_bytes() + f"//# sourceURL={name}".encode()
        imports[name] = f"data:text/javascript;base64,{b64encode(source).decode()}"
    return {"imports": imports}
