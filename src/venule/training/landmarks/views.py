"""Random views of labelled eyes, as other cameras and other centrings would show them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from venule.anatomy.landmarks import CLOSE_UP_RADII, USUAL_DISC_SHARE, VIEW_PX, network_input
from venule.datasets.folders import read_mask, read_retina
from venule.datasets.landmarks import LandmarkLabels, read_landmark_labels
from venule.geometry import Circle, resize
from venule.training.augment import as_other_camera, log_uniform, random_view, smooth_noise, warp
from venule.training.loop import held_out

SIDE_PX = 512
FOVEA_RADII = 5.2  # the usual distance from disc to fovea, in disc radii
# Around a labelled centre, the disc surely reaches this far, and surely no further, in radii.
SURELY_DISC, SURELY_NOT_DISC = 0.7, 1.35

# The shares of whole views of each kind, and their zooms. All ranges here were set by eye.
VIEW_KINDS = {"as taken": 0.47, "on the disc": 0.25, "anywhere": 0.16, "disc crop": 0.12}
AS_TAKEN_ZOOMS, NARROW_ZOOMS = (0.8, 1.15), (1.0, 1.9)
CROPPED_DISC_SHARES = (0.2, 0.55)  # of the field's diameter
SCATTER_PX = {"as taken": 12, "on the disc": 25, "anywhere": 75, "disc crop": 8}
TURNS_DEG = (20, 20, 20, 180)
BORDERLESS_SHARE, CROP_BORDERLESS_SHARE, CORNER_ANGLES = 0.1, 0.7, (0.6, 0.9)
FLATTENED_SHARE, FLATTENED_HEIGHTS = 0.4, (0.33, 0.5)
ONE_SIDED_SHARE, ONE_SIDED_REACHES = 0.3, (0.12, 0.4)
# Close-ups. Those of a disc crop end where the crop does.
CLOSE_ZOOMS, CLOSE_SCATTER_RADII, CLOSE_TURN_DEG = (0.6, 1.6), 0.15, 25
STRAY_SHARE, STRAY_PLACES = 0.12, (0.1, 0.9)
CLOSE_CROPPED_SHARE, CLOSE_CROP_RADII = 0.12, (1.3, 2.3)
# The light.
UNEVENNESS, EXPOSURE_SPREAD, GAMMAS = (0, 0.2), 0.25, (0.7, 1.4)
SPOT_SHARE, SPOT_SIGMAS_PX, SPOT_GAINS = 0.3, (3, 30), (-0.7, 0.8)
SATURATED_SHARE, SATURATED_RED_GAINS = 0.15, (1.2, 2.2)
REDDENED_SHARE, REDDENED_DEPTHS, REDDENED_RGB = 0.1, (0.3, 0.75), (0.3, 1, 1)

_MIDDLE_PX = (VIEW_PX - 1) / 2
_Y, _X = np.indices((VIEW_PX, VIEW_PX), np.float32) - _MIDDLE_PX


@dataclass(frozen=True)
class LandmarkExample:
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
class LandmarkView:
    """A network's input of `VIEW_PX`, with its labels in those pixels."""

    image: np.ndarray
    inside: np.ndarray
    disc: Circle
    fovea: np.ndarray | None
    masks: np.ndarray  # (4, side, side): disc, cup, and where each of them is known
    whole: bool  # a whole field, rather than a close-up
    centre_only: bool  # it is on a disc whose centre is labelled, but not its outline

    def shows(self, xy: np.ndarray) -> bool:
        x, y = np.round(xy).astype(int)
        return bool(0 <= x < VIEW_PX and 0 <= y < VIEW_PX and self.inside[y, x])


def load_eyes(folders: Sequence[Path]) -> tuple[list[LandmarkExample], list[LandmarkExample]]:
    """The training and the validation part. Photographs without a disc label teach nothing."""
    training: list[LandmarkExample] = []
    validation: list[LandmarkExample] = []
    for listed in [read_landmark_labels(folder) for folder in folders]:
        held = held_out([labels.image for labels in listed])
        for labels in listed:
            if eye := _load(labels):
                (validation if labels.image in held else training).append(eye)
    return training, validation


