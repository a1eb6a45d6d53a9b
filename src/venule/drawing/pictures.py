"""What the overlay and the pages share: colours, labels on the crop, and JPEG files."""

from pathlib import Path

import cv2
import numpy as np

from venule.geometry import Frame
from venule.io.files import replacing
from venule.labels import ARTERY, CROSSING, UNKNOWN, VEIN

# Vermilion and sky blue keep the red and blue of the field, and part under each colour blindness.
VESSEL_KINDS = {
    "artery": (ARTERY, (255, 112, 66)),
    "vein": (VEIN, (56, 168, 255)),
    "crossing": (CROSSING, (250, 235, 110)),
    "unknown": (UNKNOWN, (235, 235, 235)),
}
JPEG_BUDGET_BYTES = 100_000
JPEG_QUALITIES = (82, 70, 50, 25)


def labels_on_crop(labels: np.ndarray, frame: Frame) -> np.ndarray:
    """A label image in the photograph's pixels, sampled at the pixels of a frame."""
    left, top = frame.points_to_photo((0, 0))
    to_photo = np.array([[1 / frame.scale, 0, left], [0, 1 / frame.scale, top]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(labels, to_photo, (frame.side_px, frame.side_px), flags=flags)


def jpeg(rgb: np.ndarray) -> bytes:
    """Encode a picture at the best quality that fits the budget; only grainy ones need less."""
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    for quality in JPEG_QUALITIES:
        encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        if encoded.size <= JPEG_BUDGET_BYTES:
            break
    return encoded.tobytes()


def write_jpeg(rgb: np.ndarray, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(jpeg(rgb))
