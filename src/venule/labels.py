"""Label images: one code for each pixel, and the colours that stand for the codes on disk."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np

# A crossing is ARTERY | VEIN, so `labels & ARTERY` is the whole arterial tree.
BACKGROUND, ARTERY, VEIN, CROSSING, UNKNOWN = range(5)
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)
_PALETTE = np.resize(COLOURS, (256, 1, 3))


def encode_mask(labels: np.ndarray) -> bytes:
    """Codes of shape (rows, columns) as a PNG file: plain RGB, which any editor can paint on.

    The PNG libraries take six times as long as zlib-ng alone, and a mask is a camera file's size.
    """
    rows, columns = labels.shape
    lines = np.zeros((rows, 1 + 3 * columns), np.uint8)  # each begins with its filter: none
    cv2.applyColorMap(labels, _PALETTE, lines[:, 1:].reshape(rows, columns, 3))
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", columns, rows, 8, 2),  # 8 bits, RGB
        b"IDAT" + imagecodecs.zlibng_encode(lines, level=2),
        b"IEND",
    )
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def colours_from_labels(labels: np.ndarray) -> np.ndarray:
    """Codes of shape (rows, columns) as 8-bit RGB. `io.labels.read_labels` undoes it."""
    return cv2.applyColorMap(labels, _PALETTE)
