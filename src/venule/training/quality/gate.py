"""The default gate: the 30 descriptors and a small pretrained network, fitted together."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import timm
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from venule.datasets.grades import Graded, Track, read_retinas, untracked
from venule.errors import UsageError
from venule.geometry import FLIPS
from venule.models import NETWORK_FILE, Model
from venule.quality.gate import GOOD, REJECT, USABLE
from venule.quality.vectors import NAMES
from venule.quality.view import SIDE_PX, View
from venule.training.cards import training_leg, write_card
from venule.training.export import export_onnx, load_weights
from venule.training.loop import (
    Scores,
    TrainingRun,
    TrainingTask,
    as_batch,
    descend,
    fit,
    mixed_precision,
)
from venule.training.pretrained import pretrained
from venule.training.quality.card import check_free, quality_settings
from venule.training.quality.decoys import decoy
from venule.training.quality.paper import check_enough
from venule.training.quality.views import FAULTS, Source, framed, moved, recoloured, resampled

BACKBONE = "resnet18.tv_in1k"
LEARNING_RATE, HEAD_RATE = 8e-5, 2e-3
VALIDATION_SHARE = 0.15
REFUSED_SHARE = 0.95  # of the validation part's rejects, at the model's own threshold
PLAIN, SPOILT, MOVED, DECOYS = 22, 4, 5, 3  # views of each kind in a batch
# The rest were set by eye, or on validation.
SMALL_FOLDER_POWER = -0.5  # of a folder's size: how much more often each photograph is drawn
GOOD_WEIGHT = 0.6  # good photographs are easy
SEVERITIES, NEVER_GOOD_SEVERITY = (0.2, 1.8), 0.7
LOSS_WEIGHTS = {"gradable": 1, "good": 0.5, "fundus": 0.5, "order": 0.05, "steadiness": 0.1}
THRESHOLDS = (0.5, 0.9)
DROPOUT, NORM_MOMENTUM, WEIGHT_DECAY = 0.2, 0.02, 0.05
UNKNOWN = float("nan")
# Logits: gradable; good, if gradable; a fundus photograph. Any other grade is just gradable.
TARGETS = {GOOD: (1, 1, 1), USABLE: (1, 0, 1), REJECT: (0, UNKNOWN, 1)}
GRADABLE_TARGET = (1, UNKNOWN, 1)


@dataclass(frozen=True)
class GradedExample:
    label: Graded
    source: Source
    view: View


class Network(nn.Module):
    """ResNet-18 as far as its third stage, with the last two stages pooled into three logits."""

    def __init__(self, *, imagenet: bool) -> None:
        super().__init__()
        build = pretrained if imagenet else timm.create_model
        self.body = build(BACKBONE, features_only=True, out_indices=(2, 3))
        for name, parameter in self.body.named_parameters():
            parameter.requires_grad = name.startswith(("layer2", "layer3"))
        self.norm = nn.BatchNorm1d(128 + 2 * 256, affine=False, momentum=NORM_MOMENTUM)
        self.head = nn.Linear(self.norm.num_features, 3)
        nn.init.zeros_(self.head.weight)

    def forward(self, images: Tensor) -> Tensor:
        fine, coarse = self.body.eval()(images)
        # A fault in the middle of the field matters more than one at its rim.
        pooled = torch.cat([each.mean((2, 3)) for each in (fine, coarse, coarse[..., 2:6, 2:6])], 1)
        with torch.autocast(images.device.type, enabled=False):
            return self.head(functional.dropout(self.norm(pooled.float()), DROPOUT, self.training))


class Gate(nn.Module):
    """The network's logits, plus a linear function of the standardised descriptors."""

    centre: Tensor
    scale: Tensor

    def __init__(self, features: np.ndarray, start: Model | None) -> None:
        super().__init__()
        self.network = Network(imagenet=not start)
        self.topology = nn.Linear(len(NAMES), 3, bias=False)
        nn.init.zeros_(self.topology.weight)
        self.register_buffer("centre", torch.tensor(features.mean(axis=0)).float())
        self.register_buffer("scale", torch.tensor(4 * features.std(axis=0) + 1e-3).float())
        if start:
            self._load(start)

    @torch.no_grad()
    def _load(self, start: Model) -> None:
        """A card's weights are for plain descriptors, and those here for standardised ones."""
        settings = start.card["settings"]
        if not settings["network"]:
            raise UsageError(f"{start.folder} was trained by another recipe: it has no network")
        load_weights(self.network, start)
        weights, bias = torch.tensor(settings["weights"]), torch.tensor(settings["bias"])
        self.topology.weight.copy_(weights * self.scale)
        self.network.head.bias.add_(bias + weights @ self.centre)

    def forward(self, views: Sequence[View]) -> Tensor:
        device = self.centre.device.type
        features = torch.tensor(np.array([view.features for view in views])).to(self.centre)
        with mixed_precision(device):
            images = as_batch([view.standardised for view in views], device)
            mirrored = FLIPS[:1] if self.training else FLIPS  # as `assess` averages them
            logits = torch.stack([self.network(images.flip(axes)) for axes in mirrored]).mean(0)
        return logits + self.topology((features - self.centre) / self.scale)