def whole_field(rng: np.random.Generator, eye: LandmarkExample) -> LandmarkView:
    """The photograph as it is, a narrower field on the disc or anywhere, or a crop of the disc."""
    kind = rng.choice(list(VIEW_KINDS), p=list(VIEW_KINDS.values()))
    zoom = log_uniform(rng, *(AS_TAKEN_ZOOMS if kind == "as taken" else NARROW_ZOOMS))
    if kind == "disc crop":
        zoom = log_uniform(rng, *CROPPED_DISC_SHARES) * SIDE_PX / (2 * eye.radius_px)
    centre = eye.disc if "disc" in kind else np.full(2, (SIDE_PX - 1) / 2)
    centre = centre + rng.normal(0, SCATTER_PX[kind], 2)
    view = random_view(rng, centre, VIEW_PX, zoom * VIEW_PX / SIDE_PX, rng.choice(TURNS_DEG))
    if zoom * VIEW_PX > SIDE_PX / 2:
        rgba = warp(eye.rgba, view, VIEW_PX, smooth=True)
    else:
        half_to_full = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])
        rgba = warp(eye.half_size, view @ half_to_full, VIEW_PX, smooth=True)
    return _labelled(rng, eye, view, rgba, _random_lens(rng, kind == "disc crop"), whole=True)


def close_up(rng: np.random.Generator, eye: LandmarkExample) -> LandmarkView:
    """The disc at about the size of `find_landmarks`'s close-ups, or at times some other place."""
    zoom = VIEW_PX / (CLOSE_UP_RADII * eye.radius_px) * log_uniform(rng, *CLOSE_ZOOMS)
    centre = eye.disc + rng.normal(0, CLOSE_SCATTER_RADII * eye.radius_px, 2)
    if stray := rng.random() < STRAY_SHARE:  # a close-up must be able to say that it shows no disc
        centre = SIDE_PX * rng.uniform(*STRAY_PLACES, 2)
    view = random_view(rng, centre, VIEW_PX, zoom, CLOSE_TURN_DEG)
    lens = np.ones(_X.shape, bool)
    if rng.random() < CLOSE_CROPPED_SHARE:
        lens = np.maximum(abs(_X), abs(_Y)) < rng.uniform(*CLOSE_CROP_RADII) * zoom * eye.radius_px
    seen = _labelled(rng, eye, view, warp(eye.rgba, view, VIEW_PX, smooth=True), lens, whole=False)
    return replace(seen, centre_only=not (eye.outlined or stray))


def _random_lens(rng: np.random.Generator, disc_crop: bool) -> np.ndarray:
    """What a camera leaves in view: a circle, perhaps cut, or a rectangle without any border."""
    lens = np.hypot(_X, _Y) < VIEW_PX / 2
    if rng.random() < (CROP_BORDERLESS_SHARE if disc_crop else BORDERLESS_SHARE):
        corner = rng.uniform(*CORNER_ANGLES)
        return (abs(_X) < _MIDDLE_PX * np.cos(corner)) & (abs(_Y) < _MIDDLE_PX * np.sin(corner))
    if rng.random() < FLATTENED_SHARE:
        lens &= abs(_Y) < VIEW_PX * rng.uniform(*FLATTENED_HEIGHTS)
    # Or else the side that the photograph lacks would give the side of the eye away.
    if rng.random() < ONE_SIDED_SHARE:
        angle = rng.uniform(0, 2 * np.pi)
        lens &= _X * np.cos(angle) + _Y * np.sin(angle) < VIEW_PX * rng.uniform(*ONE_SIDED_REACHES)
    return lens


