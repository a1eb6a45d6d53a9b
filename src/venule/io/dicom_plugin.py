"""A decoding plug-in for pydicom, whose own for lossless JPEG is under the GPL.

pydicom settles the colour space from the tags and the stream's markers, and calls `decode_frame`.
"""

import re

import imagecodecs
import numpy as np
import simplejpeg
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner

from venule.io import jpeg

LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes)
DECODER_DEPENDENCIES = dict.fromkeys(SYNTAXES, ("imagecodecs",))  # pydicom asks for this name

_ADOBE_YCBCR = re.compile(rb"\xff\xee\0\x0eAdobe.{6}\x01", re.DOTALL)


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(stream: bytes, runner: DecodeRunner) -> bytes:
    """The samples of one frame, pixel by pixel. `runner` is told their colour space."""
    syntax = runner.transfer_syntax
    if syntax in LOSSY_JPEG:
        samples = _lossy_jpeg(stream, runner)
    elif syntax in uid.JPEGTransferSyntaxes:
        jpeg.decode(stream)  # for its complaints alone
        space = (
            "RGB" if runner.samples_per_pixel == 3 else None
        )  # the same on both sides: as stored
        samples = imagecodecs.jpeg8_decode(stream, colorspace=space, outcolorspace=space)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(stream)
        samples = np.moveaxis(samples, 0, 2) if samples.shape[0] == 3 else samples
    else:
        samples = imagecodecs.jpeg2k_decode(stream)
    runner.set_option("planar_configuration", 0)
    runner.set_option("samples_per_pixel", 3 if samples.ndim == 3 else 1)
    return samples.astype(runner.pixel_dtype, copy=False).tobytes()


def _lossy_jpeg(stream: bytes, runner: DecodeRunner) -> np.ndarray:
    """libjpeg turns luminance and chroma into RGB as it decodes, far faster than pydicom would."""
    rgb = jpeg.decode(stream)
    if runner.samples_per_pixel == 1:
        return imagecodecs.jpeg8_decode(stream)
    is_tagged_rgb = runner.photometric_interpretation == "RGB"
    runner.set_option("photometric_interpretation", "RGB")
    if is_tagged_rgb and not _holds_chroma(stream):
        return imagecodecs.jpeg8_decode(stream, colorspace="RGB", outcolorspace="RGB")
    return imagecodecs.jpeg8_decode(stream) if rgb is None else rgb


def _holds_chroma(stream: bytes) -> bool:
    """Two signs that pydicom does not read: subsampling, which RGB never has, and Adobe's mark."""
    subsampling = simplejpeg.decode_jpeg_header(stream, strict=False)[3]
    return subsampling != "444" or bool(_ADOBE_YCBCR.search(stream, 0, 1024))
