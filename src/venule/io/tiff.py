"""TIFF, through tifffile: OpenCV and Pillow misread planar and 16-bit files."""

import logging
from pathlib import Path

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from venule.errors import PhotographError
from venule.io import jpeg
from venule.io.raster import (
    Raster,
    check_size,
    damaged,
    rgb_from_ycbcr,
    to_8_bits,
    without_warnings,
)

MOST_SAMPLES = 5  # to a pixel: CMYK and alpha
_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)  # their decoder returns RGB

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # faults are told in the results


@without_warnings()
def decode(path: Path) -> Raster:
    """The first page that is no preview."""
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        page = next((page.aspage() for page in file.pages if not page.aspage().is_reduced), None)
        page = page or series.keyframe
        check_size(page.imagewidth, page.imagelength)
        if page.samplesperpixel > MOST_SAMPLES or page.imagedepth > 1:
            raise PhotographError("a TIFF of many bands or slices, not a photograph", "many_frames")
        if max(np.add(page.dataoffsets, page.databytecounts)) > file.filehandle.size:
            raise damaged()
        if page.compression == COMPRESSION.JPEG:
            _check_jpeg_segments(file, page)
        orientation = int(page.tags.valueof("Orientation", 1))
        if series.shape == (3, page.imagelength, page.imagewidth) and page.samplesperpixel == 1:
            return Raster(np.dstack(list(series.asarray())), None, orientation)  # as ImageJ saves
        samples = page.asarray(maxworkers=1)
        if page.axes == "SYX":
            samples = np.moveaxis(samples, 0, 2)
        alpha = samples[..., -1] if any(page.extrasamples) else None
        return Raster(_grey_or_rgb(np.atleast_3d(samples), page), alpha, orientation)


def _check_jpeg_segments(file: tifffile.TiffFile, page: tifffile.TiffPage) -> None:
    """Each strip or tile is a JPEG stream, less the tables that all share."""
    start = (page.jpegtables or b"\xff\xd8").removesuffix(jpeg.END_MARKER)
    for segment, _ in file.filehandle.read_segments(page.dataoffsets, page.databytecounts):
        if segment:
            jpeg.decode(start + bytes(segment[2:]))  # for its complaints alone


def _grey_or_rgb(samples: np.ndarray, page: tifffile.TiffPage) -> np.ndarray:
    match page.photometric:
        case PHOTOMETRIC.MINISBLACK if samples.shape[2] < 3:
            return samples[..., 0]
        case PHOTOMETRIC.MINISWHITE:
            return 255 - to_8_bits(samples[..., 0])
        case PHOTOMETRIC.PALETTE if page.colormap is not None:
            return to_8_bits(page.colormap.T)[samples[..., 0].astype(np.uint16)]
        case PHOTOMETRIC.SEPARATED:
            light = 255 - to_8_bits(samples)
            return cv2.multiply(light[..., :3], light[..., [3, 3, 3]], scale=1 / 255)
        case PHOTOMETRIC.YCBCR if page.compression not in _JPEG:
            return rgb_from_ycbcr(samples)
        case PHOTOMETRIC.RGB | PHOTOMETRIC.YCBCR | PHOTOMETRIC.MINISBLACK:
            return samples[..., :3]
    raise PhotographError(f"a TIFF in the colour space {PHOTOMETRIC(page.photometric).name}")
