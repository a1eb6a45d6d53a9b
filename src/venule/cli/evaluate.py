"""`venule evaluate`: av, landmarks, quality and repeats."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, astuple
from functools import partial
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Annotated

import typer

from venule.cli.app import Device, evaluate, progress_bar
from venule.cli.grades import (
    FOLDERS_HELP,
    RATES,
    Gradable,
    Labels,
    print_table,
    read_graded,
    tracking,
)
from venule.cli.options import Jobs
from venule.cli.running import say
from venule.errors import UsageError

if TYPE_CHECKING:
    from venule.evaluation.intervals import Ratios
    from venule.evaluation.repeat_studies import Study

# For each score of repeatability: its heading, what it is multiplied by, and its decimals.
REPEAT_SCORES = {
    "given": ("Given, %", 100, 0),
    "icc": ("ICC", 1, 2),
    "cv": ("Within-eye CV, %", 100, 1),
    "within_interval": ("In 95 % interval, %", 100, 0),
    "error_ratio": ("Least sure / surest", 1, 1),
}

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
        bool, typer.Option("--stitch", help="Stitch patches at a stride of 50, as TR-GAN does.")
    ] = False,
    haze: Annotated[
        bool, typer.Option("--haze", help="Show the model each photograph through a cataract.")
    ] = False,
    width_change: Annotated[
        bool, typer.Option("--width-change", help="Also score how CRAE follows a drawn change.")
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
        score = partial(
            score_model,
            model=loaded,
            flips=flips,
            stitch=stitch,
            haze=haze,
            width_change=width_change,
        )
        _show(folders, score, out)
    elif model or flips or stitch or haze or width_change:
        raise UsageError(
            "--predictions runs no model: leave out --model, --flips, --stitch, --haze "
            "and --width-change"
        )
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


@evaluate.command()
def quality(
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
        read_graded(folders or [], labels, gradable),
        load_model("quality", model, device.value),
    )
    if out:
        check_out(out)
    with tracking() as track:
        calls = make_calls(graded, gate, threshold, track)
    scores = score_calls(calls)
    if tasks := scores["tasks"]:
        names = ("count", "accuracy", "balanced_accuracy", *RATES, "auc", "mcc")
        print_table(
            "Metrics", {name: {task: tasks[task][name] for task in tasks} for name in names}
        )
    print_table("Labels (rows) and calls", scores["grades"])
    typer.echo(f"Kept {scores['kept']:.1%}; calibration error {scores['calibration_error']:.3f}")
    if out:
        write_evaluation(calls, scores, out)
        typer.echo(f"The calls, the curves and the sheets are in {out}")


@evaluate.command()
def repeats(
    folders: Annotated[
        list[Path],
        typer.Argument(
            help="Each with images/ and a manifest.csv of image, participant and, if known, "
            "laterality; or the result folder of an analysis with such a manifest."
        ),
    ],
    out: Out = None,
    jobs: Jobs = None,
) -> None:
    """Score how well each measure repeats over photographs of one eye, pooled over the folders."""
    from venule.cohort import Workers
    from venule.evaluation.repeat_studies import check_folder, read_study
    from venule.evaluation.repeats import score_repeats

    _check_json_path(out)
    for folder in folders:
        check_folder(folder)
    with progress_bar() as bar:
        task = bar.add_task("Looking at the files", total=None)

        def progress(step: str, done: int, total: int) -> None:
            bar.update(task, description=step, completed=done, total=total)

        studies = {str(each): read_study(each, Workers(jobs), progress) for each in folders}
    counts = {name: _study_counts(name, study) for name, study in studies.items()}
    columns = {each.name: each for study in studies.values() for each in study.columns}
    scores = score_repeats([study.rows for study in studies.values()], columns.values())
    typer.echo("With 95 % intervals from resampling eyes:")
    typer.echo(f"{'':34}" + "".join(f"{title:22}" for title, *_ in REPEAT_SCORES.values()).rstrip())
    for name, estimates in scores.items():
        cells = (
            "{0:.{3}f} ({1:.{3}f} to {2:.{3}f})".format(
                *(factor * each for each in astuple(estimates[key])), decimals
            )
            if key in estimates
            else ""
            for key, (_, factor, decimals) in REPEAT_SCORES.items()
        )
        typer.echo(f"{name:33} " + " ".join(f"{cell:21}" for cell in cells).rstrip())
    _write_json({"folders": counts, "columns": scores}, out)


def _study_counts(name: str, study: Study) -> dict[str, object]:
    """Print and return a study's size, and how well its control points were registered."""
    photographs, eyes = len(study.rows), int(study.rows["eye"].nunique())
    say([f"{name}: {photographs} photographs of {eyes} eyes"])
    if errors_px := [pair.error_px for pair in study.pairs if pair.error_px is not None]:
        typer.echo(
            f"  {len(errors_px)} of {len(study.pairs)} pairs registered, with a mean error of "
            f"{mean(errors_px):.2f} px at their control points"
        )
    return {"photographs": photographs, "eyes": eyes, "registration": study.pairs}


def _show(folders: list[Path], score: Callable[[Path], Iterable[Ratios]], out: Path | None) -> None:
    from venule.evaluation.intervals import pooled

    _check_json_path(out)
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
        results[str(folder)] = {"photographs": len(photographs), **estimates}
    _write_json(results, out)


def _check_json_path(out: Path | None) -> None:
    if out and out.is_dir():
        raise UsageError(f"{out} is a folder: --out names a JSON file")


def _write_json(results: dict, out: Path | None) -> None:
    from venule.io.files import replacing

    if out:
        with replacing(out) as scratch:
            scratch.write_text(json.dumps(results, indent=2, default=asdict) + "\n")
