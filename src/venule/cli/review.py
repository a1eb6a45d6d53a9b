"""`venule review`."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from venule.cli.app import app
from venule.cli.running import say


@app.command()
def review(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A result folder.")],
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Stored with each change. By default, your login name."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="By default, any that is free.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address, as on a cluster.")
    ] = False,
) -> None:
    """Correct vessels, discs and foveas by clicking, in the report, on this machine only."""
    from venule.review.serving import serve

    serve(
        out, reviewer or _login_name(), port, browser=not no_browser, say=lambda line: say([line])
    )
    say([f"Results: {out / 'results.csv'}"])


def _login_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # as in a container whose user has no name
        raise typer.BadParameter("say who is reviewing", param_hint="--reviewer") from None
