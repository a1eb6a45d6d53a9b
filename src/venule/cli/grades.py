"""What training and scoring a quality model share: options, reading and printed tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from venule.cli.app import progress_bar
from venule.errors import UsageError

if TYPE_CHECKING:
    from venule.datasets.grades import Graded, Track

RATES = ("precision", "recall", "f1")
FOLDERS_HELP = "Each with labels.csv (image, grade, patient); photographs beside it or in images/."
Labels = Annotated[Path | None, typer.Option(help="A table to read in place of labels.csv.")]
Gradable = Annotated[
    list[Path] | None,
    typer.Option(help="A folder without labels, all gradable. Repeat the option for more."),
]


def read_graded(
    folders: list[Path], labels: Path | None, gradable: list[Path] | None
) -> list[Graded]:
    from venule.datasets.grades import read_gradable, read_grades

    if not (folders or gradable):
        raise UsageError("give a folder of graded photographs, or --gradable")
    return read_grades(folders, labels) + read_gradable(gradable or [])


@contextmanager
def tracking() -> Iterator[Track]:
    with progress_bar() as progress:
        bar = progress.add_task("")

        def track(items: Sequence, description: str) -> Iterator:
            for done, item in enumerate(items):
                progress.update(bar, description=description, completed=done, total=len(items))
                yield item

        yield track


def print_table(
    title: str, rows: Mapping[str, Mapping[str, Any]], names: Sequence[str] = ()
) -> None:
    import rich
    from rich import box
    from rich.table import Column, Table

    names = names or list(next(iter(rows.values())))
    columns = (Column(name, justify="right") for name in names)
    table = Table("", *columns, title=title, title_justify="left", box=box.SIMPLE, pad_edge=False)
    for label, row in rows.items():
        cells = (f"{row[name]:{'d' if isinstance(row[name], int) else '.3f'}}" for name in names)
        table.add_row(label, *cells)
    rich.print(table)
