"""Scoring artery/vein predictions. Artery is the positive class; every figure names its rule."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from skimage.morphology import skeletonize

from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.vessels import decide, segment
from venule.datasets.folders import list_images, match_masks, read_labelled, read_mask, read_retina
from venule.evaluation.connectivity import betti_numbers, path_counts
from venule.evaluation.intervals import Ratios, dice
from venule.labels import ARTERY, BACKGROUND, UNKNOWN, VEIN, labels_from_colours
from venule.models import Model, load_model

THIN_SHARE = 0.8  # labels of which this much survives thinning are centrelines


def score_model(
    folder: Path, model: Model, *, flips: bool = False, stitch: bool = False
) -> Iterator[Ratios]:
    """Run a model on a labelled folder as `analyze` would, with no quality gate."""
    landmarks = load_model("landmarks", device=model.device)

    def predict(path: Path) -> tuple[np.ndarray, np.ndarray]:
        retina = read_retina(path)
        disc = find_landmarks(retina, landmarks).disc
        vessels = segment(retina, model, disc, flips=flips, stitch=stitch)
        return np.stack([vessels.artery, vessels.vein, vessels.vessel]), vessels.labels

    images = list_images(folder / "images")
    return _score_folder(folder, images, images, predict)


def score_saved(folder: Path, predictions: Path, *, soft: bool = False) -> Iterator[Ratios]:
    """Score label images; with `soft`, images whose red, green, blue are artery, vein, vessel."""

    def predict(path: Path) -> tuple[np.ndarray, np.ndarray]:
        rgb = read_labelled(path)
        if soft:
            probabilities = rgb.transpose(2, 0, 1) / np.float32(255)
            return probabilities, decide(probabilities)
        labels = labels_from_colours(rgb)
        return np.stack(list(_classes(labels).values())).astype(np.float32), labels

    names = list_images(folder / ("images" if (folder / "images").is_dir() else "labels"))
    return _score_folder(folder, names, match_masks(names, predictions), predict)


def score(
    true: np.ndarray, probabilities: np.ndarray, found: np.ndarray, field: np.ndarray
) -> dict[str, tuple[float, float]]:
    """One photograph's counts, from true and found label codes and the three probabilities.

    Centreline labels say nothing of widths, so they get no score that counts areas.
    """
    true, found = true * field, found * field
    artery, vein, vessel = probabilities
    right = np.where(true == ARTERY, artery > vein, vein > artery)  # a tie is wrong
    true_masks = _classes(true)
    found_masks = _classes(found)
    for kind in ("artery", "vein"):
        found_masks[kind] &= true != UNKNOWN
    skeletons = {kind: skeletonize(mask) for kind, mask in true_masks.items()}
    thin = skeletons["vessel"].sum() > THIN_SHARE * true_masks["vessel"].sum()
    centreline = true_masks["vessel"] if thin else skeletons["vessel"]
    rules = {} if thin else {"all": field, "detected": vessel > 0.5}
    rules |= {"centreline": centreline, "centreline_detected": centreline & (vessel > 0.5)}

    ratios: dict[str, tuple[float, float]] = {}
    for rule, pixels in rules.items():
        arteries, veins = (right[pixels & (true == code)] for code in (ARTERY, VEIN))
        ratios[f"accuracy_{rule}"] = arteries.sum() + veins.sum(), arteries.size + veins.size
        ratios[f"sensitivity_{rule}"] = arteries.sum(), arteries.size
        ratios[f"specificity_{rule}"] = veins.sum(), veins.size
    for rule, whole in (("detected", "all"), ("centreline_detected", "centreline")):
        if rule in rules:
            ratios[f"share_{rule}"] = ratios[f"accuracy_{rule}"][1], ratios[f"accuracy_{whole}"][1]
    for kind, skeleton in skeletons.items():
        found_skeleton = skeletonize(found_masks[kind])
        if not thin:
            ratios |= _overlap(kind, true_masks[kind], skeleton, found_masks[kind], found_skeleton)
        correct, infeasible, pairs = path_counts(skeleton, found_masks[kind], found_skeleton)
        ratios |= {f"cor_{kind}": (correct, pairs), f"inf_{kind}": (infeasible, pairs)}
    return ratios


def _overlap(
    kind: str,
    true: np.ndarray,
    true_skeleton: np.ndarray,
    found: np.ndarray,
    found_skeleton: np.ndarray,
) -> dict[str, tuple[float, float]]:
    """Dice is pooled over pixels; clDice and the Betti errors are means over photographs."""
    precision = true[found_skeleton].sum() / max(found_skeleton.sum(), 1)
    recall = found[true_skeleton].sum() / max(true_skeleton.sum(), 1)
    pieces, holes = np.abs(np.subtract(betti_numbers(true), betti_numbers(found)))
    return {
        f"dice_{kind}": dice(true, found),
        f"cldice_{kind}": (2 * precision * recall / (precision + recall or 1), int(true.any())),
        f"betti0_error_{kind}": (pieces, 1),
        f"betti1_error_{kind}": (holes, 1),
    }


def _classes(labels: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "artery": labels & ARTERY > 0,
        "vein": labels & VEIN > 0,
        "vessel": labels != BACKGROUND,
    }


def _score_folder(
    folder: Path,
    names: list[Path],
    sources: list[Path],
    predict: Callable[[Path], tuple[np.ndarray, np.ndarray]],
) -> Iterator[Ratios]:
    label_paths = match_masks(names, folder / "labels")
    field_paths = match_masks(names, folder / "field") if (folder / "field").is_dir() else None
    for index, source in enumerate(sources):
        probabilities, found = predict(source)
        true = labels_from_colours(read_labelled(label_paths[index], found.shape))
        field = np.ones(true.shape, bool)
        if field_paths:
            field = read_mask(field_paths[index], true.shape)
        yield score(true, probabilities, found, field)
