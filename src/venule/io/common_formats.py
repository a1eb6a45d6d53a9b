"""JPEG, PNG, BMP, PPM, GIF, WebP and JPEG 2000.

Pillow reads the header alone: others are faster at the pixels, and keep 16 bits.
"""

import logging
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from venule.errors import PhotographError
from venule.io import jpeg
from venule.io.raster import Raster, check_size, damaged, too_large, without_warnings

FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")  # as Pillow names them
LOST_TAIL = bytes(64)  # compressed pixels do not end in so many zeros

logging.getLogger("imagecodecs").addHandler(logging.NullHandler())  # remarks on a PNG's metadata


def decode(path: Path) -> Raster:
    """The first frame of a file in one of `FORMATS`."""
    with path.open("rb") as file, without_warnings():
        try:
            header = Image.open(file, formats=FORMATS)
        except Image.DecompressionBombError:
            raise too_large() from None
        except UnidentifiedImageError:
            raise PhotographError("not an image in a known format, or truncated") from None
        check_size(*header.size)
        # The base method: a PNG's own would decode the whole image in search of late tags.
        orientation = Image.Image.getexif(header).get(ExifTags.Base.Orientation, 1)
        file.seek(0)
        data = file.read()
    if _tail_is_lost(header, data):
        raise damaged()
    if header.format in ("JPEG", "MPO") and (rgb := jpeg.decode(data)) is not None:
        return Raster(rgb, None, orientation)
    samples = _png(data) if header.format == "PNG" else _by_opencv(data, header)
    if samples.shape[2:] == (2,):
        return Raster(samples[..., 0], samples[..., 1], orientation)
    if samples.shape[2:] == (4,):
        return Raster(cv2.cvtColor(samples, cv2.COLOR_RGBA2RGB), samples[..., 3], orientation)
    return Raster(samples, None, orientation)


def _png(data: bytes) -> np.ndarray:
    """Palettes come out as colours, and any kind of transparency as a last channel."""
    try:
        return imagecodecs.png_decode(data)
    except imagecodecs.PngError:
        raise damaged() from None


def _by_opencv(data: bytes, header: Image.Image) -> np.ndarray:
    """Grey, RGB or RGBA."""
    opaque = cv2.IMREAD_COLOR_BGR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    flags = cv2.IMREAD_UNCHANGED if header.has_transparency_data else opaque
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if samples is None:
        raise damaged()
    if samples.ndim == 2:
        return samples
    swap = cv2.COLOR_BGR2RGB if samples.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
    return cv2.cvtColor(samples, swap)


def _tail_is_lost(header: Image.Image, data: bytes) -> bool:
    """A copy that stopped may be filled up with zeros, which these decode without complaint."""
    if header.format == "JPEG2000":
        return data.endswith(LOST_TAIL) and not data.rstrip(b"\0").endswith(jpeg.END_MARKER)
    if header.format == "WEBP" and not header.info.keys() & {"exif", "xmp"}:  # which come last
        length = 8 + int.from_bytes(data[4:8], "little")
        return data.endswith(LOST_TAIL, 0, length)
    return False
