"""The report's page, and the folder of data and scripts behind it."""

import os
import shutil
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from venule.columns import Column
from venule.drawing.pictures import VESSEL_KINDS
from venule.io.files import replacing
from venule.report import attention, summary
from venule.report.assets import asset_key
from venule.report.attention import Flagged
from venule.report.sheet import PAGE_ROWS, Sheet, Text, gather, write_sheet

HERE = Path(__file__).parent
FIRST_CARDS = 4
SHOWN_APART = {"image", "excluded", "reviewer_note"}


def write_report(
    out: Path,
    rows: Iterable[dict],
    columns: Sequence[Column],
    manifest_columns: Sequence[str],
    record: dict,
) -> Path:
    """Write OUT/report/index.html from the rows of the results, which are read once."""
    catalogue = {column.name: column for column in columns}
    for name in manifest_columns:
        catalogue.setdefault(name, Column(name, str, "", "From the manifest."))
    sheet = gather(rows, list(catalogue.values()))
    main = summary.main_measures(sheet)
    flagged = [attention.outliers(sheet, [catalogue[name] for name in main])] if main else []
    if any(sheet.filled(name).any() for name in attention.DOUBT_COLUMNS):
        flagged.append(attention.doubtful_calls(sheet))
    if sheet.filled("quality_score").any():
        flagged.append(attention.borderline_quality(sheet, record.get("quality_threshold", 0.5)))

    folder = Path(out, "report")
    # Each build has its own folder: a page left open must never read another build's rows, and a
    # build that is cut short must leave the last one whole.
    build = folder / f"build-{uuid.uuid4().hex[:8]}"
    sheet = _with_page_columns(sheet, flagged, folder / "photos")
    data = {
        "data": build.name,
        "review_id": _review_id(Path(out)),
        "page_rows": PAGE_ROWS,
        "columns": _described(sheet, catalogue, main, manifest_columns),
        "attention": [_preview(each) for each in flagged],
        **summary.figures(sheet, main),
    }
    write_sheet(sheet, build)
    (build / "static").mkdir()
    for file in (HERE / "static").iterdir():
        shutil.copyfile(file, build / "static" / file.name)
    with replacing(folder / "index.html") as scratch:
        page = _render(data, outcomes=summary.outcomes(sheet), record=record, measured=bool(main))
        scratch.write_text(page, "utf-8", errors="backslashreplace")
    for old in set(folder.glob("build-*")) - {build}:
        shutil.rmtree(old)
    return folder / "index.html"


def _review_id(out: Path) -> str:
    """Names the folder's verdicts in a browser. It lies outside report/, which may be deleted."""
    path = out / ".review-id"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_text(uuid.uuid4().hex)
    return path.read_text()


def _with_page_columns(sheet: Sheet, flagged: Sequence[Flagged], photos: Path) -> Sheet:
    """Add what only the page needs: each row's files, and its rank and reason in each list."""
    pictured = {name[:-3] for *_, names in os.walk(photos) for name in names if name[-3:] == ".js"}
    images = sheet.text("image")
    keys = (asset_key(images[row]) for row in range(sheet.size))
    numbers = dict(sheet.numbers)
    texts = sheet.texts | {"venule:key": Text.of(key if key in pictured else "" for key in keys)}
    for each in flagged:
        ranks = numbers[f"venule:{each.kind}"] = np.full(sheet.size, np.nan, np.float32)
        ranks[list(each.why)] = np.arange(len(each.why)) + 1
        reasons = (each.why.get(row, "") for row in range(sheet.size))
        texts[f"venule:{each.kind}:why"] = Text.of(reasons)
    return Sheet(sheet.size, numbers, texts)


def _described(
    sheet: Sheet, catalogue: dict[str, Column], main: Sequence[str], manifest: Sequence[str]
) -> list[dict]:
    """Each column's place among the files, and its wording. A wholly blank one is in no group."""
    places = {
        name: {"name": name, "kind": kind, "index": index}
        for kind, names in (("float", sheet.numbers), ("text", sheet.texts))
        for index, name in enumerate(names)
    }
    used = {name for name in sheet.numbers if sheet.filled(name).any()}
    used |= {name for name, text in sheet.texts.items() if text.codes.any()}
    described = [
        places.pop(name)
        | {
            "title": name if name in manifest else column.title,
            "unit": column.short_unit,
            "definition": column.definition,
            "group": _group(column, main, manifest) if name in used else None,
            **({"kind": "int"} if column.type is int else {}),
        }
        for name, column in ({name: catalogue[name] for name in main} | catalogue).items()
    ]
    return [*described, *places.values()]


def _group(column: Column, main: Sequence[str], manifest: Sequence[str]) -> str | None:
    """The heading under which a column stands; None if the page has its own place for it."""
    if column.name in SHOWN_APART:
        return None
    if column.name in main:
        return "Main measures"
    return "Manifest" if column.name in manifest else column.group


def _preview(flagged: Flagged) -> dict:
    first = list(flagged.why.items())[:FIRST_CARDS]
    words = {"kind": flagged.kind, "title": flagged.title, "rule": flagged.rule}
    return words | {"count": len(flagged.why), "first": first}


def _render(data: dict, **context: object) -> str:
    import jinja2  # workers write pictures only, and need not load it

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["whole"] = "{:,}".format
    colours = {kind: colour for kind, (_, colour) in VESSEL_KINDS.items()}
    return environment.get_template("index.html").render(summary=data, colours=colours, **context)
