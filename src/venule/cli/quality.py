"""`venule train quality` and `venule evaluate quality`."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from venule.cli.app import Device, evaluate, progress_bar, train
from venule.cli.networks import Seed, announce, training_run
from venule.errors import UsageError

if TYPE_CHECKING:
    from venule.datasets.grades import Graded, Track

GATE_STEPS = 3000
RATES = ("precision", "recall", "f1")


class Recipe(StrEnum):
    PAPER = "paper"
    GATE = "gate"


FOLDERS_HELP = "Each with labels.csv (image, grade, patient); photographs beside it or in images/."
Labels = Annotated[Path | None, typer.Option(help="A table to read in place of labels.csv.")]
Gradable = Annotated[
    list[Path] | None,
    typer.Option(help="A folder without labels, all gradable. Repeat the option for more."),
]


@train.command("quality")
def train_quality(
    folders: Annotated[list[Path], typer.Argument(help=FOLDERS_HELP)],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model's folder.")],
    labels: Labels = None,
    recipe: Annotated[
        Recipe, typer.Option(help="The paper's study, or the bundled gate's, which needs torch.")
    ] = Recipe.PAPER,
    gradable: Gradable = None,
    steps: Annotated[int | None, typer.Option(min=1, help=f"{GATE_STEPS} for the gate.")] = None,
    seed: Seed = 0,
    device: Device = Device.CPU,
) -> None:
    """Train a quality model on photographs graded good, usable or reject."""
    if recipe is Recipe.PAPER and (gradable or steps or device is not Device.CPU):
        raise UsageError("--gradable, --steps and --device go with --recipe gate")
    graded = _read(folders, labels, gradable)
    if recipe is Recipe.GATE:
        with training_run(
            out, steps or GATE_STEPS, seed, device.value, None, keep_last=True
        ) as run:
            from venule.training.quality.gate import train_gate

            scores = train_gate(graded, run)
        return announce(out, scores)
    from venule.training.quality.paper import train_paper

    with _tracking() as track:
        study = train_paper(graded, out, seed, shlex.join(["venule", *sys.argv[1:]]), track)
    for task, result in study.items():
        _print(f"{task}: cross-validated", result["compared"], ("auc", "accuracy", *RATES))
        tuned = {
            f"{name}, {part}": each[part]
            for name, each in result["tuned"].items()
            for part in ("train", "test")
        }
        _print(f"{task}: tuned", tuned, ("auc", "accuracy", *RATES, "mcc"))
        classes = result["held_out"]["classes"]
        _print(f"{task}: logistic regression, test", classes, (*RATES, "count"))
    typer.echo(f"The model, its card and the study are in {out}")


@evaluate.command("quality")
def evaluate_quality(
    folders: Annotated[list[Path] | None, typer.Argument(help=FOLDERS_HELP)] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="For the calls, the curves and the sheets.")
    ] = None,
    labels: Labels = None,
    gradable: Gradable = None,
    model: Annotated[
        str | None, typer.Option(help="A model folder, or 'paper'. The bundled gate by default.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The model's own by default.")
    ] = None,
    device: Device = Device.CPU,
) -> None:
    """Score a quality model against graded photographs."""
    from venule.evaluation.quality.scoring import (
        check_out,
        make_calls,
        score_calls,
        write_evaluation,
    )
    from venule.models import load_model

    graded, gate = (
        _read(folders or [], labels, gradable),
        load_model("quality", model, device.value),
    )
    if out:
        check_out(out)
    with _tracking() as track:
        calls = make_calls(graded, gate, threshold, track)
    scores = score_calls(calls)
    if tasks := scores["tasks"]:
        names = ("count", "accuracy", "balanced_accuracy", *RATES, "auc", "mcc")
        _print("Metrics", {name: {task: tasks[task][name] for task in tasks} for name in names})
    _print("Labels (rows) and calls", scores["grades"])
    typer.echo(f"Kept {scores['kept']:.1%}; calibration error {scores['calibration_error']:.3f}")
    if out:
        write_evaluation(calls, scores, out)
        typer.echo(f"The calls, the curves and the sheets are in {out}")


def _read(folders: list[Path], labels: Path | None, gradable: list[Path] | None) -> list["Graded"]:
    from venule.datasets.grades import read_gradable, read_grades

    if not (folders or gradable):
        raise UsageError("give a folder of graded photographs, or --gradable")
    return read_grades(folders, labels) + read_gradable(gradable or [])


@contextmanager
def _tracking() -> Iterator["Track"]:
    with progress_bar() as progress:
        bar = progress.add_task("")

        def track(items: Sequence, description: str) -> Iterator:
            for done, item in enumerate(items):
                progress.update(bar, description=description, completed=done, total=len(items))
                yield item

        yield track


def _print(title: str, rows: Mapping[str, Mapping[str, Any]], names: Sequence[str] = ()) -> None:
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
