"""Labelled photographs, brought to the artery/vein network's scale."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor

from venule.anatomy.preparation import Preparation, padded, prepare
from venule.datasets.folders import list_images, match_masks, read_labelled, read_retina
from venule.errors import UsageError
from venule.field import Retina, crop_to_field
from venule.geometry import Circle, resize
from venule.labels import ARTERY, CROSSING, UNKNOWN, VEIN, labels_from_colours
from venule.training.augment import (
    as_other_camera,
    as_other_eye,
    log_uniform,
    random_view,
    retaken,
    warp,
)
from venule.training.loop import Scores, as_batch, held_out, mixed_precision

Widths = Mapping[Path, tuple[float, float]]  # factors on a folder's arteries and veins


@dataclass(frozen=True)
class Example:
    image: np.ndarray  # (side, side, 3) float32, as `prepare` gives it
    cover: np.ndarray  # (side, side, 4) uint8: how much of a pixel is artery, vein, both, unknown
    retakes: tuple[np.ndarray, ...] = ()  # `image` again, from the photograph `retaken`

    @cached_property
    def vessel_xy(self) -> np.ndarray:
        """Places on vessels, to centre patches on."""
        return np.argwhere(self.cover[::4, ::4].any(axis=2))[:, ::-1] * 4.0


def load_examples(
    folders: Sequence[Path],
    how: Preparation,
    find_disc: Callable[[Retina], Circle | None],
    retakes: int = 0,
    widths: Widths | None = None,
) -> tuple[list[Example], list[Example]]:
    """The training and the validation part. Any fault in the folders is raised here."""
    training: list[Example] = []
    validation: list[Example] = []
    rng = np.random.default_rng(0)
    listed = [list_images(folder / "images") for folder in folders]
    masks = [match_masks(images, images[0].parents[1] / "labels") for images in listed]
    for folder, images, label_paths in zip(folders, listed, masks, strict=True):
        held = held_out(images)
        for path, label_path in zip(images, label_paths, strict=True):
            retina = read_retina(path)
            labels = labels_from_colours(read_labelled(label_path, retina.frame.photo_shape))
            disc = find_disc(retina)
            image, retina = prepare(retina, how, disc)
            labels = _doubt_false_crossings(labels, disc)
            kinds = [(labels == code) * np.uint8(255) for code in (ARTERY, VEIN, CROSSING, UNKNOWN)]
            cover = retina.frame.image_from_photo(cv2.merge(kinds))
            if widths and folder in widths:
                cover = _widened(cover, widths[folder])
            if not cover[..., :2].any():
                raise UsageError(f"{label_path} has no artery (red) or vein (blue) in the field")
            if path in held:
                validation.append(Example(image, cover))
                continue
            photos = (retaken(rng, photo) for photo in [read_labelled(path)] * retakes)
            others = (prepare(crop_to_field(each, retina.field), how, disc)[0] for each in photos)
            training.append(Example(image, cover, tuple(others)))
    return training, validation


def _doubt_false_crossings(labels: np.ndarray, disc: Circle | None) -> np.ndarray:
    """Green on the disc, or not touching both trees, is an uncertain vessel, as HRF paints them."""
    _, pieces = cv2.connectedComponents((labels == CROSSING).view(np.uint8))
    beside_artery, beside_vein = (
        pieces[cv2.dilate((labels == code).view(np.uint8), np.ones((3, 3), np.uint8)) > 0]
        for code in (ARTERY, VEIN)
    )
    true_crossing = np.isin(pieces, np.intersect1d(beside_artery, beside_vein))
    if disc:
        x, y, radius = map(round, disc)
        cv2.circle(true_crossing.view(np.uint8), (x, y), radius, 0, cv2.FILLED)
    return np.where((labels == CROSSING) & ~true_crossing, np.uint8(UNKNOWN), labels)


def _widened(cover: np.ndarray, factors: tuple[float, float]) -> np.ndarray:
    """Move the edges of arteries and of veins, each by a share of its local width."""
    side_px, fine = len(cover), 3  # edges move by parts of a pixel
    widened = cover.copy()
    for channel, factor in enumerate(factors):
        tree = cv2.add(cover[..., channel], cover[..., 2])
        mask = (resize(tree, (fine * side_px,) * 2) > 127).view(np.uint8)
        within, beyond = (cv2.distanceTransform(each, cv2.DIST_L2, 5) for each in (mask, 1 - mask))
        radius = cv2.dilate(within, np.ones((10 * fine + 1,) * 2, np.uint8)) - 0.5
        depth = within - beyond + 0.5 - mask
        moved = (depth + (factor - 1) * radius + 0.5).clip(0, 1)
        change = 255 * resize(moved - mask, (side_px, side_px))
        room = 255 - widened.sum(axis=2, dtype=np.int16)
        widened[..., channel] = (cover[..., channel] + np.minimum(change, room)).clip(0, 255)
    return widened


def random_patch(
    rng: np.random.Generator, examples: Sequence[Example], side_px: int, takes: int = 1
) -> list[tuple[np.ndarray, np.ndarray]]:
    """One patch around some vessel, with its cover, as each of `takes` cameras might see it."""
    example = examples[int(rng.integers(len(examples)))]
    centre = rng.choice(example.vessel_xy) + rng.normal(0, 24, 2)
    # A wide patch is drawn towards the middle, or much of it would be empty.
    reach_px = max(len(example.cover) / 2 - 0.4 * side_px, 0)
    centre = len(example.cover) / 2 + (centre - len(example.cover) / 2).clip(-reach_px, reach_px)
    view = random_view(rng, centre, side_px, log_uniform(rng, 0.75, 1.25))
    images, cover = (example.image, *example.retakes), warp(example.cover, view, side_px)
    chosen = np.resize(rng.permutation(len(images)), takes)
    patches = (as_other_eye(rng, warp(images[each], view, side_px)) for each in chosen)
    return [(as_other_camera(rng, patch), cover) for patch in patches]


def validation_scores(
    examples: Sequence[Example], predict: Callable[[Tensor], Tensor], device: str
) -> Scores:
    """Accuracy under the rule "all" and vessel Dice at the network's scale, and a blend of them."""
    accuracy, dice = [], []
    for example in examples:
        image = padded(example.image.transpose(2, 0, 1)).transpose(1, 2, 0)
        with mixed_precision(device):
            prediction = predict(as_batch([image], device))[0].cpu().numpy()
        side_px = len(example.cover)
        artery, vein, vessel = prediction[:, :side_px, :side_px]
        cover = example.cover / np.float32(255)
        right = np.where(artery > vein, cover[..., 0], cover[..., 1])
        accuracy.append(right.sum() / cover[..., :2].sum())
        true, found = cover.sum(axis=2) > 0.5, vessel > 0.5
        dice.append(2 * (true & found).sum() / (true.sum() + found.sum()))
    scores = {"accuracy": float(np.mean(accuracy)), "dice": float(np.mean(dice))}
    return {"blend": (2 * scores["accuracy"] + scores["dice"]) / 3, **scores}
