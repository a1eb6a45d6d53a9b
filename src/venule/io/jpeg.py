"""JPEG streams, decoded so that libjpeg's complaints are heard.

libjpeg fills in what a torn file lacks, and only warns. OpenCV prints that warning, and Pillow and
imagecodecs drop it; simplejpeg raises it.
"""

import re

import numpy as np
import simplejpeg

from venule.io.raster import damaged

END_MARKER = b"\xff\xd9"
MOST_SPARE_BYTES = 8  # some cameras leave a few before the end marker

_START_OF_SCAN = re.compile(rb"\xff\xda\0[\x08\x0a\x0c\x0e]")  # the marker, and its length
_SPARE_BYTES = re.compile(r"(\d+) extraneous bytes before marker 0x(..)")
# Complaints about an odd header, or about a kind of JPEG that simplejpeg does not read.
_HARMLESS = re.compile(
    "JFIF revision|Invalid SOS parameters|Adobe color transform|bad ICC marker"
    "|data precision|color conversion|subsampling level"
)


def decode(stream: bytes) -> np.ndarray | None:
    """RGB of shape (rows, columns, 3), or None for a rare kind that needs another decoder.

    Raises:
        PhotographError: If some of the picture's data is lost.
    """
    try:
        return simplejpeg.decode_jpeg(stream, strict=True)
    except ValueError as complaint:
        if not _is_harmless(str(complaint), stream):
            raise damaged() from None
    return None


def _is_harmless(complaint: str, stream: bytes) -> bool:
    # The first complaint stops the decoder, which so has not seen whether the last scan ends.
    scans = [scan.start() for scan in _START_OF_SCAN.finditer(stream)]
    if not scans or stream.rfind(END_MARKER) < scans[-1]:
        return False
    if not (spare := _SPARE_BYTES.search(complaint)):
        return bool(_HARMLESS.search(complaint))
    count, marker = int(spare[1]), bytes.fromhex(f"ff{spare[2]}")
    if marker == END_MARKER:  # more than a few, unless padding, show that the decoder lost its step
        return count <= MOST_SPARE_BYTES or bytes(count) + marker in stream
    return _is_in_header(complaint, stream)


def _is_in_header(complaint: str, stream: bytes) -> bool:
    try:
        simplejpeg.decode_jpeg_header(stream, strict=True)
    except ValueError as about_header:
        return str(about_header) == complaint
    return False
