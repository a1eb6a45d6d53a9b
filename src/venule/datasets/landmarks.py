"""Folders of landmark labels: `images/`, with `labels.csv`, `disc/` and `cup/` as far as known."""

from dataclasses import dataclass
from pathlib import Path

from venule.datasets.folders import list_images, match_masks
from venule.errors import UsageError
from venule.geometry import Point
from venule.io.tables import Row, read_table


@dataclass(frozen=True)
class LandmarkLabels:
    image: Path
    disc: Point | None
    fovea: Point | None
    disc_mask: Path | None
    cup_mask: Path | None


def read_landmark_labels(folder: Path) -> list[LandmarkLabels]:
    images = list_images(folder / "images")
    table = folder / "labels.csv"
    if not table.exists() and not (folder / "disc").is_dir():
        raise UsageError(f"{folder} has neither labels.csv nor a folder disc/ of masks")
    points = _read_points(table, images) if table.exists() else {}
    discs, cups = (
        match_masks(images, folder / name) if (folder / name).is_dir() else [None] * len(images)
        for name in ("disc", "cup")
    )
    return [
        LandmarkLabels(image, *points.get(image.name, (None, None)), disc, cup)
        for image, disc, cup in zip(images, discs, cups, strict=True)
    ]


def _read_points(path: Path, images: list[Path]) -> dict[str, tuple[Point | None, Point | None]]:
    table = read_table(path, required=("image", "disc_x", "disc_y", "fovea_x", "fovea_y"))

    def point(row: Row, name: str) -> Point | None:
        x, y = table.number(row, f"{name}_x"), table.number(row, f"{name}_y")
        if (x is None) != (y is None):
            raise UsageError(f"{path}: {row['image']} has only one of {name}_x and {name}_y")
        return None if x is None or y is None else Point(x, y)

    points = {row["image"]: (point(row, "disc"), point(row, "fovea")) for row in table.rows}
    if len(points) < len(table.rows):
        raise UsageError(f"{path} names an image more than once")
    if unmatched := sorted(points.keys() ^ {image.name for image in images}):
        names = ", ".join(map(repr, unmatched[:5]))
        raise UsageError(f"{path} and images/ do not both have: {names}")
    return points
