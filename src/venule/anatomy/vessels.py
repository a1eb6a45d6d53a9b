"""Arteries and veins: from a cropped photograph to probabilities and labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import product

import cv2
import numpy as np

from venule.field import CROP_SIDE_PX, Retina
from venule.geometry import FLIPS, Circle, Frame, resize
from venule.labels import ARTERY, CROSSING, VEIN
from venule.models import Model

SIDE_MULTIPLE_PX = 32  # the networks halve their input five times
SMALLEST_SIDE_PX = 608
PATCH_PX, STITCH_STRIDE_PX = 256, 50
BLACK_SHARE = 0.08  # of the mean brightness
RIM = np.ones((5, 5), np.uint8)  # erodes the pixels into which the surround bleeds


@dataclass(frozen=True)
class Preparation:
    """How a photograph becomes a network's input. It travels with the weights, in the card."""

    channels: str  # "contrast", or "rgb" as in the paper
    field_px: int  # the field's diameter as the network sees it, unless the disc sets the scale
    disc_px: int | None = None  # the disc's diameter as the network sees it


@dataclass(frozen=True)
class Vessels:
    """Probabilities of artery, vein and vessel. A crossing is both artery and vein.

    The attributes have the photograph's shape, and are computed when first asked for.
    """

    probabilities: np.ndarray  # (3, side, side) float32, in `frame`
    frame: Frame

    @cached_property
    def artery(self) -> np.ndarray:
        return self._in_photo(0)

    @cached_property
    def vein(self) -> np.ndarray:
        return self._in_photo(1)

    @cached_property
    def vessel(self) -> np.ndarray:
        return self._in_photo(2)

    @cached_property
    def labels(self) -> np.ndarray:
        """The codes of `venule.labels`."""
        return decide(self.probabilities, self.frame.image_to_photo)

    def _in_photo(self, channel: int) -> np.ndarray:
        enlarged = self.frame.image_to_photo(self.probabilities[channel])
        return enlarged.clip(0, 1, out=enlarged)


def decide(
    probabilities: np.ndarray, enlarge: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """Label codes from the probabilities of artery, vein and vessel."""
    artery, vein, vessel = probabilities
    # Each decision is the sign of a smooth margin, enlarged in 8 bits: fast, yet sub-pixel.
    is_vessel, is_artery, is_crossing = (
        enlarge(cv2.convertScaleAbs(margin + 0.5, alpha=255)) > 127
        for margin in (vessel - 0.5, (artery - vein) / 2, (artery + vein - 1.5 * vessel) / 3)
    )
    kind = np.uint8(VEIN) - is_artery * np.uint8(VEIN - ARTERY)
    return (kind | is_crossing * np.uint8(CROSSING)) * is_vessel


def segment(
    retina: Retina, model: Model, disc: Circle | None, *, flips: bool = False, stitch: bool = False
) -> Vessels:
    """Run a model on the whole photograph, or with `stitch` on patches, as the TR-GAN paper does.

    With `flips`, the four mirror images are averaged.
    """
    run = partial(stitched, model.run) if stitch else model.run
    how = Preparation(**model.card["settings"])
    image, retina = prepare(retina, how, disc)
    inside = retina.inside
    x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
    view = np.s_[:, y : y + height, x : x + width]
    batch = padded(image.transpose(2, 0, 1)[view])[None]
    runs = [np.flip(run(np.flip(batch, axes)), axes) for axes in FLIPS[: 4 if flips else 1]]
    probabilities = np.zeros((3, *inside.shape), np.float32)
    probabilities[view] = np.mean(runs, axis=0)[0, :, :height, :width]
    if how.channels == "contrast":
        _clear_rim(probabilities, inside)
    return Vessels(probabilities * inside, retina.frame)


def _clear_rim(probabilities: np.ndarray, inside: np.ndarray) -> None:
    """`local_contrast` hides the rim, so a vessel may run into it but not along it."""
    seen, vessel = cv2.erode(inside.view(np.uint8), RIM, borderValue=0), probabilities[2]
    y, x = np.nonzero(inside > seen)
    supported = cv2.dilate(vessel * seen, RIM)[y, x]
    probabilities[:, y, x] *= np.minimum((supported + 1e-6) / (vessel[y, x] + 1e-6), 1)


def stitched(run: Callable[[np.ndarray], np.ndarray], batch: np.ndarray) -> np.ndarray:
    """The mean of the outputs of overlapping patches."""
    total, count = np.zeros_like(batch), np.zeros_like(batch)
    for y, x in patch_corners(batch.shape[2:]):
        patch = np.s_[..., y : y + PATCH_PX, x : x + PATCH_PX]
        total[patch] += run(batch[patch])
        count[patch] += 1
    return total / count


def patch_corners(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Where the stitched patches begin, as (row, column). The last ones end at the edge."""
    lasts = (max(size - PATCH_PX, 0) for size in shape)
    return list(product(*([*range(0, last, STITCH_STRIDE_PX), last] for last in lasts)))


def prepare(retina: Retina, how: Preparation, disc: Circle | None) -> tuple[np.ndarray, Retina]:
    """The network's input as (side, side, 3) float32, and the retina at that scale."""
    side_px = how.field_px
    if how.disc_px and disc:
        # A narrow field magnifies. Scaling by the disc shows all vessels at their usual width.
        wanted_px = how.disc_px * retina.field.circle.radius / disc.radius
        side_px = round(min(max(wanted_px, SMALLEST_SIDE_PX), CROP_SIDE_PX))
    retina = retina.resized(side_px)
    if how.channels == "rgb":
        return (retina.rgb / np.float32(127.5) - 1) * retina.inside[..., None], retina
    return local_contrast(retina.rgb, retina.inside, sigma_px=20), retina


def local_contrast(rgb: np.ndarray, inside: np.ndarray, sigma_px: float) -> np.ndarray:
    """Log intensity less its neighbourhood's, at unit spread: free of exposure, tint and haze."""
    # Black inside the field, such as a sector in full shadow, is no retina.
    level = reduce(cv2.max, cv2.split(rgb))
    lit = inside & (level > BLACK_SHARE * cv2.mean(level, inside.view(np.uint8))[0])
    weight = cv2.merge([cv2.erode(lit.view(np.uint8), RIM, borderValue=0).astype(np.float32)] * 3)
    log = cv2.LUT(rgb, np.log(np.arange(256, dtype=np.float32) + 8)) * weight
    # A wide blur is as good at an eighth of the resolution, and far cheaper.
    rows, columns = inside.shape
    total, share = (
        cv2.GaussianBlur(resize(each, (rows // 8, columns // 8)), (0, 0), sigma_px / 8)
        for each in (log, weight)
    )
    contrast = log - cv2.resize(total / (share + 1e-6), (columns, rows)) * weight
    green = abs(contrast[::4, ::4, 1]).sum() / max(lit[::4, ::4].sum(), 1)
    contrast /= max(2 * float(green), 0.02)
    return contrast.clip(-8, 8, out=contrast)


def padded(image: np.ndarray) -> np.ndarray:
    """Extend (channels, rows, columns) with zeros to a size that the networks take."""
    _, rows, columns = image.shape
    return np.pad(image, ((0, 0), (0, -rows % SIDE_MULTIPLE_PX), (0, -columns % SIDE_MULTIPLE_PX)))
