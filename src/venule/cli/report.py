"""`venule report`."""

from pathlib import Path
from typing import Annotated

import typer

from venule.cli.app import app
from venule.cli.running import say


@app.command()
def report(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A result folder.")],
    verdicts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="CSV",
            help="Verdicts downloaded from the report; may be repeated. They become the columns "
            "excluded and reviewer_note; no measurement is deleted.",
        ),
    ] = None,
) -> None:
    """Rebuild the report and the tables from a folder's stored results."""
    from venule.cohort import rebuild

    summary = rebuild(out, verdicts or [])
    index = summary.report or "none, as this folder holds no photographs"
    say([*summary.notes, f"Results: {out / 'results.csv'}", f"Report: {index}"])
