"""Random patches of labelled photographs, as other eyes and other cameras might show them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from venule.anatomy.preparation import local_contrast, signed_rgb
from venule.training.augment import (
    as_other_camera,
    as_other_eye,
    log_uniform,
    random_view,
    smooth_noise,
    warp,
)
from venule.training.av.examples import VesselExample
from venule.training.optics import rephotographed

MARGIN_PX = 8  # cut off again, since local contrast hides the edge of what it is given
ZOOM_RANGE = (0.75, 1.25)
DISC_SHARE = 0.2  # of patches; a fifth of the errors are on the disc, and the trunks begin there
DISC_SCATTER_PX, VESSEL_SCATTER_PX = 60, 24
KEPT_INSIDE = 0.4  # of a patch's side: the least room between its centre and the image's edge
STRETCH_SHARE, STRETCH_GRAIN_PX = 0.75, 200
# A short reach moves a trunk's edges apart, and a long one stretches the edges too.
STRETCH_REACHES_PX = (3, 8)
STRETCH_SPREAD = 0.16  # for each pixel of reach; changes a trunk's width by about a fifth

Patch = tuple[np.ndarray, np.ndarray]  # a network's input, and the cover that labels it


def random_patches(
    rng: np.random.Generator, examples: Sequence[VesselExample], side_px: int, takes: int = 1
) -> list[Patch]:
    """One place of one example, photographed `takes` times, as local contrast."""
    cut = _random_cut(rng, examples, side_px + 2 * MARGIN_PX)
    middle = np.s_[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]
    patches = []
    for _ in range(takes):
        rgb, cover = cut.rgb, cut.cover
        if rng.random() < STRETCH_SHARE:
            rgb, cover = stretched_across(rng, rgb, cover)
        contrast = local_contrast(rephotographed(rng, rgb, cut.veil), cut.inside)
        # Contrast is scaled over a whole photograph, so a patch keeps the strength it has there.
        contrast *= cut.strength / (abs(contrast[..., 1]).mean() + 1e-6)
        patches.append((as_other_camera(rng, as_other_eye(rng, contrast[middle])), cover[middle]))
    return patches


def random_rgb_patch(
    rng: np.random.Generator, examples: Sequence[VesselExample], side_px: int
) -> Patch:
    """One place of one example, photographed anew, as RGB from -1 to 1."""
    cut = _random_cut(rng, examples, side_px)
    return signed_rgb(rephotographed(rng, cut.rgb, cut.veil), cut.inside), cut.cover


class _Cut(NamedTuple):
    rgb: np.ndarray
    cover: np.ndarray
    veil: np.ndarray
    inside: np.ndarray
    strength: float


def _random_cut(rng: np.random.Generator, examples: Sequence[VesselExample], side_px: int) -> _Cut:
    """A square of one example: turned, sheared, scaled and perhaps mirrored."""
    weights = np.array([example.weight for example in examples])
    example = examples[rng.choice(len(examples), p=weights / weights.sum())]
    centre = _random_centre(rng, example, side_px)
    view = random_view(rng, centre, side_px, log_uniform(rng, *ZOOM_RANGE))
    return _Cut(
        warp(example.retina.rgb, view, side_px),
        warp(example.cover, view, side_px),
        warp(example.veil, view, side_px, smooth=True),
        warp(example.inside.view(np.uint8), view, side_px, smooth=True).view(bool),
        float(warp(example.strength, view, side_px, smooth=True).mean()),
    )


def _random_centre(rng: np.random.Generator, example: VesselExample, side_px: int) -> np.ndarray:
    if example.disc_xy is not None and rng.random() < DISC_SHARE:
        centre = example.disc_xy + rng.normal(0, DISC_SCATTER_PX, 2)
    else:
        centre = rng.choice(example.vessel_xy) + rng.normal(0, VESSEL_SCATTER_PX, 2)
    # A wide patch is drawn towards the middle, or much of it would be empty.
    middle_px = len(example.cover) / 2
    reach_px = max(middle_px - KEPT_INSIDE * side_px, 0)
    return middle_px + (centre - middle_px).clip(-reach_px, reach_px)


def stretched_across(rng: np.random.Generator, rgb: np.ndarray, cover: np.ndarray) -> Patch:
    """Widen some vessels and narrow others, leaving their contrast.

    Without this, a network takes much of a change in width for one in focus, and undoes it.
    """
    reach_px = rng.uniform(*STRETCH_REACHES_PX)
    trees = cv2.GaussianBlur(cover[..., :2] / np.float32(255), (0, 0), reach_px)
    stretch = smooth_noise(rng, cover.shape, STRETCH_GRAIN_PX, channels=2).clip(-2, 2)
    hills = cv2.transform(trees * stretch, np.full((1, 2), STRETCH_SPREAD * reach_px**3))
    # The slope of a blurred vessel points at its centreline, and grows with the distance from it.
    dy, dx = np.gradient(hills)
    y, x = np.indices(hills.shape, np.float32)
    return (
        cv2.remap(rgb, x + dx, y + dy, cv2.INTER_CUBIC),
        cv2.remap(cover, x + dx, y + dy, cv2.INTER_CUBIC),
    )