def _labelled(
    rng: np.random.Generator,
    eye: LandmarkExample,
    view: np.ndarray,
    rgba: np.ndarray,
    lens: np.ndarray,
    *,
    whole: bool,
) -> LandmarkView:
    """`rgba` is the eye as the map `view` shows it."""
    inside = (rgba[..., 3] > 250) & lens
    zoom = np.sqrt(abs(np.linalg.det(view[:, :2])))
    x, y = (view @ (*eye.disc, 1)).tolist()
    disc = Circle(x, y, float(zoom * eye.radius_px))
    radii = disc_radii(disc)
    masks = np.zeros((4, VIEW_PX, VIEW_PX), np.float32)
    if eye.outlined:
        masks[:2] = warp(eye.masks, view, VIEW_PX, smooth=True).transpose(2, 0, 1) / 255
        masks[2], masks[3] = inside, inside & masks[1].any()
    else:
        masks[0] = radii < 1
        masks[2] = inside & ((radii < SURELY_DISC) | (radii > SURELY_NOT_DISC))
    image = as_other_camera(rng, network_input(_exposed(rng, rgba[..., :3], radii), inside))
    fovea = None if eye.fovea is None else view @ (*eye.fovea, 1)
    return LandmarkView(image, inside, disc, fovea, masks, whole, centre_only=False)


def disc_radii(disc: Circle) -> np.ndarray:
    """How far each pixel of a view is from the disc's centre, in its radii."""
    return np.hypot(_X + _MIDDLE_PX - disc.x, _Y + _MIDDLE_PX - disc.y) / disc.radius


def _exposed(rng: np.random.Generator, rgb: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """A view in another light, sometimes until the disc or all of the red saturates."""
    unevenness = smooth_noise(rng, radii.shape, VIEW_PX / 2) * rng.uniform(*UNEVENNESS)
    light = np.exp(unevenness + rng.normal(0, EXPOSURE_SPREAD)).repeat(3, axis=2)
    if rng.random() < SPOT_SHARE:  # a shadow is no macula, and a reflection is no disc
        x, y = rng.uniform(-_MIDDLE_PX, _MIDDLE_PX, 2).tolist()
        sigma_px = log_uniform(rng, *SPOT_SIGMAS_PX)
        spot = np.exp(((_X - x) ** 2 + (_Y - y) ** 2) / (-2 * sigma_px**2))
        light *= 1 + rng.uniform(*SPOT_GAINS) * spot[..., None]
    if rng.random() < REDDENED_SHARE:  # and a disc that is dark with blood is no macula
        depth = rng.uniform(*REDDENED_DEPTHS) * np.exp(-(radii**2) / 2)
        light *= 1 - depth[..., None] * REDDENED_RGB
    if rng.random() < SATURATED_SHARE:
        light[..., 0] *= rng.uniform(*SATURATED_RED_GAINS)
    tone = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** log_uniform(rng, *GAMMAS)
    return cv2.convertScaleAbs(cv2.LUT(rgb, tone) * light)


def _load(labels: LandmarkLabels) -> LandmarkExample | None:
    retina = read_retina(labels.image).resized(SIDE_PX)
    frame = retina.frame
    masks = np.zeros((SIDE_PX, SIDE_PX, 2), np.uint8)
    for channel, path in enumerate((labels.disc_mask, labels.cup_mask)):
        if path:
            mask = read_mask(path, frame.photo_shape) * np.uint8(255)
            masks[..., channel] = frame.image_from_photo(mask)
    fovea = frame.points_from_photo(labels.fovea) if labels.fovea else None
    if (outlined := np.argwhere(masks[..., 0] > 127)).size:
        disc, radius_px = outlined.mean(axis=0)[::-1], (len(outlined) / np.pi) ** 0.5
    elif labels.disc:
        disc, radius_px = frame.points_from_photo(labels.disc), USUAL_DISC_SHARE * SIDE_PX / 2
        if fovea is not None:
            radius_px = np.linalg.norm(fovea - disc) / FOVEA_RADII
    else:
        return None
    rgba = np.dstack([retina.rgb, retina.inside * np.uint8(255)])
    return LandmarkExample(
        rgba, resize(rgba, (SIDE_PX // 2, SIDE_PX // 2)), masks, disc, fovea, radius_px
    )
