"""Scoring artery/vein predictions. Artery is the positive class; every figure names its rule."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from venule.anatomy.decision import decide
from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.vessels import segment
from venule.datasets.folders import list_images, match_masks, naming, read_mask, read_retina
from venule.evaluation.connectivity import betti_numbers, path_counts
from venule.evaluation.haze import through_cataract
from venule.evaluation.intervals import Ratios, dice
from venule.evaluation.skeletons import skeletonize
from venule.evaluation.trunks import trunk_scores, width_change_scores
from venule.field import Retina, crop_to_field
from venule.geometry import Circle
from venule.io.images import read_rgb
from venule.io.labels import read_labels
from venule.labels import ARTERY, BACKGROUND, UNKNOWN, VEIN
from venule.models import Model, load_model

THIN_SHARE = 0.8  # labels of which this much survives thinning are centrelines
CENTRELINE_TOLERANCE = 1 / 700  # of the field's diameter: about the width of the thinnest vessel


class _Case(NamedTuple):
    """The files of one eye in a labelled folder."""

    image: Path | None
    labels: Path
    field: Path | None

    def truth(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The label codes, and the mask of the pixels that count."""
        with naming(self.labels):
            labels = read_labels(self.labels, shape)
        return labels, read_mask(self.field, shape) if self.field else np.ones(shape, bool)


def score_model(
    folder: Path,
    model: Model,
    *,
    flips: bool = False,
    stitch: bool = False,
    haze: bool = False,
    width_change: bool = False,
) -> Iterator[Ratios]:
    """Run a model on a labelled folder as `analyze` would, with no quality gate.

    Args:
        folder: Holds images/, labels/ and, if known, field/.
        model: A model of kind "av".
        flips: As for `segment`.
        stitch: As for `segment`.
        haze: Show the model each photograph through a moderate cataract.
        width_change: Also score how CRAE follows a drawn change, which takes two more runs.

    Yields:
        Each photograph's counts, for `pooled`.
    """
    list_images(folder / "images")  # a folder of labels alone is refused
    for case in _cases(folder):
        assert case.image
        with naming(case.image):
            photo = read_rgb(case.image)
            retina = crop_to_field(photo)
        field = retina.field
        if haze:
            photo = through_cataract(photo, field.diameter_px)
            retina = crop_to_field(photo, field)
        disc = _disc(retina, model.device)
        look = partial(segment, model=model, disc=disc, flips=flips, stitch=stitch)
        vessels = look(retina)
        true, counted = case.truth(photo.shape[:2])
        probabilities = np.stack([vessels.artery, vessels.vein, vessels.vessel])
        ratios = score(true, probabilities, vessels.labels, counted, field.diameter_px, disc)
        if width_change and disc:
            ratios |= width_change_scores(photo, true, field, disc, look)
        yield ratios


def score_saved(folder: Path, predictions: Path, *, soft: bool = False) -> Iterator[Ratios]:
    """Score any tool's saved predictions against a labelled folder.

    Args:
        folder: Holds labels/ and, if known, field/. With images/, the trunks are scored too.
        predictions: Label images, named like the photographs.
        soft: Their red, green and blue are the probabilities of artery, vein and vessel instead.

    Yields:
        Each photograph's counts, for `pooled`.
    """
    cases = _cases(folder)
    paths = match_masks([case.image or case.labels for case in cases], predictions)
    for case, path in zip(cases, paths, strict=True):
        with naming(path):
            if soft:
                probabilities = read_rgb(path).transpose(2, 0, 1) / np.float32(255)
                found = decide(probabilities)
            else:
                found = read_labels(path)
                probabilities = np.stack(list(_classes(found).values())).astype(np.float32)
        true, counted = case.truth(found.shape)
        field_px, disc = float(max(cv2.boundingRect(counted.view(np.uint8))[2:])), None
        if case.image:
            retina = read_retina(case.image)
            field_px, disc = retina.field.diameter_px, _disc(retina, "cpu")
        yield score(true, probabilities, found, counted, field_px, disc)


def score(
    true: np.ndarray,
    probabilities: np.ndarray,
    found: np.ndarray,
    field: np.ndarray,
    field_px: float,
    disc: Circle | None = None,
) -> dict[str, tuple[float, float]]:
    """One photograph's counts, from true and found label codes and the three probabilities.

    Only the pixels of the mask `field` count. `field_px` is the field's diameter, and a disc adds
    the trunks. Centreline labels say nothing of widths, so they get no score that needs them.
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
        if kind == "vessel":
            ratios |= _centrelines(true != 0, skeleton, found != 0, found_skeleton, field_px)
    if disc and not thin:
        ratios |= trunk_scores(true, found, disc)
    return ratios


def _centrelines(
    true: np.ndarray,
    true_skeleton: np.ndarray,
    found: np.ndarray,
    found_skeleton: np.ndarray,
    field_px: float,
) -> Ratios:
    """The share of each skeleton that lies on or beside the other's mask, and the two together."""
    side_px = 2 * max(1, round(CENTRELINE_TOLERANCE * field_px)) + 1
    y, x = np.indices((side_px, side_px)) - side_px // 2
    reach = (np.hypot(x, y) <= side_px // 2).view(np.uint8)
    recalled = cv2.dilate(found.view(np.uint8), reach)[true_skeleton]
    confirmed = cv2.dilate(true.view(np.uint8), reach)[found_skeleton]
    recall, precision = (each.sum() / max(each.size, 1) for each in (recalled, confirmed))
    return {
        "centreline_recall": (recalled.sum(), recalled.size),
        "centreline_precision": (confirmed.sum(), confirmed.size),
        "centreline_f1": (_harmonic_mean(recall, precision), int(true.any())),
    }


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b or 1)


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
        f"cldice_{kind}": (_harmonic_mean(precision, recall), int(true.any())),
        f"betti0_error_{kind}": (pieces, 1),
        f"betti1_error_{kind}": (holes, 1),
    }


def _classes(labels: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "artery": labels & ARTERY > 0,
        "vein": labels & VEIN > 0,
        "vessel": labels != BACKGROUND,
    }


def _cases(folder: Path) -> list[_Case]:
    has_images = (folder / "images").is_dir()
    names = list_images(folder / ("images" if has_images else "labels"))
    absent = [None] * len(names)
    fields = match_masks(names, folder / "field") if (folder / "field").is_dir() else absent
    labels = match_masks(names, folder / "labels")
    return list(map(_Case, names if has_images else absent, labels, fields, strict=True))


def _disc(retina: Retina, device: str) -> Circle | None:
    return find_landmarks(retina, load_model("landmarks", device=device)).disc
