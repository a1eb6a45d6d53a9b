"""Photographs with their vessels, brought to the artery/vein network's scale."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from venule.anatomy.decision import decide
from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.preparation import Preparation, prepare
from venule.anatomy.vessels import segment
from venule.cohort.execution.pool import granted_cpus
from venule.datasets.folders import (
    images_folder,
    list_images,
    match_masks,
    naming,
    read_retina,
)
from venule.errors import PhotographError, UsageError
from venule.evaluation.haze import veil_of
from venule.field import Retina, crop_to_field
from venule.geometry import Circle, resize
from venule.io.images import read_rgb
from venule.io.labels import read_labels
from venule.labels import ARTERY, CROSSING, UNKNOWN, VEIN
from venule.models import Model, load_model
from venule.quality.gate import REJECT, assess
from venule.tracing.false_crossings import doubt_false_crossings
from venule.training.loop import held_out

VESSEL_ONLY_WEIGHT = 0.4  # labels without arteries and veins teach only half of the job
FLANKS = np.ones((5, 5), np.uint8)
SURE_KIND = 0.8  # a model's own label counts as artery or vein from this probability on
ROUGH_REACH_PX = 4  # a thin stroke names the whole width of the vessel that it lies on


@dataclass(frozen=True)
class VesselFolders:
    """What an artery/vein model learns from."""

    labelled: Sequence[Path]  # each with images/ and labels/
    unlabelled: Sequence[Path] = ()  # photographs that the teacher labels
    # Factors on the widths of a labelled folder's arteries and of its veins.
    widths: Mapping[Path, tuple[float, float]] = field(default_factory=dict)
    rough: Sequence[Path] = ()  # labelled folders whose vessels the teacher draws again


@dataclass(frozen=True)
class VesselExample:
    """One photograph, with every array at the network's scale."""

    retina: Retina
    cover: np.ndarray  # (side, side, 4) uint8: how much of a pixel is artery, vein, both, unknown
    vessel_xy: np.ndarray  # places on vessels, to centre patches on
    inside: np.ndarray  # (side, side) bool: the pixels in view
    veil: np.ndarray  # (side, side, 3) uint8: the light that a cataract would scatter
    strength: np.ndarray  # (side, side) float32: the size of the network's input, in green
    disc_xy: np.ndarray | None
    weight: float = 1  # how often it is drawn


def load_examples(
    folders: VesselFolders, how: Preparation, teacher: Model | None = None
) -> tuple[list[VesselExample], list[VesselExample]]:
    """The training and the validation part. Any fault in the folders is raised here."""
    training: list[VesselExample] = []
    validation: list[VesselExample] = []
    listed = {folder: list_images(folder / "images") for folder in folders.labelled}
    masks = {folder: match_masks(images, folder / "labels") for folder, images in listed.items()}
    unlabelled = [list_images(images_folder(each)) for each in folders.unlabelled]
    if (unlabelled or folders.rough) and not teacher:
        raise UsageError(
            "unlabelled photographs and rough labels need a model: give --from or --teacher"
        )
    with ThreadPoolExecutor(granted_cpus()) as pool:
        for folder, images in listed.items():
            held = held_out(images)
            is_rough = folder in folders.rough
            drawers = [teacher if is_rough and path not in held else None for path in images]
            read = partial(_labelled, how=how, widths=folders.widths.get(folder))
            examples = pool.map(read, images, masks[folder], drawers)
            for path, example in zip(images, examples, strict=True):
                (validation if path in held else training).append(example)
        if not all(any(map(has_kinds, part)) for part in (training, validation)):
            raise UsageError("the labels have no artery (red) or vein (blue) in the field")
        # A folder is a camera, and a small one has as much to teach as a large one.
        folder_weight = sum(each.weight for each in training) / len(listed)
        for images in unlabelled:
            assert teacher
            label = partial(_model_labelled, how=how, teacher=teacher)
            taught = [each for each in pool.map(label, images) if each]
            training += [replace(each, weight=folder_weight / len(taught)) for each in taught]
    return training, validation


def has_kinds(example: VesselExample) -> bool:
    """Whether its labels tell arteries from veins."""
    return bool(example.cover[..., :2].any())


