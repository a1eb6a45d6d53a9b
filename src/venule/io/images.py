"""Decoding image files. A file's content decides its format, whatever its name says."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from venule.errors import PhotographError
from venule.io.raster import DAMAGED, TOO_LARGE, Raster, check_size

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".pnm"}
    | {".webp", ".jp2", ".j2k", ".jpx", ".jpf", ".gif", ".dcm", ".dicom"}
)
# Closed formats of OCT devices, which may hold a photograph. They get a row that says what to do.
VENDOR_SUFFIXES = {".fda": "Topcon", ".fds": "Topcon", ".e2e": "Heidelberg"}
_OPENCV_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")  # as Pillow names them
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


@dataclass(frozen=True)
class Photograph:
    """Upright 8-bit RGB, with the side and the nominal scale where a DICOM file states them."""

    rgb: np.ndarray
    laterality: str | None = None
    um_per_px: float | None = None


def read_rgb(path: PathLike[str] | str) -> np.ndarray:
    """Any image file, a label image too, as upright 8-bit RGB. What is transparent is black."""
    return _decode(Path(path)).rgb(erase_transparent=True)


def read_photograph(path: PathLike[str] | str) -> Photograph:
    """A colour photograph. Anything else raises a PhotographError that says what it is."""
    raster = _decode(Path(path))
    rgb = raster.rgb(erase_transparent=False)
    check_colour(rgb)
    return Photograph(rgb, raster.laterality, raster.um_per_px)


def check_colour(rgb: np.ndarray) -> None:
    """Refuse greyscale, also where it is stored as three channels."""
    step = max(rgb.shape[:2]) // 128 + 1
    red, green, blue = rgb[::step, ::step].reshape(-1, 3).T.astype(np.int16)
    coloured = np.maximum(abs(red - green), abs(blue - green)) > 2
    if coloured.mean() < 0.005:
        blank = np.ptp(green) < 8
        raise PhotographError(
            "the image is blank" if blank else "greyscale, not a colour photograph"
        )


def is_dicom(path: Path) -> bool:
    """Cameras often write DICOM under a name with no suffix, so this asks the content."""
    return _head(path)[128:] == b"DICM"


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(132)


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
        decode = _decode_with_opencv
    try:
        # A decoder's warnings and errors may quote a patient's tags, so neither is passed on.
        with warnings.catch_warnings(action="ignore"):
            return decode(path)
    except (PhotographError, MemoryError):
        raise
    except Exception as error:  # decoders raise all kinds at a damaged file
        raise PhotographError(f"{DAMAGED} ({type(error).__name__})") from None


def _decode_with_opencv(path: Path) -> Raster:
    """Pillow reads the header alone; OpenCV is faster at the pixels, and keeps 16 bits."""
    with path.open("rb") as file:
        try:
            header = Image.open(file, formats=_OPENCV_FORMATS)
        except Image.DecompressionBombError:
            raise PhotographError(TOO_LARGE) from None
        except UnidentifiedImageError:
            raise PhotographError("not an image in a known format, or truncated") from None
        check_size(*header.size)
        header_bytes = file.tell()
        file.seek(0)
        data = file.read()
    # A JPEG whose download stopped may be filled up with zeros, which decode without complaint.
    if header.format in ("JPEG", "MPO") and data.rfind(b"\xff\xd9") < header_bytes:
        raise PhotographError(DAMAGED)
    # The base method: a PNG's own would decode the whole image in search of late tags.
    orientation = Image.Image.getexif(header).get(ExifTags.Base.Orientation, 1)
    opaque = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    flags = cv2.IMREAD_UNCHANGED if header.has_transparency_data else opaque
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if samples is None:
        raise PhotographError(DAMAGED)
    if flags == opaque or samples.ndim == 2:
        return Raster(samples, None, orientation)
    alpha = samples[..., 3] if samples.shape[2] == 4 else None
    return Raster(cv2.cvtColor(samples, cv2.COLOR_BGRA2RGB), alpha, orientation)
