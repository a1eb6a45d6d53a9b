"""Arteries and veins: from a cropped photograph to probabilities and labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import cv2
import numpy as np

from venule.anatomy.decision import FAINTEST_RIDGE, decide
from venule.anatomy.preparation import RIM, Preparation, padded, prepare
from venule.field import Retina
from venule.geometry import FLIPS, Circle, Frame
from venule.models import Model

PATCH_PX, STITCH_STRIDE_PX = 256, 50  # as in TR-GAN (Chen et al. 2020)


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


def segment(
    retina: Retina, model: Model, disc: Circle | None, *, flips: bool = False, stitch: bool = False
) -> Vessels:
    """Find the arteries and veins of a photograph.

    Args:
        retina: The photograph, cropped to its field.
        model: A model of kind "av".
        disc: In the photograph's pixels. It sets the scale at which the network looks.
        flips: Average the four mirror images.
        stitch: Average overlapping patches, as TR-GAN does, rather than look at the whole.
    """
    run = partial(stitched, model.run) if stitch else model.run
    how = Preparation(**model.card["settings"])
    image, retina = prepare(retina, how, disc)
    inside = retina.inside
    x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
    view = np.s_[:, y : y + height, x : x + width]
    batch = padded(image.transpose(2, 0, 1)[view])[None]
    mirrors = FLIPS if flips else FLIPS[:1]
    probabilities = np.zeros((3, *inside.shape), np.float32)
    for axes in mirrors:
        probabilities[view] += np.flip(run(np.flip(batch, axes)), axes)[0, :, :height, :width]
    probabilities *= inside / np.float32(len(mirrors))
    if how.channels == "contrast":
        _clear_rim(probabilities, inside)
    return Vessels(probabilities, retina.frame)


def _clear_rim(probabilities: np.ndarray, inside: np.ndarray) -> None:
    """`local_contrast` hides the rim, so a vessel may run into it but not along it."""
    seen, vessel = cv2.erode(inside.view(np.uint8), RIM, borderValue=0), probabilities[2]
    y, x = _places(inside > seen)
    supported = cv2.dilate(vessel * seen, RIM)[y, x]
    probabilities[:, y, x] *= np.minimum((supported + 1e-6) / (vessel[y, x] + 1e-6), 1)
    # The edge itself leaves a faint ridge beside the rim, which must not be followed.
    y, x = _places((inside > cv2.erode(seen, RIM, borderValue=0)) & (vessel < 0.5))
    probabilities[:, y, x] *= FAINTEST_RIDGE


def _places(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.nonzero`, which is many times slower in two dimensions than in one."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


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
