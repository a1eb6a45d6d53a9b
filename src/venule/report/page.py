"""The report's page, and the folder of data behind it."""

import os
import shutil
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from venule.biomarkers import MAIN
from venule.biomarkers.regions import ZONE_B, ZONE_C
from venule.columns import Column
from venule.drawing.pictures import VESSEL_KINDS
from venule.io.files import replacing
from venule.report import attention, summary, visits
from venule.report.assets import asset_key
from venule.report.attention import Flagged
from venule.report.catalogue import describe_columns, measure_groups, text_orders
from venule.report.cells import PAGE_COLUMNS, page_cells
from venule.report.folder import STATIC, TEMPLATES, page_version, study_id
from venule.report.parts import PAGE_ROWS, write_parts
from venule.report.scripts import import_map
from venule.report.table import gather

FIRST_CARDS = 4
INTERVAL_ERRORS = 1.96  # standard errors to either side that hold 95 %


def write_page(
    out: Path,
    rows: Iterable[dict],
    columns: Sequence[Column],
    manifest_columns: Sequence[str],
    record: dict,
) -> Path:
    """The work of `venule.report.write_report`."""
    catalogue = {column.name: column for column in (*columns, *PAGE_COLUMNS, *visits.VISIT_COLUMNS)}
    for name in manifest_columns:
        catalogue.setdefault(name, Column(name, str, "", "From the manifest."))
    measuring = any(name in catalogue and name not in manifest_columns for name in MAIN)
    rows = (row | page_cells(row, measuring=measuring) for row in rows)
    table = gather(rows, list(catalogue.values()))
    table["venule:cause"] = summary.common_causes(table)
    main = summary.main_measures(table)
    # A run that measures rejects by the score only if the user has set a threshold.
    threshold = (record.get("settings", {}) if measuring else record).get("quality_threshold")
    misfiled = visits.misfiled(table)
    flagged = misfiled + attention.lists(table, [catalogue[name] for name in main], threshold)

    folder = Path(out, "report")
    table["venule:key"] = _asset_keys(table["image"], folder / "photos")
    table["venule:next"] = _ranks(attention.review_order(table, misfiled), len(table))
    for each in flagged:
        table[f"venule:{each.kind}"] = _ranks(list(each.why), len(table))
        why = pd.Series(each.why, dtype=object).reindex(table.index, fill_value="")
        table[f"venule:{each.kind}:why"] = why.astype("category")
    orders = text_orders(table, manifest_columns)
    described = describe_columns(table, catalogue, main, manifest_columns, orders)
    # Each build has its own folder: a page left open must never read another build's rows, and a
    # build that is cut short must leave the last one whole.
    build = folder / f"build-{uuid.uuid4().hex[:8]}"
    data = {
        "build": build.name,
        "study": study_id(out),
        "page_rows": PAGE_ROWS,
        "columns": described,
        "measure_groups": measure_groups(described),
        "zones": {zone.name: (zone.inner, zone.outer) for zone in (ZONE_B, ZONE_C)},
        "interval_errors": INTERVAL_ERRORS,
        "attention": [_preview(each) for each in flagged],
        **summary.figures(table, main),
    }
    write_parts(table, orders, build)
    for style in STATIC.glob("*.css"):
        shutil.copyfile(style, build / style.name)
    page = _render(data, outcomes=summary.outcomes(table), record=record, measuring=measuring)
    with replacing(folder / "index.html") as scratch:
        scratch.write_text(page, "utf-8", errors="backslashreplace")
    for old in set(folder.glob("build-*")) - {build}:
        shutil.rmtree(old)
    return folder / "index.html"


def _asset_keys(images: pd.Series, photos: Path) -> pd.Categorical:
    """What each row's files are called; blank for a row that has none."""
    pictured = {name[:-3] for *_, names in os.walk(photos) for name in names if name[-3:] == ".js"}
    return pd.Categorical([key if key in pictured else "" for key in map(asset_key, images)])


def _ranks(rows: list[int], size: int) -> np.ndarray:
    """Each row's place in a list, from 1; NaN for those that are not in it."""
    ranks = np.full(size, np.nan, np.float32)
    ranks[rows] = np.arange(len(rows)) + 1
    return ranks


def _preview(flagged: Flagged) -> dict:
    first = list(flagged.why.items())[:FIRST_CARDS]
    words = {name: getattr(flagged, name) for name in ("kind", "title", "rule", "if_empty")}
    return words | {"count": len(flagged.why), "first": first}


def _render(data: dict, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["whole"] = "{:,}".format
    return environment.get_template("index.html").render(
        summary=data,
        colours={kind: colour for kind, (_, colour) in VESSEL_KINDS.items()},
        styles=sorted(path.name for path in STATIC.glob("*.css")),
        import_map=import_map(STATIC),
        page_version=page_version(),
        **context,
    )
