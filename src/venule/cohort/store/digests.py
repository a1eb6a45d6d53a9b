"""Telling whether a file is still the same."""

import hashlib
from pathlib import Path


def stamp(path: Path) -> str:
    """What changes whenever a file does. Unlike the modification time, ctime cannot be set back."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
