"""`venule train`: av, landmarks and quality."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from venule.cli.app import Device, progress_bar, train
from venule.cli.grades import (
    FOLDERS_HELP,
    RATES,
    Gradable,
    Labels,
    print_table,
    read_graded,
    tracking,
)
from venule.errors import MissingExtraError, UsageError

if TYPE_CHECKING:
    from venule.models import Model
    from venule.training.loop import Scores, TrainingRun

FINE_TUNING_STEPS, FINE_TUNING_RATE = 500, 5e-4
REFINED_STEPS, TR_GAN_STEPS, LANDMARK_STEPS, GATE_STEPS = 12_000, 30_000, 5_000, 3_000


class VesselRecipe(StrEnum):
    REFINED = "refined"
    PAPER = "paper"


class QualityRecipe(StrEnum):
    PAPER = "paper"
    GATE = "gate"


class Stage(StrEnum):
    SEGMENTER = "segmenter"
    REFINER = "refiner"


class DiscriminatorKind(StrEnum):
    NONE = "none"
    ORDINARY = "ordinary"
    RANKING = "ranking"


Out = Annotated[
    Path, typer.Option("--out", "-o", help="The model's folder. A killed run resumes from it.")
]
Start = Annotated[
    str | None,
    typer.Option("--from", metavar="MODEL", help="Train on from a model folder, or 'bundled'."),
]
Steps = Annotated[int | None, typer.Option(min=1, help="The recipe's own, or 500 with --from.")]
Rate = Annotated[float | None, typer.Option(min=0, help="The recipe's own; lower with --from.")]
Seed = Annotated[int, typer.Option(min=0)]
KeepLast = Annotated[
    bool, typer.Option("--keep-last", help="Keep the last weights, not those that validate best.")
]


@train.command()
def av(
    folders: Annotated[list[Path], typer.Argument(help="Each with images/ and labels/.")],
    out: Out,
    recipe: Annotated[
        VesselRecipe, typer.Option(help="The bundled model's, or TR-GAN as published.")
    ] = VesselRecipe.REFINED,
    start: Start = None,
    steps: Steps = None,
    learning_rate: Rate = None,
    stage: Annotated[Stage | None, typer.Option(help="Only this stage of 'refined'.")] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="It labels --unlabelled and --rough folders, in place of --from."
        ),
    ] = None,
    large: Annotated[
        bool, typer.Option("--large", help="Networks of five times the cost, to serve as teacher.")
    ] = False,
    batch: Annotated[
        int | None, typer.Option(min=4, help="Patches in a step: 4, or a multiple for a GPU.")
    ] = None,
    patch: Annotated[
        int | None,
        typer.Option(min=64, max=1024, help="The segmenter's patch: 320 px, or a multiple of 32."),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None,
        typer.Option(help="Photographs for the teacher to label. Repeat the option for more."),
    ] = None,
    widen: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FOLDER=A,V",
            help="Scale the widths of one folder's artery and vein labels, to match the others'.",
        ),
    ] = None,
    rough: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER",
            help="Take only the kinds from this folder's labels; the teacher draws the vessels.",
        ),
    ] = None,
    discriminator: Annotated[
        DiscriminatorKind | None, typer.Option(help="'ranking' with --recipe paper, else 'none'.")
    ] = None,
    triplet: Annotated[
        bool | None, typer.Option(help="The triplet loss: on with --recipe paper, else off.")
    ] = None,
    feature_network: Annotated[
        str, typer.Option(help="The triplet loss's pretrained network, by its timm name.")
    ] = "vgg19.tv_in1k",
    adversarial_weight: Annotated[
        float, typer.Option(min=0, help="Of the discriminator's verdict. The paper has 0.2.")
    ] = 0.02,
    seed: Seed = 0,
    device: Device = Device.CPU,
    keep_last: KeepLast = False,
    compiled: Annotated[
        bool,
        typer.Option("--compile", help="Speed up a long run's segmenter. Needs a C++ compiler."),
    ] = False,
) -> None:
    """Train an artery/vein model."""
    paper = recipe is VesselRecipe.PAPER
    refined_only = {
        "--stage": stage,
        "--teacher": teacher,
        "--large": large,
        "--batch": batch,
        "--patch": patch,
        "--unlabelled": unlabelled,
        "--widen": widen,
        "--rough": rough,
        "--compile": compiled,
    }
    if paper and (given := [name for name, value in refined_only.items() if value]):
        raise UsageError(f"{given[0]} goes with --recipe refined")
    if teacher and not (unlabelled or rough):
        raise UsageError("--teacher needs photographs to label: give --unlabelled or --rough")
    if others := set(rough or ()) - set(folders):
        raise UsageError(f"--rough takes one of the training folders, not {others.pop()}")
    widths = dict(_width_factors(text, folders) for text in widen or ())
    if start and not paper:
        learning_rate = learning_rate or FINE_TUNING_RATE
    steps = steps or (FINE_TUNING_STEPS if start else TR_GAN_STEPS if paper else REFINED_STEPS)
    with _training_run(
        out, steps, seed, device.value, learning_rate, keep_last=keep_last, compiled=compiled
    ) as run:
        from venule.training.av.examples import VesselFolders
        from venule.training.av.recipes import STAGES, RefinedRecipe, train_paper, train_refined
        from venule.training.av.sizes import LARGE, SMALL, Batch
        from venule.training.av.topology import Topology

        topology = Topology(
            str(discriminator or ("ranking" if paper else "none")),
            paper if triplet is None else triplet,
            feature_network,
            adversarial_weight,
        )
        model = _starting_model("av", start)
        if paper:
            scores = train_paper(folders, run, topology, model)
        else:
            stages = [stage] if stage else STAGES
            examples = VesselFolders(folders, unlabelled or (), widths, rough or ())
            drawn = Batch(batch or Batch.patches, patch or Batch.side_px)
            choices = RefinedRecipe(topology, stages, LARGE if large else SMALL, drawn)
            scores = train_refined(examples, run, choices, model, _starting_model("av", teacher))
    _announce(out, scores)


@train.command()
def landmarks(
    folders: Annotated[
        list[Path], typer.Argument(help="Each with images/, and labels.csv or disc/ (and cup/).")
    ],
    out: Out,
    start: Start = None,
    steps: Steps = None,
    learning_rate: Rate = None,
    seed: Seed = 0,
    device: Device = Device.CPU,
    keep_last: KeepLast = False,
) -> None:
    """Train a model of the disc, the cup and the fovea."""
    if start:
        learning_rate = learning_rate or FINE_TUNING_RATE
    steps = steps or (FINE_TUNING_STEPS if start else LANDMARK_STEPS)
    with _training_run(out, steps, seed, device.value, learning_rate, keep_last=keep_last) as run:
        from venule.training.landmarks.recipe import train_landmarks

        scores = train_landmarks(folders, run, _starting_model("landmarks", start))
    _announce(out, scores)


@train.command()
def quality(
    folders: Annotated[list[Path], typer.Argument(help=FOLDERS_HELP)],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model's folder.")],
    labels: Labels = None,
    recipe: Annotated[
        QualityRecipe,
        typer.Option(
            help="The study of the descriptors alone, or the bundled gate's, which needs torch."
        ),
    ] = QualityRecipe.PAPER,
    gradable: Gradable = None,
    start: Start = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help=f"{GATE_STEPS} for the gate, or 500 with --from.")
    ] = None,
    seed: Seed = 0,
    device: Device = Device.CPU,
) -> None:
    """Train a quality model on photographs graded good, usable or reject."""
    if recipe is QualityRecipe.PAPER and (gradable or start or steps or device is not Device.CPU):
        raise UsageError("--gradable, --from, --steps and --device go with --recipe gate")
    graded = read_graded(folders, labels, gradable)
    if recipe is QualityRecipe.GATE:
        with _training_run(
            out,
            steps or (FINE_TUNING_STEPS if start else GATE_STEPS),
            seed,
            device.value,
            None,
            keep_last=True,
        ) as run:
            from venule.training.quality.gate import train_gate

            scores = train_gate(graded, run, _starting_model("quality", start))
        return _announce(out, scores)
    from venule.training.quality.paper import train_paper

    with tracking() as track:
        study = train_paper(graded, out, seed, shlex.join(["venule", *sys.argv[1:]]), track)
    for task, result in study.items():
        print_table(f"{task}: cross-validated", result["compared"], ("auc", "accuracy", *RATES))
        tuned = {
            f"{name}, {part}": each[part]
            for name, each in result["tuned"].items()
            for part in ("train", "test")
        }
        print_table(f"{task}: tuned", tuned, ("auc", "accuracy", *RATES, "mcc"))
        classes = result["held_out"]["classes"]
        print_table(f"{task}: logistic regression, test", classes, (*RATES, "count"))
    typer.echo(f"The model, its card and the study are in {out}")


@contextmanager
def _training_run(
    out: Path,
    steps: int,
    seed: int,
    device: str,
    rate: float | None,
    *,
    keep_last: bool,
    compiled: bool = False,
) -> Iterator[TrainingRun]:
    if not all(map(find_spec, ("torch", "timm", "onnx", "onnxscript"))):
        raise MissingExtraError("Training a network", "train")
    from venule.training.loop import TrainingRun

    with progress_bar() as progress:
        bar = progress.add_task("Checking the folders", total=None)

        def on_step(name: str, step: int, steps: int, best: Scores) -> None:
            progress.update(bar, description=f"{name} {_words(best)}", completed=step, total=steps)

        command = shlex.join(["venule", *sys.argv[1:]])
        yield TrainingRun(
            out,
            steps,
            seed,
            device,
            rate,
            keep_last=keep_last,
            compiled=compiled,
            command=command,
            on_step=on_step,
        )


def _width_factors(text: str, folders: list[Path]) -> tuple[Path, tuple[float, float]]:
    match = re.fullmatch(r"(.+)=(\d\.?\d*),(\d\.?\d*)", text)
    if not match or Path(match[1]) not in folders:
        raise UsageError(f"--widen takes a training folder, as in FOLDER=1.3,0.9; not {text!r}")
    return Path(match[1]), (float(match[2]), float(match[3]))


def _starting_model(kind: str, start: str | None) -> Model | None:
    from venule.models import load_model

    return load_model(kind, None if start == "bundled" else start) if start else None


def _words(scores: Scores) -> str:
    return ", ".join(f"{name} {score:.3f}" for name, score in scores.items())


def _announce(out: Path, scores: Scores) -> None:
    typer.echo(f"Validation: {_words(scores)}\nThe model, its card and its curves are in {out}")
