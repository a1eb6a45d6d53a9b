"""Training the landmark network on whatever each photograph has: centres, outlines or both."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import softplus

from venule.anatomy.landmarks import (
    DISC,
    DISC_PLACE,
    FOVEA_PLACE,
    NEAREST_FOVEA_RADII,
    TEMPORAL,
    VIEW_PX,
)
from venule.models import Model
from venule.training.cards import training_leg, write_card
from venule.training.eight_bits import write_eight_bit_copy
from venule.training.export import export_network, load_weights
from venule.training.landmarks.views import (
    LandmarkExample,
    LandmarkView,
    close_up,
    disc_radii,
    load_eyes,
    whole_field,
)
from venule.training.loop import (
    Scores,
    TrainingRun,
    TrainingTask,
    as_batch,
    descend,
    fit,
    mixed_precision,
    muon,
)
from venule.training.unet import UNet

WHOLE_FIELDS, CLOSE_UPS = 3, 4  # in a batch
WIDTHS = (24, 32, 48, 64, 96)
# Outlines are scarce, so they get a fixed share of the whole fields and of the close-ups.
OUTLINED_SHARES = (0.4, 0.65)
PLACE_SIGMA_PX, PLACE_SIGMA_RADII, SIDE_SIGMA_PX = 1.5, 0.1, 4
CALIBRATION_EYES = 16
OUTLINE_WEIGHT = 8  # brings that loss to the size of the others


def train_landmarks(
    folders: Sequence[Path], run: TrainingRun, start: Model | None = None
) -> Scores:
    """Train from scratch or on from `start`, and write the model to `run.out`."""
    training, held = load_eyes(folders)
    torch.manual_seed(run.seed)
    network = UNet(3, 5, WIDTHS, stride=2)
    if start:
        load_weights(network, start)
    task = LandmarkTask(network, training, held, run)
    scores = fit(task, run, folders, start)
    export_network(network, run.out, VIEW_PX)
    write_eight_bit_copy(run.out, _calibration_batches(training))
    write_card(
        run.out, "landmarks", {}, training_leg(run.command, folders, run.seed, scores), start
    )
    return scores


def _calibration_batches(examples: Sequence[LandmarkExample]) -> list[np.ndarray]:
    """Typical inputs, from which the eight-bit copy takes the range of each layer."""
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(examples), CALIBRATION_EYES).tolist()
    images = [view(rng, examples[at]).image for at in drawn for view in (whole_field, close_up)]
    return [np.stack(images).transpose(0, 3, 1, 2)]


class LandmarkTask(TrainingTask):
    name = "landmarks"

    def __init__(
        self,
        network: UNet,
        training: Sequence[LandmarkExample],
        held: Sequence[LandmarkExample],
        run: TrainingRun,
    ) -> None:
        super().__init__()
        self.network = network
        self.eyes, self.device = training, run.device
        self.optimisers = [muon(network.parameters(), run)]
        outlined = np.array([eye.outlined for eye in training])
        alike = np.bincount(outlined)[outlined.astype(int)]
        odds = [np.where(outlined, share, 1 - share) / alike for share in OUTLINED_SHARES]
        self.field_odds, self.close_odds = (each / each.sum() for each in odds)
        rng = np.random.default_rng(0)
        self.held = [
            [view(rng, eye) for view in (whole_field, close_up)] for eye in held for _ in range(4)
        ]

    def step(self, rng: np.random.Generator) -> Scores:
        fields = rng.choice(len(self.eyes), WHOLE_FIELDS, p=self.field_odds).tolist()
        closes = rng.choice(len(self.eyes), CLOSE_UPS, p=self.close_odds).tolist()
        views = [whole_field(rng, self.eyes[index]) for index in fields]
        views += [close_up(rng, self.eyes[index]) for index in closes]
        return descend(self.optimisers[0], self._losses(views))

    def validate(self) -> Scores:
        losses = [self._losses(views) for views in self.held]
        means = {name: float(np.mean([each[name].item() for each in losses])) for name in losses[0]}
        return {"fit": -sum(means.values()), **{name: -mean for name, mean in means.items()}}

    def _losses(self, views: Sequence[LandmarkView]) -> dict[str, Tensor]:
        with mixed_precision(self.device):
            logits = self.network(as_batch([view.image for view in views], self.device))
        place, side, outline = [], [logits.new_zeros(())], []
        for view, maps in zip(views, logits, strict=True):
            disc_xy = np.array(view.disc[:2])
            outline.append(_outline_loss(maps[DISC:], view))
            if view.whole:
                place.append(_place_loss(maps[DISC_PLACE], disc_xy, view))
                place.append(_fovea_loss(maps[FOVEA_PLACE], view))
            if view.fovea is not None and view.shows(disc_xy):
                temporal = (view.fovea - disc_xy)[0] / np.linalg.norm(view.fovea - disc_xy)
                error = (maps[TEMPORAL] - temporal).square() * _bump(disc_xy, SIDE_SIGMA_PX, maps)
                side.append(error.sum())
        return {
            "place": torch.stack(place).sum() / (2 * WHOLE_FIELDS),
            "side": torch.stack(side).sum() / WHOLE_FIELDS,
            "outline": OUTLINE_WEIGHT * torch.stack(outline).sum() / CLOSE_UPS,
        }


def _bump(xy: np.ndarray, sigma_px: float, like: Tensor) -> Tensor:
    """A Gaussian about a point, summing to one."""
    across, down = (-((np.arange(VIEW_PX) - centre) ** 2) / (2 * sigma_px**2) for centre in xy)
    return torch.outer(like.new_tensor(down).softmax(0), like.new_tensor(across).softmax(0))


def _place_loss(logits: Tensor, xy: np.ndarray, view: LandmarkView) -> Tensor:
    """Cross-entropy over all pixels and "out of view", whose logit is 0."""
    normaliser = softplus(logits.logsumexp((0, 1)))
    if not view.shows(xy):
        return normaliser
    sigma_px = max(PLACE_SIGMA_PX, PLACE_SIGMA_RADII * view.disc.radius)
    return normaliser - (_bump(xy, sigma_px, logits) * logits).sum()


def _fovea_loss(logits: Tensor, view: LandmarkView) -> Tensor:
    """Even a fovea that nobody labelled is known not to lie on or beside the disc."""
    if view.fovea is not None:
        return _place_loss(logits, view.fovea, view)
    far = torch.from_numpy(disc_radii(view.disc) > NEAREST_FOVEA_RADII).to(logits.device)
    return softplus(logits.logsumexp((0, 1))) - softplus(logits[far].logsumexp(0))


def _outline_loss(logits: Tensor, view: LandmarkView) -> Tensor:
    """Cross-entropy where disc and cup are known, and the centroid's distance from its label."""
    target, known = logits.new_tensor(view.masks).split(2)
    loss = cross_entropy(logits, target, known, reduction="sum") / VIEW_PX**2
    if not view.centre_only:
        return loss
    disc, steps = logits[0].sigmoid(), torch.arange(VIEW_PX).to(logits)
    centroid = torch.stack([disc.sum(0) @ steps, disc.sum(1) @ steps]) / (disc.sum() + 1)
    return loss + (centroid - logits.new_tensor(view.disc[:2])).abs().sum() / VIEW_PX
