"""Folders of graded photographs: `labels.csv`, and the photographs beside it or in `images/`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from venule.datasets.folders import images_folder, list_images, naming
from venule.errors import PhotographError, UsageError
from venule.field import Retina, crop_to_field
from venule.io.images import read_rgb
from venule.io.tables import BLANKS, read_table
from venule.quality import GRADES

# Shows progress through a sequence, under a description.
Track = Callable[[Sequence, str], Iterable]


@dataclass(frozen=True)
class Graded:
    path: Path
    folder: Path
    grade: str
    patient: str


def untracked(items: Sequence, _description: str) -> Iterable:
    return items


def read_grades(folders: Sequence[Path], labels: Path | None = None) -> list[Graded]:
    """The rows of each folder's `labels.csv`, or of the table `labels` for a single folder.

    A photograph without a patient is taken to be that of a patient of its own.
    """
    if labels and len(folders) > 1:
        raise UsageError("--labels goes with one folder; give several a labels.csv each")
    graded: dict[Path, Graded] = {}
    for folder in folders:
        if not folder.is_dir():
            raise UsageError(f"{folder} is no folder")
        images = images_folder(folder)
        table = read_table(labels or folder / "labels.csv", ("image", "grade"), ("patient",))
        if not table.rows:
            raise UsageError(f"{table.path} lists no photographs")
        for row in table.rows:
            path, grade = images / row["image"].replace("\\", "/"), row["grade"].lower()
            if grade not in GRADES:
                raise table.fault(
                    row, f"grade is '{row['grade']}'; expected good, usable or reject"
                )
            if not path.is_file():
                raise table.fault(row, f"there is no image '{row['image']}' in {images}")
            if path.resolve() in graded:
                raise table.fault(row, f"{row['image']} is listed twice")
            patient = row.get("patient", "").lower()
            patient = row["image"] if patient in BLANKS else patient
            graded[path.resolve()] = Graded(path, folder, grade, patient)
    return list(graded.values())


def read_gradable(folders: Sequence[Path]) -> list[Graded]:
    """Folders without labels, all of whose photographs are taken to be good or usable."""
    return [
        Graded(path, folder, "gradable", path.name)
        for folder in folders
        for path in list_images(images_folder(folder))
    ]


def read_retinas(
    graded: Sequence[Graded], track: Track = untracked
) -> Iterator[tuple[Graded, Retina | None]]:
    """Each photograph cropped to its field, or None where it has none: a likely kind of reject."""
    for each in track(graded, "Reading photographs"):
        with naming(each.path):
            rgb = read_rgb(each.path)
        try:
            yield each, crop_to_field(rgb)
        except PhotographError:
            yield each, None
