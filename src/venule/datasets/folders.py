"""Folders of labelled photographs: `images/`, and beside it folders of masks named alike."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from venule.errors import PhotographError, UsageError
from venule.field import Retina, crop_to_field
from venule.io import labels
from venule.io.images import SUFFIXES, read_rgb


def list_images(folder: Path) -> list[Path]:
    """The images of one folder, in order of name."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is missing")
    paths = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
    )
    if not paths:
        raise UsageError(f"{folder} holds no images")
    return paths


def match_masks(images: list[Path], folder: Path) -> list[Path]:
    """For each image `eye.jpg`, the mask `eye.png`, or `eye.jpg.png` as `analyze` names it."""
    masks = {path.stem: path for path in list_images(folder)}
    stems = Counter(image.stem for image in images)
    keys = [
        image.name if image.name in masks or stems[image.stem] > 1 else image.stem
        for image in images
    ]
    if missing := [image.name for image, key in zip(images, keys, strict=True) if key not in masks]:
        shown = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
        raise UsageError(f"{folder} has no mask for {len(missing)} of the images: {shown}")
    return [masks[key] for key in keys]


def images_folder(folder: Path) -> Path:
    """Photographs may lie in `images/`, or in the folder itself."""
    return folder / "images" if (folder / "images").is_dir() else folder


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """For reading a file of a labelled folder, where one bad file makes the whole call wrong."""
    try:
        yield
    except PhotographError as error:
        raise UsageError(f"{path}: {error}") from error


def read_retina(path: Path) -> Retina:
    """A labelled folder's photograph, cropped to its field."""
    with naming(path):
        return crop_to_field(read_rgb(path))


def read_mask(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    """A labelled folder's mask of a field, a disc or a cup."""
    with naming(path):
        return labels.read_mask(path, shape)
