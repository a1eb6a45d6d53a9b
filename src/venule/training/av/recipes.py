"""Training an artery/vein model, by venule's own recipe or by TR-GAN's (Chen et al. 2020)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch

from venule.anatomy.preparation import Preparation
from venule.anatomy.vessels import PATCH_PX
from venule.datasets.folders import list_images, read_retina
from venule.errors import UsageError
from venule.models import Model
from venule.training.av.examples import VesselExample, VesselFolders, load_examples
from venule.training.av.paper import Generator, PaperTask
from venule.training.av.patches import random_patches
from venule.training.av.refiner import WIDE_PATCH_PX, Refined, RefinerTask
from venule.training.av.segmenter import SegmenterTask
from venule.training.av.sizes import SMALL, Batch, Size
from venule.training.av.topology import Topology
from venule.training.cards import training_leg, write_card
from venule.training.eight_bits import write_eight_bit_copy
from venule.training.export import export_network, load_weights
from venule.training.loop import Scores, TrainingRun, TrainingTask, fit

STAGES = ("segmenter", "refiner")
PREPARATION = Preparation("contrast", field_px=864, disc_px=104)
CALIBRATION_PATCHES = 8


@dataclass(frozen=True)
class RefinedRecipe:
    """The choices within venule's own recipe."""

    topology: Topology
    stages: Sequence[str] = STAGES
    size: Size = SMALL
    batch: Batch = field(default_factory=Batch)


def train_refined(
    folders: VesselFolders,
    run: TrainingRun,
    recipe: RefinedRecipe,
    start: Model | None = None,
    teacher: Model | None = None,
) -> Scores:
    """Train each of the stages for `run.steps`, and write the model to `run.out`.

    The `teacher`, or else the starting model, labels the unlabelled and the rough folders.

    Returns:
        The validation scores of the last stage.
    """
    torch.manual_seed(run.seed)
    network = Refined(recipe.size)
    if start:
        load_weights(network, start)
    elif "segmenter" not in recipe.stages:
        raise UsageError("the refiner learns from a trained segmenter: name a model to start from")
    how = Preparation(**start.card["settings"]) if start else PREPARATION
    if teacher and teacher.card["settings"] != asdict(how):
        raise UsageError(f"{teacher.folder} cannot teach: it sees photographs at another scale")
    training, held = load_examples(folders, how, teacher or start)
    tasks: list[TrainingTask] = []
    if "segmenter" in recipe.stages:
        tasks.append(
            SegmenterTask(network.segmenter, training, held, run, recipe.batch, trained=bool(start))
        )
    if "refiner" in recipe.stages:
        tasks.append(RefinerTask(network, training, held, run, recipe.batch, recipe.topology))
    used = [*folders.labelled, *folders.unlabelled]
    roles = [(folders.widths.get(each), each in folders.rough) for each in folders.labelled]
    settings = (recipe.topology, recipe.size, recipe.batch, roles, teacher and teacher.checksum)
    for task in tasks:
        scores = fit(task, run, used, start, settings)
    export_network(network, run.out)
    write_eight_bit_copy(run.out, _calibration_batches(training))
    leg = training_leg(run.command, used, run.seed, scores)
    write_card(run.out, "av", asdict(how), leg, start, teacher)
    return scores


def train_paper(
    folders: Sequence[Path], run: TrainingRun, topology: Topology, start: Model | None = None
) -> Scores:
    """Train TR-GAN at the photographs' own size, and write the model to `run.out`."""
    torch.manual_seed(run.seed)
    network = Generator(imagenet=not start)
    if start:
        load_weights(network, start)
    how = Preparation(**start.card["settings"]) if start else _own_size(folders)
    task = PaperTask(network, *load_examples(VesselFolders(folders), how), run, topology)
    scores = fit(task, run, folders, start, topology)
    export_network(network, run.out)
    leg = training_leg(run.command, folders, run.seed, scores)
    write_card(run.out, "av", asdict(how), leg, start)
    return scores


def _own_size(folders: Sequence[Path]) -> Preparation:
    paths = [path for folder in folders for path in list_images(folder / "images")]
    side_px = round(np.median([read_retina(path).frame.side_px for path in paths]))
    return Preparation("rgb", field_px=max(side_px, PATCH_PX))


def _calibration_batches(examples: Sequence[VesselExample]) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    patches = [random_patches(rng, examples, WIDE_PATCH_PX)[0] for _ in range(CALIBRATION_PATCHES)]
    return [image.transpose(2, 0, 1)[None] for image, _ in patches]
