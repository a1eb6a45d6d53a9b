"""Ophthalmic DICOM. Of its tags, only the side and the pixel spacing leave this module."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_color_lut, get_decoder
from pydicom.pixels.decoders.base import Decoder

from venule.errors import PhotographError
from venule.io import dicom_plugin
from venule.io.raster import Raster, check_size, rgb_from_ycbcr, without_warnings

SQUARE_TOLERANCE = 0.01  # spacings are often rounded to three digits
# The transfer syntax of a file with no header, by (implicit VR, little endian).
_PLAIN_SYNTAXES: dict[tuple, uid.UID] = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


@without_warnings()
def decode(path: Path) -> Raster:
    """The one frame of a DICOM file, with or without its preamble."""
    tags = pydicom.dcmread(path, defer_size="64 kB", force=True)
    if "PixelData" not in tags:
        raise PhotographError("a DICOM file that holds no image, or is truncated", "no_image")
    check_size(tags.Columns, tags.Rows)
    if (frames := int(tags.get("NumberOfFrames") or 1)) > 1:
        raise PhotographError(f"a DICOM file of {frames} frames, not one photograph", "many_frames")
    sides = _stated(tags, "ImageLaterality", "Laterality", "FrameLaterality")
    laterality = {"L": "left", "R": "right"}.get(str(next(sides, None)))
    return Raster(_samples(tags), laterality=laterality, um_per_px=_spacing_um(tags))


def _samples(tags: pydicom.Dataset) -> np.ndarray:
    syntax = tags.file_meta.get("TransferSyntaxUID") or _PLAIN_SYNTAXES[tags.original_encoding]
    tags.file_meta.TransferSyntaxUID = syntax
    if not syntax.is_encapsulated:
        _mend_sample_count(tags)
    samples, decoded = _decoder(syntax).as_array(tags, index=0, raw=True)
    colours = str(decoded["photometric_interpretation"])
    # Lossless JPEG converts no colours, so its encoders name the components without knowing them.
    is_as_tagged = syntax not in dicom_plugin.LOSSY_JPEG
    if is_as_tagged and tags.PhotometricInterpretation in ("RGB", "YBR_FULL"):
        colours = tags.PhotometricInterpretation
    if colours == "PALETTE COLOR":
        return apply_color_lut(samples, tags)
    return rgb_from_ycbcr(samples) if colours.startswith("YBR_FULL") else samples


def _decoder(syntax: uid.UID) -> Decoder:
    """For compressed pixels a decoder of our own, which leaves pydicom's as other code has them."""
    if syntax not in dicom_plugin.SYNTAXES:
        return get_decoder(syntax)
    decoder = Decoder(syntax)
    decoder.add_plugin("venule", (dicom_plugin.__name__, "decode_frame"))
    return decoder


def _mend_sample_count(tags: pydicom.Dataset) -> None:
    """OCT-Converter has written RGB with the tag for one sample a pixel."""
    plane_bytes = tags.Rows * tags.Columns * tags.BitsAllocated / 8
    if tags.SamplesPerPixel == 1 and len(tags.PixelData) // plane_bytes == 3:
        tags.SamplesPerPixel = 3
        tags.PlanarConfiguration = tags.get("PlanarConfiguration") or 0
        tags.PhotometricInterpretation = "RGB"


def _stated(tags: pydicom.Dataset, *keywords: str) -> Iterator:
    """The values of these tags: at the top first, and then inside the functional groups."""
    places = [tags]
    for name in ("PerFrameFunctionalGroupsSequence", "SharedFunctionalGroupsSequence"):
        for group in tags.get(name) or ():
            places += group.get("PixelMeasuresSequence") or ()
            places += group.get("FrameAnatomySequence") or ()
    return (value for place in places for keyword in keywords if (value := place.get(keyword)))


def _spacing_um(tags: pydicom.Dataset) -> float | None:
    """The nominal size of a pixel on the retina, where it is stated and square."""
    try:
        down_mm, across_mm = map(float, next(_stated(tags, "PixelSpacing"), ()))
    except TypeError, ValueError:
        return None
    square = across_mm > 0 and math.isclose(down_mm, across_mm, rel_tol=SQUARE_TOLERANCE)
    return round(1000 * across_mm, 6) if square else None
