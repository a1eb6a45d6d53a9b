"""Random views of labelled eyes, as other cameras and other centrings would show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from venule.anatomy.landmarks import CLOSE_UP_RADII, USUAL_DISC_SHARE, VIEW_PX, network_input
from venule.datasets.folders import read_mask, read_retina
from venule.datasets.landmarks import LandmarkLabels, read_landmark_labels
from venule.geometry import resize
from venule.training.augment import as_other_camera, log_uniform, random_view, smooth_noise, warp
from venule.training.loop import held_out

SIDE_PX = 512
FOVEA_RADII = 5.2  # the usual distance from disc to fovea, in disc radii
_Y, _X = np.indices((VIEW_PX, VIEW_PX), np.float32) - (VIEW_PX - 1) / 2


@dataclass(frozen=True)
class Eye:
    """A crop of `SIDE_PX` with its labels. The fourth channel of the image is the field."""

    rgba: np.ndarray
    half_size: np.ndarray  # the same, for views that would alias
    masks: np.ndarray  # (side, side, 2) uint8: disc and cup, empty where not labelled
    disc: np.ndarray
    fovea: np.ndarray | None
    radius_px: float  # a guess, unless `outlined`

    @property
    def outlined(self) -> bool:
        return bool(self.masks[round(self.disc[1]), round(self.disc[0]), 0])


@dataclass(frozen=True)
class View:
    image: np.ndarray
    inside: np.ndarray
    disc: np.ndarray | None
    fovea: np.ndarray | None = None
    masks: np.ndarray | None = None  # close-ups: disc, cup, and where each of them is known

    def shows(self, xy: np.ndarray) -> bool:
        x, y = np.round(xy).astype(int)
        return bool(0 <= x < VIEW_PX and 0 <= y < VIEW_PX and self.inside[y, x])


def load_eyes(folders: Sequence[Path]) -> tuple[list[Eye], list[Eye]]:
    """The training and the validation part. Photographs without a disc label teach nothing."""
    training: list[Eye] = []
    validation: list[Eye] = []
    for listed in [read_landmark_labels(folder) for folder in folders]:
        held = held_out([labels.image for labels in listed])
        for labels in listed:
            if eye := _load(labels):
                (validation if labels.image in held else training).append(eye)
    return training, validation


def whole_field(rng: np.random.Generator, eye: Eye) -> View:
    """The photograph as it is, or a narrower field: on the disc, or anywhere."""
    middle, zoom = np.full(2, (SIDE_PX - 1) / 2), log_uniform(rng, 0.8, 1.15)
    centre = middle + rng.normal(0, 12, 2)
    if (chance := rng.random()) < 0.45 and eye.fovea is not None:
        zoom = log_uniform(rng, 1.0, 1.9)
        centre = (eye.disc if chance < 0.27 else middle) + rng.normal(
            0, 25 + 50 * (chance > 0.27), 2
        )
    view = random_view(
        rng, centre, VIEW_PX, zoom * VIEW_PX / SIDE_PX, rng.choice((20, 20, 20, 180))
    )
    lens = np.hypot(_X, _Y) < VIEW_PX / 2
    if rng.random() < 0.4:
        lens &= abs(_Y) < VIEW_PX * rng.uniform(0.33, 0.5)
    if rng.random() < 0.3:  # or else the side that the photograph lacks would give the side away
        angle = rng.uniform(0, 2 * np.pi)
        lens &= _X * np.cos(angle) + _Y * np.sin(angle) < VIEW_PX * rng.uniform(0.12, 0.4)
    from_half = view @ np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])
    image, inside = _photograph(rng, warp(eye.half_size, from_half, VIEW_PX, smooth=True), lens)
    fovea = None if eye.fovea is None else view @ (*eye.fovea, 1)
    return View(image, inside, view @ (*eye.disc, 1), fovea)


def close_up(rng: np.random.Generator, eye: Eye) -> View:
    zoom = VIEW_PX / (CLOSE_UP_RADII * eye.radius_px) * log_uniform(rng, 0.65, 1.45)
    centre = eye.disc + rng.normal(0, 0.15 * eye.radius_px, 2)
    if stray := rng.random() < 0.12:  # a close-up must be able to say that it shows no disc
        centre = SIDE_PX * rng.uniform(0.1, 0.9, 2)
    view = random_view(rng, centre, VIEW_PX, zoom, 25)
    image, inside = _photograph(rng, warp(eye.rgba, view, VIEW_PX, smooth=True), np.True_)
    disc = view @ (*eye.disc, 1)
    masks = np.zeros((4, VIEW_PX, VIEW_PX), np.float32)
    if eye.outlined:
        masks[:2] = warp(eye.masks, view, VIEW_PX, smooth=True).transpose(2, 0, 1) / 255
        masks[2], masks[3] = inside, inside & masks[1].any()
        return View(image, inside, None, masks=masks)
    # A centre alone still says that what is near it is disc, and what is far from it is not.
    x, y = disc - (VIEW_PX - 1) / 2
    radii = np.hypot(_X - x, _Y - y) / (zoom * eye.radius_px)
    masks[0], masks[2] = radii < 1, inside & ((radii < 0.7) | (radii > 1.35))
    fovea = None if eye.fovea is None else view @ (*eye.fovea, 1)
    return View(image, inside, None if stray else disc, fovea, masks)


def _photograph(
    rng: np.random.Generator, rgba: np.ndarray, lens: np.ndarray | np.bool_
) -> tuple[np.ndarray, np.ndarray]:
    """Expose a view anew, sometimes until the disc saturates, and prepare it for the network."""
    inside = (rgba[..., 3] > 250) & lens
    light = np.exp(smooth_noise(rng, inside.shape, 96) * rng.uniform(0, 0.2) + rng.normal(0, 0.25))
    if rng.random() < 0.3:  # a shadow is no macula, and a reflection is no disc
        x, y = rng.uniform(-80, 80, 2).tolist()
        spot = np.exp(((_X - x) ** 2 + (_Y - y) ** 2) / (-2 * log_uniform(rng, 3, 30) ** 2))
        light *= 1 + rng.uniform(-0.7, 0.8) * spot[..., None]
    tone = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** log_uniform(rng, 0.7, 1.4)
    rgb = cv2.convertScaleAbs(cv2.LUT(rgba[..., :3], tone) * light)
    return as_other_camera(rng, network_input(rgb, inside)), inside


def _load(labels: LandmarkLabels) -> Eye | None:
    retina = read_retina(labels.image).resized(SIDE_PX)
    frame = retina.frame
    masks = np.zeros((SIDE_PX, SIDE_PX, 2), np.uint8)
    for channel, path in enumerate((labels.disc_mask, labels.cup_mask)):
        if path:
            mask = read_mask(path, frame.photo_shape) * np.uint8(255)
            masks[..., channel] = frame.image_from_photo(mask)
    fovea = frame.points_from_photo(labels.fovea) if labels.fovea else None
    if (outlined := np.argwhere(masks[..., 0] > 127)).size:
        disc, radius_px = outlined.mean(axis=0)[::-1], np.sqrt(len(outlined) / np.pi)
    elif labels.disc:
        disc, radius_px = frame.points_from_photo(labels.disc), USUAL_DISC_SHARE * SIDE_PX / 2
        if fovea is not None:
            radius_px = np.linalg.norm(fovea - disc) / FOVEA_RADII
    else:
        return None
    rgba = np.dstack([retina.rgb, retina.inside * np.uint8(255)])
    return Eye(rgba, resize(rgba, (SIDE_PX // 2, SIDE_PX // 2)), masks, disc, fovea, radius_px)
