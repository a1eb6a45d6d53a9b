"""The training loop that all networks share: seeds, validation, curves and checkpoints."""

import csv
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from timm.optim import muon as timm_muon
from torch import Tensor, nn

from venule.errors import UsageError
from venule.io.files import replacing
from venule.models import Model

CHECKPOINT_INTERVAL_S = 60
VALIDATION_SHARE = 0.1
MUON_RATE, MUON_DECAY, MUON_MOMENTUM = 3e-3, 0.05, 0.9
WARM_UP_STEPS, FALLING_SHARE = 100, 0.7

Scores = dict[str, float]


@dataclass(frozen=True)
class TrainingRun:
    """What any training run needs to know."""

    out: Path
    steps: int
    seed: int = 0
    device: str = "cpu"
    learning_rate: float | None = None  # None for the recipe's own
    validations: int = 8
    keep_last: bool = False  # rather than the weights that validate best
    compiled: bool = False  # by torch.compile, which needs a C++ compiler and a minute or two
    command: str = ""  # for the card
    on_step: Callable[[str, int, int, Scores], None] = lambda *_: None

    def __post_init__(self) -> None:
        if self.device == "cuda" and not torch.cuda.is_available():
            raise UsageError("the device 'cuda' was asked for, but torch finds no GPU")


class TrainingTask(nn.Module):
    """One thing to learn. All its modules and buffers go into the checkpoint."""

    name: str
    network: nn.Module  # the part whose best state is kept
    optimisers: list[torch.optim.Optimizer]
    # In this last share of the steps batch norm uses its running statistics, as it will in use.
    # Those of a few patches are noisy.
    settled_share: float = 0

    def begin(self, first_step: int) -> None:
        """Get ready for the steps that are left of the run."""

    def step(self, rng: np.random.Generator) -> Scores:
        """Draw a batch, update the weights, and return the losses and any running scores."""
        raise NotImplementedError

    def validate(self) -> Scores:
        """Scores on the validation part. The first one, highest best, picks the weights."""
        raise NotImplementedError

    def rate_factor(self, step: int, steps: int) -> float:
        """A short warm-up, a plateau, and a long straight fall to zero."""
        rising = (step + 1) / min(WARM_UP_STEPS, steps / 10)
        return min(1, rising, (1 - step / steps) / FALLING_SHARE)


