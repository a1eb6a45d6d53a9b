"""A result folder in Python: its table, the reasons for its blanks, and one stored eye."""

import warnings
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from venule.analysis import COLUMNS, Analysis, Settings
from venule.analysis.storage import load_analysis
from venule.biomarkers import Biomarker
from venule.cohort.execution.job import Job
from venule.cohort.results.rows import TYPES, Results
from venule.cohort.store import Store, reading
from venule.cohort.store.digests import file_digest
from venule.cohort.store.paths import ANALYSIS, analysis_path
from venule.errors import UsageError
from venule.field import Retina, crop_to_field
from venule.io.images import read_photograph
from venule.reasons import Blank

if TYPE_CHECKING:
    import pandas

NOT_LOADED = Blank("not_loaded", "a result folder holds this biomarker's values, not its function")


def read_results(out: PathLike[str] | str) -> "pandas.DataFrame":
    """Read a result folder's table.

    Args:
        out: The result folder. A run may be writing to it.

    Returns:
        A row for each photograph, as in results.csv, with text exact and blanks missing.

    Example:
        >>> import venule
        >>> _ = venule.analyze_folder("examples", "results", report=False)
        >>> venule.read_results("results")[["image", "status", "laterality"]]
                image status laterality
        0  retina.jpg     ok       left
    """
    import pyarrow

    with reading(Path(out)) as store:
        results = Results(store)
        if left := store.unfinished():
            warnings.warn(f"the run in {out} is unfinished: {left} rows are missing", stacklevel=2)
        tables = [results.schema().empty_table(), *results.batches()]
    return pyarrow.concat_tables(tables).to_pandas()


def read_blanks(out: PathLike[str] | str) -> "pandas.DataFrame":
    """Read why each blank cell of a result folder's table is blank.

    Args:
        out: The result folder.

    Returns:
        A `code` and a `reason` in words for each blank cell, indexed by image and column.

    Example:
        >>> import venule
        >>> _ = venule.analyze_folder("examples", "results", report=False)
        >>> venule.read_blanks("results").loc[("retina.jpg", "crae_um"), "reason"]
        'no scale given'
    """
    import pandas

    with reading(Path(out)) as store:
        causes = pandas.DataFrame(
            Results(store).blanks(), columns=["image", "code", "reason", "column"]
        )
    return causes.explode("column").set_index(["image", "column"]).sort_index()


def read_eye(out: PathLike[str] | str, image: str) -> Analysis:
    """Open one photograph's stored analysis, with no network run and without the photograph.

    Args:
        out: A result folder of `venule analyze`.
        image: The photograph's name, as in the column `image`.

    Returns:
        What `venule.analyze` gives, corrections included, but for the probabilities. Centrelines
        and widths are rounded to 1/16 px. The photograph is read only if its pixels are asked for.

    Raises:
        UsageError: The folder has no such image, or no stored analysis of it.

    Example:
        >>> import venule
        >>> _ = venule.analyze_folder("examples", "results", report=False)
        >>> eye = venule.read_eye("results", "retina.jpg")
        >>> eye.labels.shape, len(eye.measurements.trees.vein.segments) > 20
        ((1411, 1411), True)
    """
    with reading(Path(out)) as store:
        settings = replace(Job(**store.get("job")).settings, biomarkers=_stand_ins(store))
        return stored_eye(store, image, settings)


def stored_eye(store: Store, name: str, settings: Settings) -> Analysis:
    path, stored = store.input(name).path, store.stored(name)
    if ANALYSIS not in stored.outputs.split():
        if stored.basis and stored.status == "failed":
            raise UsageError(f"{name} failed: {store.row(name)['reason']}")
        raise UsageError(f"{store.folder} has no stored analysis of {name}. Run `venule analyze`")
    analysis, _ = load_analysis(analysis_path(store.folder, name))

    @cache
    def read_retina() -> Retina:
        if not path.is_file() or file_digest(path) != stored.photograph:
            raise UsageError(
                f"{path} has moved or changed. Run `venule analyze` on where the photographs are "
                "now, with the same result folder"
            )
        return crop_to_field(read_photograph(path).rgb, analysis.field_of_view)

    findings = replace(analysis.findings, read_retina=read_retina)
    return replace(analysis, findings=findings, settings=settings)


def _stand_ins(store: Store) -> tuple[Biomarker, ...]:
    """For the folder's columns that are not venule's own. Reading runs none of a user's code."""
    known = {*(column.name for column in COLUMNS), *store.get("manifest_columns")}
    return tuple(
        Biomarker(
            each["column"],
            each["unit"],
            each["definition"],
            lambda _: NOT_LOADED,
            type=TYPES[each["type"]],
        )
        for each in store.get("columns")
        if each["column"] not in known
    )
