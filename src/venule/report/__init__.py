"""The cohort's pages, and the files that show each photograph in them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from venule.columns import Column
from venule.report.assets import asset_paths, write_assets
from venule.report.folder import study_id

__all__ = ["asset_paths", "study_id", "write_assets", "write_report"]


def write_report(
    out: Path,
    rows: Iterable[dict],
    columns: Sequence[Column],
    manifest_columns: Sequence[str],
    record: dict,
) -> Path:
    """Write the report of a result folder, around the pictures that `write_assets` put there.

    Args:
        out: The result folder.
        rows: The rows of the results, which are read once. See `cells.page_cells` for what else
            a row may hold.
        columns: The columns of the results.
        manifest_columns: The names of those that came from the manifest.
        record: How the results were made, as in record.json.

    Returns:
        The path of OUT/report/index.html.
    """
    from venule.report.page import write_page  # workers write pictures only, and need no pandas

    return write_page(out, rows, columns, manifest_columns, record)
