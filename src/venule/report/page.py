"""The report's page."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from venule.columns import Column
from venule.io.files import replacing


def write_report(
    out: Path,
    rows: Iterable[dict],
    columns: Sequence[Column],
    manifest_columns: Sequence[str],
    record: dict,
) -> Path:
    index = Path(out, "report", "index.html")
    with replacing(index) as scratch:
        scratch.write_text(
            f"<!doctype html><title>venule</title>{sum(1 for _ in rows)} photographs"
        )
    return index
