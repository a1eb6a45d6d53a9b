"""What a decoder returns, and how that becomes upright 8-bit RGB."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np

from venule.errors import PhotographError

MAX_PIXELS = 110_000_000  # fundus cameras have up to 61 million, medium-format ones 102
SENSOR_BITS = (8, 10, 12, 14, 16)
MOST_HOT_SHARE = 1e-4  # of the samples; fewer than this above a depth's range are hot pixels

_WARNING_FILTERS = threading.Lock()  # all threads share them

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
        """Upright RGB as uint8. `erase_transparent` makes black what is over half transparent."""
        image = to_8_bits(self.samples)
        if image.ndim == 2:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
        if erase_transparent and self.alpha is not None:
            image = image * (self.alpha >= self.alpha.max() / 2)[..., None]
        transposed, axes = _TURNS.get(self.orientation, (False, ()))
        return np.ascontiguousarray(np.flip(image.swapaxes(0, 1) if transposed else image, axes))


@contextmanager
def without_warnings() -> Iterator[None]:
    """Hide a decoder's warnings, which may quote a patient's tags."""
    with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
        yield


def damaged(detail: str = "") -> PhotographError:
    """The error for a file of which a part is lost."""
    return PhotographError(f"the file is truncated or damaged {detail}".strip(), "damaged")


def too_large(detail: str = "") -> PhotographError:
    """The error for an image of over `MAX_PIXELS`."""
    limit = f"too large: the limit is {MAX_PIXELS // 1_000_000} megapixels"
    return PhotographError(limit + detail, "too_large")


def check_size(columns: int, rows: int) -> None:
    """Refuse an image from the size in its header, before memory is spent on it."""
    if columns * rows > MAX_PIXELS:
        raise too_large(f", and this is {columns} x {rows} px")


def to_8_bits(samples: np.ndarray) -> np.ndarray:
    """Keep the top 8 of the bits in use: headers seldom say that 16 bits hold only 12."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind in "bf":
        samples = np.nan_to_num(samples)
        is_share = _hardly_any(samples >= 2)
        samples = np.rint(samples * np.float32(255 if is_share else 1)).astype(np.int32)
    if samples.dtype.kind == "i":
        samples = samples.clip(0)
    bits = max(int(samples.max()).bit_length(), 8)
    for fewer in reversed([depth for depth in SENSOR_BITS if depth < bits]):
        if not _hardly_any(samples >= 2**fewer):
            break
        bits, samples = fewer, np.minimum(samples, 2**fewer - 1)
    shift = bits + bits % 2 - 8
    return np.right_shift(samples, shift, out=np.empty(samples.shape, np.uint8), casting="unsafe")


def _hardly_any(is_above: np.ndarray) -> bool:
    return bool(np.count_nonzero(is_above) <= MOST_HOT_SHARE * is_above.size)


def rgb_from_ycbcr(samples: np.ndarray) -> np.ndarray:
    """8-bit RGB from full-range luminance and chroma of shape (rows, columns, 3)."""
    return cv2.cvtColor(np.take(to_8_bits(samples), (0, 2, 1), axis=2), cv2.COLOR_YCrCb2RGB)
