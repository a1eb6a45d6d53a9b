"""Ophthalmic DICOM. Of its tags, only the side and the pixel spacing leave this module."""

import math
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
from pydicom.encaps import get_frame
from pydicom.pixels import apply_color_lut, pixel_array
from pydicom.uid import JPEGLSTransferSyntaxes, JPEGTransferSyntaxes

from venule.errors import PhotographError
from venule.io.raster import DAMAGED, Raster, check_size, rgb_from_ycbcr


def decode(path: Path) -> Raster:
    tags = pydicom.dcmread(path, defer_size="64 kB")
    if "PixelData" not in tags:
        raise PhotographError("a DICOM file that holds no image, or is truncated")
    check_size(tags.Columns, tags.Rows)
    if (frames := int(tags.get("NumberOfFrames") or 1)) > 1:
        raise PhotographError(f"a DICOM file of {frames} frames, not one photograph")
    side = tags.get("ImageLaterality") or tags.get("Laterality")
    laterality = {"L": "left", "R": "right"}.get(str(side))
    return Raster(_samples(tags), laterality=laterality, um_per_px=_spacing_um(tags))


def _samples(tags: pydicom.Dataset) -> np.ndarray:
    syntax, colours = tags.file_meta.TransferSyntaxUID, tags.PhotometricInterpretation
    # pydicom's own plug-in for lossless JPEG is under the GPL, so imagecodecs reads this family.
    if syntax in JPEGTransferSyntaxes:
        stream = get_frame(tags.PixelData, 0, number_of_frames=1)
        if b"\xff\xd9" not in stream[-16:]:
            raise PhotographError(DAMAGED)
        # The stream's own markers, where it has any, are more often right than the tag.
        unmarked = b"JFIF" not in stream[:64] and b"Adobe" not in stream[:64]
        space = "RGB" if colours == "RGB" and unmarked else None
        return imagecodecs.jpeg8_decode(stream, colorspace=space, outcolorspace=space)
    if syntax in JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(get_frame(tags.PixelData, 0, number_of_frames=1))
        samples = np.moveaxis(samples, 0, 2) if samples.shape[0] == 3 else samples
    else:
        samples = pixel_array(tags, raw=True)
    if colours == "PALETTE COLOR":
        return apply_color_lut(samples, tags)
    return rgb_from_ycbcr(samples) if colours.startswith("YBR_FULL") else samples


def _spacing_um(tags: pydicom.Dataset) -> float | None:
    """The nominal size of a pixel on the retina, where it is stated and square."""
    try:
        down_mm, across_mm = map(float, tags.PixelSpacing)
    except (AttributeError, TypeError, ValueError):
        return None
    square = across_mm > 0 and math.isclose(down_mm, across_mm, rel_tol=0.01)
    return round(1000 * across_mm, 6) if square else None
