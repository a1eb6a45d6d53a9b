"""From a folder of repeat photographs, or its results, to what `repeats.py` scores."""

import tempfile
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import pandas as pd

from venule.analysis import Settings
from venule.cohort import Workers, analyze_paths, is_result_folder, read_eye, read_results
from venule.cohort.execution.run import Progress
from venule.cohort.results.rows import Results
from venule.cohort.store import reading
from venule.columns import PHOTOGRAPH, Column
from venule.errors import UsageError
from venule.evaluation.registration import PairScore, score_control_points
from venule.evaluation.repeats import repeat_photographs

EYES_KEPT_OPEN = 8


@dataclass(frozen=True)
class Study:
    """The repeat photographs of one folder.

    Attributes:
        rows: From `repeat_photographs`.
        columns: Its measures, their standard errors and its covariates.
        pairs: How well the pairs of its points.csv were registered, if it has one.
    """

    rows: pd.DataFrame
    columns: list[Column]
    pairs: list[PairScore]


def check_folder(folder: Path) -> None:
    """Refuse a folder that is no study, before any is analysed."""
    has_photographs = (folder / "images").is_dir() and (folder / "manifest.csv").is_file()
    if not (has_photographs or is_result_folder(folder)):
        raise UsageError(
            f"{folder} has no images/ and manifest.csv, and is no result folder of `venule analyze`"
        )


def read_study(folder: Path, workers: Workers, progress: Progress | None = None) -> Study:
    """Read a result folder; or analyse `images/` with `manifest.csv`, and keep nothing on disk."""
    if is_result_folder(folder):
        return _from_results(folder, str(folder), None)
    points = folder / "points.csv"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        analyze_paths(
            [folder / "images"],
            Path(scratch),
            Settings(),
            workers,
            manifest=folder / "manifest.csv",
            pictures=points.exists(),
            report=False,
            progress=progress,
        )
        return _from_results(Path(scratch), str(folder), points if points.exists() else None)


def _from_results(out: Path, source: str, points: Path | None) -> Study:
    rows = repeat_photographs(read_results(out), source)
    with reading(out) as store:
        columns = Results(store).columns
    measures = [each for each in columns if each.type in (float, int) and each.group != PHOTOGRAPH]
    eye_of = lru_cache(EYES_KEPT_OPEN)(partial(read_eye, out))
    return Study(rows, measures, score_control_points(points, eye_of) if points else [])