def fit(
    task: TrainingTask,
    run: TrainingRun,
    folders: Sequence[Path],
    start: Model | None,
    recipe: object = None,
) -> Scores:
    """Train, leave the best weights in `task.network`, and return their validation scores.

    A checkpoint in `run.out` is resumed, provided that data and settings are the same.
    """
    path = run.out / f"{task.name}.checkpoint"
    settings = (recipe, start and start.checksum, run.steps, run.seed, run.learning_rate)
    identity = f"{_fingerprint(folders)} {settings}"
    task.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    rates = [(group, group["lr"]) for each in task.optimisers for group in each.param_groups]
    state: dict[str, Any] = {"identity": identity, "step": 0, "history": [], "losses": []}
    if path.exists():
        state = torch.load(path, map_location=run.device, weights_only=True)
        if state["identity"] != identity:
            raise UsageError(f"{run.out} holds a run with other data or settings; use a new folder")
        task.load_state_dict(state["task"])
        for optimiser, saved in zip(task.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        groups = [group for each in task.optimisers for group in each.param_groups]
        rates = [(group, rate) for group, (_, rate) in zip(groups, rates, strict=True)]
    elif start and not run.keep_last:  # training on must beat the model that it began with
        _keep_if_best(task, state, run)
    due = set(np.linspace(0, run.steps, run.validations + 1).round().astype(int).tolist())
    saved_at = time.monotonic()
    task.begin(state["step"])
    for step in range(state["step"], run.steps):
        for group, rate in rates:
            group["lr"] = rate * task.rate_factor(step, run.steps)
        task.train(step < (1 - task.settled_share) * run.steps)
        # A generator for each step, so that a resumed run draws what an unbroken one would.
        losses = task.step(np.random.default_rng([run.seed, step]))
        state["step"] = step + 1
        state["losses"].append(losses)
        if step + 1 in due:
            recent, state["losses"] = state["losses"], []
            means = {key: fmean(each[key] for each in recent) for key in losses}
            state["history"].append({"step": step + 1, **means, **_keep_if_best(task, state, run)})
            _write_history(state["history"], run.out / task.name)
        if step + 1 in due or time.monotonic() - saved_at > CHECKPOINT_INTERVAL_S:
            state["task"] = task.state_dict()
            state["optimisers"] = [each.state_dict() for each in task.optimisers]
            with replacing(path) as scratch:
                torch.save(state, scratch)
            saved_at = time.monotonic()
        run.on_step(task.name, step + 1, run.steps, state.get("best_scores", {}))
    task.network.load_state_dict(state["best"])
    task.eval()
    return state["best_scores"]


def _keep_if_best(task: TrainingTask, state: dict[str, Any], run: TrainingRun) -> Scores:
    with torch.no_grad():
        scores = {name: float(value) for name, value in task.eval().validate().items()}
    leading = next(iter(scores))
    if run.keep_last or "best" not in state or scores[leading] >= state["best_scores"][leading]:
        state["best"], state["best_scores"] = deepcopy(task.network.state_dict()), scores
    return scores


def _fingerprint(folders: Sequence[Path]) -> int:
    """A checksum of the training files, wherever their folders have been moved to."""
    checksum = 0
    for folder in folders:
        for name in ("images/*", "labels/*", "disc/*", "cup/*", "labels.csv"):
            for path in filter(Path.is_file, sorted(folder.glob(name))):
                checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum


def _write_history(history: list[Scores], stem: Path) -> None:
    with replacing(stem.with_suffix(".csv")) as scratch, scratch.open("w", newline="") as file:
        writer = csv.DictWriter(file, history[0])
        writer.writeheader()
        writer.writerows(history)
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    for name in list(history[0])[1:]:
        axes = losses if name.endswith("_loss") else scores
        axes.plot(
            [row["step"] for row in history], [row[name] for row in history], ".-", label=name
        )
    for axes, title in ((losses, "Training"), (scores, "Validation")):
        axes.set(title=title, xlabel="step")
        axes.legend()
    figure.savefig(stem.with_suffix(".png"))


def held_out(images: Sequence[Path]) -> set[Path]:
    """The validation part of a folder. No seed moves it, so later legs never train on it."""
    if len(images) < 2:
        raise UsageError(f"{images[0].parent} needs at least two images: one is for validation")
    ordered = sorted(images, key=lambda path: zlib.crc32(path.stem.encode()))
    return set(ordered[: max(1, round(VALIDATION_SHARE * len(images)))])


def muon(parameters: Iterable[nn.Parameter], run: TrainingRun) -> torch.optim.Optimizer:
    """In the same time on a CPU, Muon gets these small networks much further than AdamW."""
    if run.device == "cpu" and not torch.cpu._is_avx512_bf16_supported():
        # timm has no option for this, and bfloat16 in software would take most of a step.
        timm_muon.zeropower_via_newtonschulz = partial(
            timm_muon.zeropower_via_newtonschulz, dtype=torch.float32
        )
    return timm_muon.Muon(
        list(parameters),
        lr=run.learning_rate or MUON_RATE,
        weight_decay=MUON_DECAY,
        momentum=MUON_MOMENTUM,
        normalize_spatial=False,
    )


def descend(optimiser: torch.optim.Optimizer, losses: dict[str, Tensor]) -> Scores:
    """One step down the sum of the losses, which come back as numbers."""
    optimiser.zero_grad()
    torch.stack(list(losses.values())).sum().backward()
    optimiser.step()
    return {f"{name}_loss": loss.item() for name, loss in losses.items()}


def mixed_precision(device: str) -> torch.autocast:
    """bfloat16 where the hardware has it. It has float32's range, so no loss scaling is needed."""
    if device == "cuda":
        return torch.autocast(device, torch.bfloat16, torch.cuda.is_bf16_supported(False))
    return torch.autocast(device, torch.bfloat16, torch.cpu._is_avx512_bf16_supported())


def as_batch(images: Sequence[np.ndarray], device: str) -> Tensor:
    """(rows, columns, channels) arrays as one channels-last tensor, the fast layout on a CPU."""
    return torch.from_numpy(np.stack(images)).to(device).permute(0, 3, 1, 2)
