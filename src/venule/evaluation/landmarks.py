"""Scoring the disc, the cup, the fovea and the side of the eye."""

from collections.abc import Iterator
from math import dist
from pathlib import Path

import cv2
import numpy as np

from venule.anatomy.landmarks import Landmarks, find_landmarks
from venule.datasets.folders import read_mask, read_retina
from venule.datasets.landmarks import read_landmark_labels
from venule.evaluation.intervals import Ratios, dice
from venule.geometry import Point
from venule.models import Model

# A disc that is further off than this puts zone B on other stretches of the vessels.
WRONG_SHIFT_RADII, WRONG_SIZE = 0.5, 0.2


def score_model(folder: Path, model: Model) -> Iterator[Ratios]:
    """Each photograph's scores, for `pooled`, from a folder of landmark labels."""
    for labels in read_landmark_labels(folder):
        retina = read_retina(labels.image)
        found = find_landmarks(retina, model)
        disc, cup = (
            read_mask(path, retina.frame.photo_shape) if path else None
            for path in (labels.disc_mask, labels.cup_mask)
        )
        scores = score_points(found, labels.disc, labels.fovea) | score_outlines(found, disc, cup)
        yield {name: (value, 1) for name, value in scores.items()}


def score_points(found: Landmarks, disc: Point | None, fovea: Point | None) -> dict[str, float]:
    """Errors are shares of the true distance from disc to fovea; a missed landmark counts as 1."""
    if not disc or not fovea:
        return {}
    return {
        "disc_error": dist(found.disc[:2], disc) / dist(disc, fovea) if found.disc else 1,
        "fovea_error": dist(found.fovea, fovea) / dist(disc, fovea) if found.fovea else 1,
        "side_right": found.laterality == ("right" if fovea.x < disc.x else "left"),
    }


def score_outlines(
    found: Landmarks, disc: np.ndarray | None, cup: np.ndarray | None
) -> dict[str, float]:
    """From the true masks, where known. An empty mask of the disc says that none is in view."""
    if disc is None:
        return {}
    if not disc.any():
        return {"disc_invented": found.disc is not None}
    radius_px = np.sqrt(disc.sum() / np.pi)
    found_disc = _filled(found.disc_outline, disc.shape)
    scores = {
        "disc_dice": np.divide(*dice(disc, found_disc)),
        "radius_error": abs(found.disc.radius / radius_px - 1) if found.disc else 1,
        "disc_missed": found.disc is None,
    }
    if found.disc:
        centre_y, centre_x = np.argwhere(disc).mean(axis=0)
        shift_radii = dist(found.disc[:2], (centre_x, centre_y)) / radius_px
        scores["disc_wrong"] = (
            shift_radii > WRONG_SHIFT_RADII or scores["radius_error"] > WRONG_SIZE
        )
    if cup is not None and cup.any():
        found_cup = _filled(found.cup_outline, cup.shape)
        scores["cup_dice"] = np.divide(*dice(cup, found_cup))
        scores["cup_to_disc_error"] = abs(_height(found_cup, found_disc) - _height(cup, disc))
    return scores


def _filled(outline: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    if outline is not None:
        cv2.fillPoly(mask, [np.round(outline * 16).astype(np.int32)], 1, shift=4)
    return mask.view(bool)


def _height(cup: np.ndarray, disc: np.ndarray) -> float:
    """The vertical cup-to-disc ratio."""
    return cup.any(axis=1).sum() / max(disc.any(axis=1).sum(), 1)
