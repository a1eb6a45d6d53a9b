"""Batches of patches for a run. Drawing them takes a core far longer than a GPU takes to learn."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from venule.cohort.execution.pool import granted_cpus
from venule.training.loop import TrainingRun

SHOWINGS = {"cpu": 1, "cuda": 4}  # a GPU sees a batch again, a quarter turn on, rather than wait
BATCHES_BETWEEN_SHOWINGS = 4  # by then the optimiser's momentum has forgotten it

# From a generator to the patches of a batch, each a tuple of (rows, columns, channels) arrays.
Draw = Callable[[np.random.Generator], Sequence[tuple[np.ndarray, ...]]]


@dataclass(frozen=True)
class _Batches(Dataset[list[Tensor]]):
    draw: Draw
    seed: int

    def __getitem__(self, number: int) -> list[Tensor]:
        # A generator for each batch, so that neither workers nor resuming change what is drawn.
        patches = self.draw(np.random.default_rng([self.seed, number, 1]))
        stacks = (torch.from_numpy(np.stack(each)) for each in zip(*patches, strict=True))
        return [each.half() if each.is_floating_point() else each for each in stacks]


def batches(draw: Draw, run: TrainingRun, first_step: int) -> Iterator[list[Tensor]]:
    """For each step from `first_step` on, the parts of its batch, channels last on the device."""
    showings, workers = SHOWINGS[run.device], _workers(run.device)
    if workers:
        cv2.setNumThreads(1)  # its threads would not survive the fork
    remembered = (showings - 1) * BATCHES_BETWEEN_SHOWINGS
    recent: deque[list[Tensor]] = deque(maxlen=remembered + 1)
    numbers = range(max(first_step // showings - remembered, 0), -(-run.steps // showings))
    loader = DataLoader(
        _Batches(draw, run.seed),
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
        pin_memory=run.device == "cuda",
    )
    for number, drawn in zip(numbers, loader, strict=True):
        recent.appendleft([each.to(run.device, non_blocking=True) for each in drawn])
        for showing in range(showings):
            if first_step <= number * showings + showing < run.steps:
                parts = recent[min(showing * BATCHES_BETWEEN_SHOWINGS, number)]
                yield [_shown(each, quarter_turns=showing) for each in parts]


def _shown(part: Tensor, quarter_turns: int) -> Tensor:
    turned = part.rot90(quarter_turns, (1, 2)).contiguous().permute(0, 3, 1, 2)
    return turned.float() if turned.is_floating_point() else turned


def _workers(device: str) -> int:
    """Forked workers share the examples. Elsewhere each would need a copy of them all."""
    return granted_cpus() - 1 if device == "cuda" and sys.platform == "linux" else 0
