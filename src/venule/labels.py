"""Label images: one code for each pixel, and the colours that stand for the codes on disk."""

import cv2
import numpy as np

# A crossing is ARTERY | VEIN, so `labels & ARTERY` is the whole arterial tree.
BACKGROUND, ARTERY, VEIN, CROSSING, UNKNOWN = range(5)
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)

# Indexed by red + 2 green + 4 blue. Magenta is red painted over blue.
_CODES = (BACKGROUND, ARTERY, CROSSING, UNKNOWN, VEIN, CROSSING, UNKNOWN, UNKNOWN)


def labels_from_colours(rgb: np.ndarray) -> np.ndarray:
    """Codes from 8-bit RGB. Each channel is on or off, which forgives a soft brush."""
    on = cv2.threshold(rgb, 127, 1, cv2.THRESH_BINARY)[1]
    corner = cv2.transform(on, np.array([[1, 2, 4]], np.float32))
    return cv2.LUT(corner, np.resize(np.array(_CODES, np.uint8), 256))


def encode_mask(labels: np.ndarray) -> bytes:
    """A label image as a PNG file. Plain RGB, which every image editor can paint on."""
    bgr = cv2.applyColorMap(labels, np.resize(COLOURS[:, ::-1], (256, 1, 3)))
    return cv2.imencode(".png", bgr)[1].tobytes()  # its default is its fastest


def colours_from_labels(labels: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap(labels, np.resize(COLOURS, (256, 1, 3)))
