"""Writing a file so that a reader sees all of it or none."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PATTERN = ".*.partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(SCRATCH_PATTERN.replace("*", uuid.uuid4().hex))
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
