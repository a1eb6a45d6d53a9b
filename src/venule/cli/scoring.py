"""`venule evaluate av` and `venule evaluate landmarks`."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from venule.cli.app import Device, evaluate, progress_bar
from venule.errors import UsageError

if TYPE_CHECKING:
    from venule.evaluation.intervals import Ratios

ModelFolder = Annotated[Path | None, typer.Option(help="A model folder, if not the bundled one.")]
Out = Annotated[Path | None, typer.Option("--out", "-o", help="Also write the scores as JSON.")]


@evaluate.command()
def av(
    folders: Annotated[
        list[Path], typer.Argument(help="Each with images/, labels/ and, if known, field/.")
    ],
    model: ModelFolder = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Score these saved label images instead of a model.")
    ] = None,
    probabilities: Annotated[
        bool,
        typer.Option(
            "--probabilities", help="The saved red, green and blue are artery, vein and vessel."
        ),
    ] = False,
    flips: Annotated[bool, typer.Option("--flips", help="Average four mirror images.")] = False,
    stitch: Annotated[
        bool, typer.Option("--stitch", help="Stitch patches at a stride of 50, as the paper does.")
    ] = False,
    device: Device = Device.CPU,
    out: Out = None,
) -> None:
    """Score an artery/vein model, or any tool's saved predictions."""
    from venule.evaluation.av import score_model, score_saved
    from venule.models import load_model

    if predictions is None:
        if probabilities:
            raise UsageError("--probabilities describes saved files: give --predictions too")
        loaded = load_model("av", model, device.value)
        _show(folders, lambda folder: score_model(folder, loaded, flips=flips, stitch=stitch), out)
    elif model or flips or stitch:
        raise UsageError("--predictions runs no model: leave out --model, --flips and --stitch")
    else:
        _show(folders, lambda folder: score_saved(folder, predictions, soft=probabilities), out)


@evaluate.command()
def landmarks(
    folders: Annotated[
        list[Path], typer.Argument(help="Each with images/, and labels.csv or disc/ (and cup/).")
    ],
    model: ModelFolder = None,
    device: Device = Device.CPU,
    out: Out = None,
) -> None:
    """Score a model of the disc, the cup and the fovea."""
    from venule.evaluation.landmarks import score_model
    from venule.models import load_model

    loaded = load_model("landmarks", model, device.value)
    _show(folders, lambda folder: score_model(folder, loaded), out)


def _show(
    folders: list[Path], score: Callable[[Path], Iterable["Ratios"]], out: Path | None
) -> None:
    from venule.evaluation.intervals import pooled
    from venule.io.files import replacing

    if out and out.is_dir():
        raise UsageError(f"{out} is a folder: --out names a JSON file")
    results = {}
    for folder in folders:
        with progress_bar() as progress:
            photographs = list(progress.track(score(folder), description="Scoring"))
        estimates = pooled(photographs)
        typer.echo(f"{folder}: {len(photographs)} photographs, with 95 % bootstrap intervals")
        for name, estimate in estimates.items():
            factor, unit = (1, " ") if name.startswith("betti") else (100, "%")
            value, low, high = (factor * each for each in asdict(estimate).values())
            typer.echo(f"  {name:32}{value:7.2f} {unit}  ({low:.2f} to {high:.2f})")
        scores = {name: asdict(estimate) for name, estimate in estimates.items()}
        results[str(folder)] = {"photographs": len(photographs), **scores}
    if out:
        with replacing(out) as scratch:
            scratch.write_text(json.dumps(results, indent=2) + "\n")
