"""Reading image files. A file's content decides its format, whatever its name says."""

import os
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from venule.errors import PhotographError, UsageError
from venule.io.colours import true_colours
from venule.io.raster import Raster, check_size, damaged, to_8_bits
from venule.reasons import Blank

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".pnm"}
    | {".webp", ".jp2", ".j2k", ".jpx", ".jpf", ".gif", ".dcm", ".dicom"}
)
# Closed formats of OCT devices, which may hold a photograph. They get a row that says what to do.
VENDOR_SUFFIXES = {".fda": "Topcon", ".fds": "Topcon", ".e2e": "Heidelberg"}
SWAPPED_BACK = Blank("colours_restored", "red and blue were swapped, and have been put back")
LOST_TAIL_BYTES = 1024
LIT_LEVEL = 16  # of 255; above the noise of a dark surround
MOST_UNEVEN_CUT = 0.1  # of the field's width; a sensor cuts its top and its bottom about alike

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# With no preamble a file starts at a low tag of group 2 or 8, and then its type or short length.
_BARE_DICOM = re.compile(rb"[\x02\x08]\0[\0-\x20]\0(?:[A-Z]{2}|.\0\0\0)", re.DOTALL)


@dataclass(frozen=True)
class Photograph:
    """A colour photograph as read.

    Attributes:
        rgb: Upright RGB, as uint8 of shape (rows, columns, 3).
        laterality: "left" or "right", where a DICOM file states it.
        um_per_px: The nominal scale, where a DICOM file states it.
        notes: What was restored in reading it.
    """

    rgb: np.ndarray
    laterality: str | None = None
    um_per_px: float | None = None
    notes: tuple[Blank, ...] = ()


def read_rgb(path: PathLike[str] | str) -> np.ndarray:
    """Read any image file as it is, a label image too.

    Returns:
        Upright RGB, as uint8 of shape (rows, columns, 3). What is transparent is black.

    Raises:
        PhotographError: If the file cannot be read.
    """
    return _decode(Path(path)).rgb(erase_transparent=True)


def read_photograph(source: PathLike[str] | str | np.ndarray) -> Photograph:
    """Read a colour photograph, and put red and blue back if they were swapped.

    Args:
        source: A file, or RGB as uint8 of shape (rows, columns, 3), which is left unchanged.

    Returns:
        The photograph, with what its file states about it.

    Raises:
        PhotographError: If it cannot be read, is damaged or has no true colours.
        UsageError: For a folder, or an array of another type or shape.

    Example:
        >>> read_photograph("examples/retina.jpg").rgb.shape
        (1411, 1411, 3)
    """
    if isinstance(source, np.ndarray):
        raster = _from_array(source)
    elif (path := Path(source)).is_dir():
        raise UsageError(f"{source} is a folder: venule.analyze_folder() takes those")
    else:
        raster = _decode(path)
        if _ends_in_zeros(path) and _breaks_off(raster):
            raise damaged()
    stored = raster.rgb(erase_transparent=False)
    rgb = true_colours(stored)
    notes = () if rgb is stored else (SWAPPED_BACK,)
    return Photograph(rgb, raster.laterality, raster.um_per_px, notes)


def is_dicom(path: Path) -> bool:
    """Cameras often write DICOM under a name with no suffix, so this asks the content."""
    head = _head(path)
    return head[128:] == b"DICM" or bool(_BARE_DICOM.match(head))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(132)


def _from_array(rgb: np.ndarray) -> Raster:
    if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
        raise UsageError(
            f"expected RGB as uint8 of shape (rows, columns, 3), not {rgb.dtype} of {rgb.shape}"
        )
    check_size(rgb.shape[1], rgb.shape[0])
    return Raster(rgb)


def _decode(path: Path) -> Raster:
    try:
        head = _head(path)
    except OSError as error:
        raise PhotographError(f"the file cannot be opened: {error.strerror}") from error
    if not head:
        raise PhotographError("the file is empty")
    if vendor := VENDOR_SUFFIXES.get(path.suffix.lower()):
        raise PhotographError(
            f"a file in {vendor}'s own format, which needs converting: export its colour "
            "photograph as PNG, TIFF or DICOM, with the device's software or OCT-Converter",
            "needs_converting",
        )
    if is_dicom(path):
        from venule.io.dicom import decode
    elif head.startswith(_TIFF_MARKS):
        from venule.io.tiff import decode
    else:
        from venule.io.common_formats import decode
    try:
        return decode(path)
    except PhotographError, MemoryError:
        raise
    except Exception as error:  # of any kind; its text may quote a patient's tags
        if getattr(error, "code", None) == cv2.Error.StsNoMem:
            raise MemoryError from None
        raise damaged(f"({type(error).__name__})") from None


def _ends_in_zeros(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - LOST_TAIL_BYTES))
        return not any(file.read())


def _breaks_off(raster: Raster) -> bool:
    """Uncompressed rows of zeros are valid, so only the picture shows that a copy stopped early.

    It then turns black across the retina at one end, and has no such cut at the other.
    """
    rows = np.atleast_3d(to_8_bits(raster.samples))
    written = np.flatnonzero(rows.max(axis=(1, 2)))
    if not len(written):
        return False
    chords = np.count_nonzero(rows[written, ::4].max(axis=2) > LIT_LEVEL, axis=1)
    top, bottom = chords[:2].max(), chords[-2:].max()  # the last row may be half written
    black_above, black_below = written[0], len(rows) - 1 - written[-1]
    longer_by = top - bottom if black_above > black_below else bottom - top
    return bool(abs(black_above - black_below) > 1 and longer_by > MOST_UNEVEN_CUT * chords.max())
