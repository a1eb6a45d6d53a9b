"""`venule report`."""

from pathlib import Path
from typing import Annotated

import typer

from venule.cli.app import app


@app.command()
def report(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A result folder.")],
    verdicts: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="Verdicts downloaded from the report. They become the columns "
            "excluded and reviewer_note; no measurement is deleted.",
        ),
    ] = None,
) -> None:
    """Rebuild the report and the tables from a folder's stored results."""
    from venule.cohort import rebuild

    index = rebuild(out, [verdicts] if verdicts else []).report
    typer.echo(f"Results: {out / 'results.csv'}")
    typer.echo(f"Report: {index or 'none, as this folder holds no photographs'}")