class Grading(TrainingTask):
    name = "quality"
    network: Gate

    def __init__(
        self, examples: Sequence[GradedExample], run: TrainingRun, start: Model | None
    ) -> None:
        super().__init__()
        held = _held_out([each.label for each in examples])
        self.examples = [each for each in examples if each.label.patient not in held]
        # Only folders with all three grades are on the scale to which the score is calibrated.
        scaled = {each.label.folder for each in examples if each.label.grade in (GOOD, USABLE)}
        self.validation = [
            each for each in examples if each.label.patient in held and each.label.folder in scaled
        ]
        # Small folders are other cameras, so each of their photographs is drawn more often.
        sizes = Counter(each.label.folder for each in self.examples)
        weights = np.array(
            [sizes[each.label.folder] ** SMALL_FOLDER_POWER for each in self.examples]
        )
        weights[[each.label.grade == GOOD for each in self.examples]] *= GOOD_WEIGHT
        self.chances = weights / weights.sum()
        self.network = gate = Gate(np.array([each.view.features for each in self.examples]), start)
        rate = run.learning_rate or LEARNING_RATE
        heads = [*gate.network.head.parameters(), *gate.topology.parameters()]
        body = [each for each in gate.network.body.parameters() if each.requires_grad]
        groups: list[dict] = [{"params": body}, {"params": heads, "lr": HEAD_RATE}]
        self.optimisers = [torch.optim.AdamW(groups, rate, weight_decay=WEIGHT_DECAY)]

    def step(self, rng: np.random.Generator) -> Scores:
        torch.manual_seed(int(rng.integers(2**31)))
        drawn = [self.examples[i] for i in rng.choice(len(self.chances), PLAIN, p=self.chances)]
        drawn.sort(key=lambda each: each.label.grade == REJECT)  # so that gradable ones get spoilt
        shots = [
            recoloured(rng, framed(rng, each.source, may_narrow=each.label.grade != REJECT))
            for each in drawn
        ]
        targets: list[tuple] = [
            TARGETS.get(USABLE if shot.shaded else each.label.grade, GRADABLE_TARGET)
            for each, shot in zip(drawn, shots, strict=True)
        ]
        severities = rng.uniform(*SEVERITIES, SPOILT)
        for index, severity in enumerate(severities):
            shots.append(FAULTS[rng.integers(len(FAULTS))](rng, shots[index], severity))
            targets.append(
                (
                    0 if severity >= 1 else UNKNOWN,
                    0 if severity >= NEVER_GOOD_SEVERITY else UNKNOWN,
                    1,
                )
            )
        twins = rng.choice(np.arange(SPOILT, PLAIN + SPOILT), MOVED, replace=False)
        shots += [moved(rng, shots[index]) for index in twins]
        targets += [(UNKNOWN,) * 3] * MOVED
        shots += [decoy(rng, shot) for shot in shots[:DECOYS]]
        targets += [(UNKNOWN, UNKNOWN, 0)] * DECOYS

        logits = self.network([resampled(rng, shot).view() for shot in shots])
        wanted = torch.tensor(targets).to(logits)
        known = ~wanted.isnan()
        entropy = functional.binary_cross_entropy_with_logits(
            logits, wanted.nan_to_num(), known.float(), reduction="none"
        ).mean(0)
        plain, spoilt, twin, _ = logits[:, 0].split([PLAIN, SPOILT, MOVED, DECOYS])
        margins = torch.tensor(2 * severities).to(logits)
        losses = {
            "gradable": entropy[0],
            "good": entropy[1],
            "fundus": entropy[2],
            "order": (spoilt - plain[:SPOILT] + margins).relu().mean(),
            "steadiness": functional.smooth_l1_loss(twin, logits[twins, 0], beta=0.5),
        }
        return descend(
            self.optimisers[0], {name: LOSS_WEIGHTS[name] * loss for name, loss in losses.items()}
        )

    def validate(self) -> Scores:
        grades, logits = self.validation_logits()
        graded = np.isin(grades, list(TARGETS))
        gradable, logit = grades[graded] != REJECT, logits[graded, 0]
        return {
            "auc": roc_auc_score(gradable, logit),
            "log_loss_nats": log_loss(gradable, expit(logit)),
        }

    @torch.no_grad()
    def validation_logits(self) -> tuple[np.ndarray, np.ndarray]:
        views = [each.view for each in self.validation]
        logits = torch.cat([self.network(views[i : i + 32]) for i in range(0, len(views), 32)])
        return np.array([each.label.grade for each in self.validation]), logits.cpu().numpy()


