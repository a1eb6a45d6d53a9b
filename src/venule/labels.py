"""Label images: one code for each pixel, and the colours that stand for the codes on disk."""

import cv2
import numpy as np

# A crossing is ARTERY | VEIN, so `labels & ARTERY` is the whole arterial tree.
BACKGROUND, ARTERY, VEIN, CROSSING, UNKNOWN = range(5)
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)


def encode_mask(labels: np.ndarray) -> bytes:
    """Codes of shape (rows, columns) as a PNG file: plain RGB, which any editor can paint on."""
    bgr = cv2.applyColorMap(labels, np.resize(COLOURS[:, ::-1], (256, 1, 3)))
    return cv2.imencode(".png", bgr)[1].tobytes()  # its default is its fastest


def colours_from_labels(labels: np.ndarray) -> np.ndarray:
    """Codes of shape (rows, columns) as 8-bit RGB. `io.labels.read_labels` undoes it."""
    return cv2.applyColorMap(labels, np.resize(COLOURS, (256, 1, 3)))
