"""Training an artery/vein model, by venule's own recipe or by the TR-GAN paper's."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.preparation import Preparation
from venule.anatomy.vessels import PATCH_PX
from venule.datasets.folders import list_images, read_retina
from venule.errors import UsageError
from venule.models import Model, load_model
from venule.training.av.examples import Widths, load_examples
from venule.training.av.paper import Generator, PaperTask
from venule.training.av.refiner import Refined, RefinerTask
from venule.training.av.segmenter import SegmenterTask
from venule.training.av.topology import Topology
from venule.training.export import load_weights, save_model
from venule.training.loop import Run, Scores, Task, fit

RETAKES = 3
STAGES = ("segmenter", "refiner")
PREPARATION = Preparation("contrast", field_px=864, disc_px=104)


def train_refined(
    folders: Sequence[Path],
    run: Run,
    topology: Topology,
    start: Model | None = None,
    stages: Sequence[str] = STAGES,
    widths: Widths | None = None,
) -> Scores:
    """Train each of the stages for `run.steps`, and write the model to `run.out`."""
    torch.manual_seed(run.seed)
    network = Refined()
    if start:
        load_weights(network, start)
    elif "segmenter" not in stages:
        raise UsageError("the refiner learns from a trained segmenter: name a model to start from")
    landmarks = load_model("landmarks")
    how = Preparation(**start.card["settings"]) if start else PREPARATION
    parts = load_examples(
        folders, how, lambda retina: find_landmarks(retina, landmarks).disc, RETAKES, widths
    )
    tasks: list[Task] = []
    if "segmenter" in stages:
        tasks.append(SegmenterTask(network.segmenter, *parts, run))
    if "refiner" in stages:
        tasks.append(RefinerTask(network, *parts, run, topology))
    for task in tasks:
        scores = fit(task, run, folders, start, (topology, widths))
    save_model(network, "av", asdict(how), run, folders, scores, start)
    return scores


def train_paper(
    folders: Sequence[Path], run: Run, topology: Topology, start: Model | None = None
) -> Scores:
    """Train TR-GAN at the photographs' own size, and write the model to `run.out`."""
    torch.manual_seed(run.seed)
    network = Generator(imagenet=not start)
    if start:
        load_weights(network, start)
    how = Preparation(**start.card["settings"]) if start else _own_size(folders)
    task = PaperTask(network, *load_examples(folders, how, lambda _: None), run, topology)
    scores = fit(task, run, folders, start, topology)
    save_model(network, "av", asdict(how), run, folders, scores, start)
    return scores


def _own_size(folders: Sequence[Path]) -> Preparation:
    paths = [path for folder in folders for path in list_images(folder / "images")]
    side_px = round(np.median([read_retina(path).frame.side_px for path in paths]))
    return Preparation("rgb", field_px=max(side_px, PATCH_PX))