def train_gate(
    graded: Sequence[Graded], run: TrainingRun, start: Model | None = None, track: Track = untracked
) -> Scores:
    """Train, calibrate on the validation part, and write the model to `run.out`."""
    check_free(run.out)
    check_enough(graded)
    examples = [
        GradedExample(each, Source.of(retina), View.of(retina))
        for each, retina in read_retinas(graded, track)
        if retina
    ]
    torch.manual_seed(run.seed)
    task = Grading(examples, run, start)
    folders = list(dict.fromkeys(each.folder for each in graded))
    labels = zlib.crc32(repr([(each.path.name, each.grade) for each in graded]).encode())
    scores = fit(task, run, folders, start, labels)
    threshold = _calibrate(task)
    gate = task.network.cpu()
    for module in list(gate.modules()):
        if isinstance(module, nn.Conv2d):
            parametrize.register_parametrization(module.half(), "weight", _Widened(), unsafe=True)
    example = torch.randn(2, 3, SIDE_PX, SIDE_PX)
    export_onnx(gate.network, example, run.out / NETWORK_FILE, {0: torch.export.Dim("batch")})
    weights = (gate.topology.weight / gate.scale).detach().numpy()
    settings = quality_settings(weights, -weights @ gate.centre.numpy(), threshold, network=True)
    write_card(
        run.out, "quality", settings, training_leg(run.command, folders, run.seed, scores), start
    )
    return {**scores, "threshold": threshold}


def _held_out(graded: Sequence[Graded]) -> set[str]:
    """The validation part's patients: a share of those with a reject, and of those without."""
    with_reject = {each.patient for each in graded if each.grade == REJECT}
    held: set[str] = set()
    for patients in (with_reject, {each.patient for each in graded} - with_reject):
        ordered = sorted(patients, key=lambda patient: (zlib.crc32(patient.encode()), patient))
        held.update(ordered[: round(VALIDATION_SHARE * len(ordered))])
    if not any(each.grade in (GOOD, USABLE) and each.patient in held for each in graded):
        raise UsageError("too few patients are graded good or usable to validate on")
    return held


@torch.no_grad()
def _calibrate(task: Grading) -> float:
    """Fold Platt's scaling into the two logits of quality, and return the threshold."""
    grades, logits = task.validation_logits()
    head, topology = task.network.network.head, task.network.topology
    for row, (above, below) in enumerate((((GOOD, USABLE), REJECT), ((GOOD,), USABLE))):
        known = np.isin(grades, (*above, below))
        if len(set(truth := grades[known] != below)) == 2:
            platt = LogisticRegression().fit(logits[known, row, None], truth)
            for parameter in (head.weight, head.bias, topology.weight):
                parameter[row] *= platt.coef_.item()
            head.bias[row] += platt.intercept_.item()
    of_rejects = expit(task.validation_logits()[1][grades == REJECT, 0])
    return round(float(np.quantile(of_rejects, REFUSED_SHARE).clip(*THRESHOLDS)), 2)


class _Widened(nn.Module):
    """Lets a weight be stored in 16 bits, which halves the file, and still be used in 32."""

    def forward(self, stored: Tensor) -> Tensor:
        return stored.float()
