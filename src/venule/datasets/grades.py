"""Folders of graded photographs: `labels.csv`, and the photographs beside it or in `images/`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from venule.datasets.folders import images_folder, list_images, naming
from venule.errors import PhotographError, UsageError
from venule.field import Retina, crop_to_field
from venule.io.images import read_rgb
from venule.io.tables import BLANKS, read_table
from venule.quality.gate import GRADES, REJECT

GRADABLE = "gradable"  # good or usable, but not known which
# In DeepDRiD (Liu et al. 2022), a clarity of 10 is the best and an artifact of 10 the worst.
DEEPDRID_FILE, WORST_CLARITY, WORST_ARTIFACT = "grades.csv", 4, 8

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

    A photograph without a patient is taken to be that of a patient of its own. A folder with
    DeepDRiD's `grades.csv` needs no `labels.csv`.
    """
    if labels and len(folders) > 1:
        raise UsageError("--labels goes with one folder; give several a labels.csv each")
    graded: dict[Path, Graded] = {}
    for folder in folders:
        if not folder.is_dir():
            raise UsageError(f"{folder} is no folder")
        if (
            not labels
            and (folder / DEEPDRID_FILE).exists()
            and not (folder / "labels.csv").exists()
        ):
            graded |= {each.path.resolve(): each for each in _read_deepdrid(folder)}
            continue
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


def _read_deepdrid(folder: Path) -> Iterator[Graded]:
    """What DeepDRiD calls good enough is gradable, and the worst of the rest are rejects.

    The others are left out: many are sharp, and only fall short for diagnosing retinopathy.
    """
    scales = ("overall", "clarity", "artifact")
    table = read_table(folder / DEEPDRID_FILE, ("image", "patient", *scales))
    for row in table.rows:
        overall, clarity, artifact = (table.number(row, name) for name in scales)
        if overall is None or clarity is None or artifact is None:
            raise table.fault(row, f"each of {', '.join(scales)} needs a number")
        if overall or clarity <= WORST_CLARITY or artifact >= WORST_ARTIFACT:
            path = images_folder(folder) / row["image"]
            yield Graded(path, folder, GRADABLE if overall else REJECT, row["patient"])


def read_gradable(folders: Sequence[Path]) -> list[Graded]:
    """Folders without labels, all of whose photographs are taken to be good or usable."""
    return [
        Graded(path, folder, GRADABLE, path.name)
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