def widened(cover: np.ndarray, factors: tuple[float, float]) -> np.ndarray:
    """Move the edges of arteries and of veins, each by a share of its local width.

    Vessels of unknown kind take the mean of the two factors.
    """
    side_px, fine = len(cover), 3  # edges move by parts of a pixel
    result = cover.copy()
    for channel, factor in {0: factors[0], 1: factors[1], 3: sum(factors) / 2}.items():
        if not cover[..., channel].any():
            continue
        tree = cv2.add(cover[..., channel], cover[..., 2])
        mask = (resize(tree, (fine * side_px,) * 2) > 127).view(np.uint8)
        within, beyond = (cv2.distanceTransform(each, cv2.DIST_L2, 5) for each in (mask, 1 - mask))
        radius = cv2.dilate(within, np.ones((10 * fine + 1,) * 2, np.uint8)) - 0.5
        depth = within - beyond + 0.5 - mask
        moved = (depth + (factor - 1) * radius + 0.5).clip(0, 1)
        change = 255 * resize(moved - mask, (side_px, side_px))
        room = 255 - result.sum(axis=2, dtype=np.int16)
        result[..., channel] = (cover[..., channel] + np.minimum(change, room)).clip(0, 255)
    return result


def with_kinds_of(rough: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """The vessels of `cover`, each of the kind that the nearest stroke of `rough` gives it."""
    to_artery_px, to_vein_px = (
        cv2.distanceTransform((rough[..., kind] == 0).view(np.uint8), cv2.DIST_L2, 5)
        for kind in (0, 1)
    )
    is_artery = to_artery_px < np.minimum(to_vein_px, ROUGH_REACH_PX)
    is_vein = to_vein_px < np.minimum(to_artery_px, ROUGH_REACH_PX)
    artery, vein, crossing, unknown = cv2.split(cover)
    either = cv2.add(cv2.add(artery, vein), unknown)
    return _cover(either, crossing, is_artery, is_vein)


def _labelled(
    path: Path,
    label_path: Path,
    teacher: Model | None,
    how: Preparation,
    widths: tuple[float, float] | None,
) -> VesselExample:
    """With a teacher, the labels give only the kinds of the vessels that it draws."""
    retina = read_retina(path)
    with naming(label_path):
        labels = doubt_false_crossings(read_labels(label_path, retina.frame.photo_shape))
    disc = _disc(retina)
    image, scaled = prepare(retina, how, disc)
    kinds = [(labels == code) * np.uint8(255) for code in (ARTERY, VEIN, CROSSING, UNKNOWN)]
    cover = scaled.frame.image_from_photo(cv2.merge(kinds))
    if not len(_vessel_xy(cover)):
        raise UsageError(f"{label_path} has no vessel in the field")
    if teacher:
        cover = with_kinds_of(cover, _taught_cover(retina, teacher, disc))
    example = _example(image, scaled, disc, widened(cover, widths) if widths else cover)
    if not len(example.vessel_xy):
        raise UsageError(f"{path} would have no vessel to learn from")
    return example if has_kinds(example) else replace(example, weight=VESSEL_ONLY_WEIGHT)


def _model_labelled(path: Path, how: Preparation, teacher: Model) -> VesselExample | None:
    """With the teacher's probabilities as its labels, unless the gate rejects the photograph."""
    try:
        retina = crop_to_field(read_rgb(path))
        if assess(retina, load_model("quality")).grade == REJECT:
            return None
    except PhotographError:
        return None  # nobody has vouched for these files
    disc = _disc(retina)
    example = _example(*prepare(retina, how, disc), disc, _taught_cover(retina, teacher, disc))
    return example if len(example.vessel_xy) else None


def _taught_cover(retina: Retina, teacher: Model, disc: Circle | None) -> np.ndarray:
    """A teacher sees whole trees in four mirror images, and its pupil only spoilt patches."""
    probabilities = segment(retina, teacher, disc, flips=True).probabilities
    # Without the faint probability between vessels, which would grow with each generation.
    artery, vein, vessel = probabilities * (cv2.dilate(decide(probabilities), FLANKS) > 0)
    crossing = artery + vein - vessel
    either = vessel - crossing
    is_artery, is_vein = (each - crossing > SURE_KIND * either for each in (artery, vein))
    return cv2.convertScaleAbs(_cover(either, crossing, is_artery, is_vein), alpha=255)


def _cover(
    either: np.ndarray, crossing: np.ndarray, is_artery: np.ndarray, is_vein: np.ndarray
) -> np.ndarray:
    return cv2.merge(
        [either * is_artery, either * is_vein, crossing, either * ~(is_artery | is_vein)]
    )


def _example(
    image: np.ndarray, scaled: Retina, disc: Circle | None, cover: np.ndarray
) -> VesselExample:
    return VesselExample(
        scaled,
        cover,
        _vessel_xy(cover),
        scaled.inside,
        veil_of(scaled.rgb, field_px=len(cover)),
        abs(image[..., 1]),
        scaled.frame.points_from_photo(disc[:2]) if disc else None,
    )


def _vessel_xy(cover: np.ndarray) -> np.ndarray:
    return np.argwhere(cover[::4, ::4].sum(axis=2) > 64)[:, ::-1] * 4


def _disc(retina: Retina) -> Circle | None:
    return find_landmarks(retina, load_model("landmarks")).disc
