"""The command tree, and what all commands share. Commands import their work when they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import venule

if TYPE_CHECKING:
    from rich.progress import Progress

app = typer.Typer(
    help="Colour fundus photographs to quality grades, arteries and veins, and biomarkers. "
    "For research, not diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # its tables leave the help a quarter of an 80-column terminal
    pretty_exceptions_enable=False,
)
train = typer.Typer(help="Train a model on your own labels.", no_args_is_help=True)
evaluate = typer.Typer(help="Score a model against labels.", no_args_is_help=True)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"venule {venule.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress display on standard error that leaves nothing behind."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield progress
