"""The photograph as the editor shows it: in lossless tiles, and with its light evened out."""

import cv2
import numpy as np

from venule.errors import UsageError
from venule.field import Retina
from venule.geometry import Frame

TILE_PX = 512
LIGHT_SIDE_PX, LIGHT_SIGMA_PX = 128, 3  # a blur of some three veins' widths
EVEN_COLOUR = np.array([136, 124, 112], np.float32)  # of plain retina: grey, to set off the layers
GREEN_BOOST = 1.6  # vessels show best in green, so its relief is added to every channel
NOISE_FLOOR = 6  # grey levels, added so that the grain of a dark photograph is not blown up


def tile(rgb: np.ndarray, column: int, row: int) -> tuple[np.ndarray, Frame]:
    """One square of a photograph, less what lies beyond its edge, and where that is."""
    left, top = column * TILE_PX, row * TILE_PX
    if not (0 <= left < rgb.shape[1] and 0 <= top < rgb.shape[0]):
        raise UsageError("there is no such tile")
    frame = Frame((rgb.shape[0], rgb.shape[1]), left, top, TILE_PX, TILE_PX)
    return rgb[top : top + TILE_PX, left : left + TILE_PX], frame


def enhanced(rgb: np.ndarray, frame: Frame, retina: Retina) -> np.ndarray:
    """Divide a part of the photograph, which lies at `frame`, by the light that falls there."""
    small = retina.resized(LIGHT_SIDE_PX)
    inside = cv2.erode(small.inside.astype(np.float32), np.ones((3, 3), np.uint8))[..., None]
    total, share = (
        cv2.GaussianBlur(each, (0, 0), LIGHT_SIGMA_PX) for each in (small.rgb * inside, inside)
    )
    light = frame.image_from_frame(total / np.maximum(share, 1e-6)[..., None], small.frame)
    part = np.s_[: rgb.shape[0], : rgb.shape[1]]
    relief = (rgb - light[part]) / (light[part] + NOISE_FLOOR)
    relief += GREEN_BOOST * relief[..., 1:2]
    even = (EVEN_COLOUR * (1 + relief)).clip(0, 255).astype(np.uint8)
    return even * retina.field.mask(frame)[part][..., None]


def png(rgb: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()
