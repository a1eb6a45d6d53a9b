"""`venule erase`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from venule.cli.app import app
from venule.cli.running import say


@app.command()
def erase(
    out: Annotated[Path, Argument(metavar="OUT", help="A result folder.")],
    participant: Annotated[
        list[str] | None, Option(metavar="ID", help="As in the manifest. May be repeated.")
    ] = None,
    image: Annotated[
        list[str] | None, Option(metavar="NAME", help="As in results.csv. May be repeated.")
    ] = None,
    departed: Annotated[
        bool, Option("--departed", help="Every photograph that the last run did not have.")
    ] = False,
) -> None:
    """Erase participants or photographs from a whole result folder, for good."""
    from venule import cohort

    erased = cohort.erase(out, participant or (), image or (), departed=departed)
    lines = [f"Erased from {out}: {len(erased.names)}.", *(f"  {name}" for name in erased.names)]
    if erased.still_there:
        lines.append("Remove these photographs yourself, or the next run analyses them again:")
        lines += (f"  {path}" for path in erased.still_there)
    say(lines)
