"""What a decoder returns, and how that becomes upright 8-bit RGB."""

from dataclasses import dataclass

import cv2
import numpy as np

from venule.errors import PhotographError

MAX_PIXELS = 110_000_000  # fundus cameras have up to 61 million, medium-format ones 102
TOO_LARGE = f"too large: the limit is {MAX_PIXELS // 1_000_000} megapixels"
DAMAGED = "the file is truncated or damaged"

# For each EXIF orientation: whether to transpose, and then which axes to flip.
_TURNS = {
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


@dataclass(frozen=True)
class Raster:
    """A file's samples as stored, with the few tags that venule reads."""

    samples: np.ndarray  # (rows, columns) of grey, or (rows, columns, 3) of RGB
    alpha: np.ndarray | None = None
    orientation: int = 1
    laterality: str | None = None
    um_per_px: float | None = None

    def rgb(self, *, erase_transparent: bool) -> np.ndarray:
        image = to_8_bits(self.samples)
        if image.ndim == 2:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
        if erase_transparent and self.alpha is not None:
            image = image * (self.alpha >= self.alpha.max() / 2)[..., None]
        transposed, axes = _TURNS.get(self.orientation, (False, ()))
        return np.ascontiguousarray(np.flip(image.swapaxes(0, 1) if transposed else image, axes))


def check_size(columns: int, rows: int) -> None:
    if columns * rows > MAX_PIXELS:
        raise PhotographError(f"{TOO_LARGE}, and this is {columns} x {rows} px")


def to_8_bits(samples: np.ndarray) -> np.ndarray:
    """Keep the top 8 of the bits in use: headers seldom say that 16 bits hold only 12."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind in "bf":
        samples = np.nan_to_num(samples)
        samples = np.rint(samples * np.float32(255 if samples.max() < 2 else 1)).astype(np.int32)
    if samples.dtype.kind == "i":
        samples = samples.clip(0)
    bits = int(samples.max()).bit_length()
    shift = max(bits + bits % 2 - 8, 0)  # sensors have 8, 10, 12, 14 or 16
    return np.right_shift(samples, shift, out=np.empty(samples.shape, np.uint8), casting="unsafe")


def rgb_from_ycbcr(samples: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(np.take(to_8_bits(samples), (0, 2, 1), axis=2), cv2.COLOR_YCrCb2RGB)
