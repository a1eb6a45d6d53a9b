"""Training the landmark network on whatever each photograph has: centres, outlines or both."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from venule.anatomy.landmarks import DISC, DISC_PLACE, FOVEA_PLACE, TEMPORAL, VIEW_PX
from venule.models import Model
from venule.training.export import load_weights, save_model
from venule.training.landmarks.views import Eye, View, close_up, load_eyes, whole_field
from venule.training.loop import Run, Scores, Task, as_batch, descend, fit, mixed_precision, muon
from venule.training.unet import UNet

WHOLE_FIELDS, CLOSE_UPS = 3, 4  # in a batch
PLACE_SIGMA_PX = 1.5


def train_landmarks(folders: Sequence[Path], run: Run, start: Model | None = None) -> Scores:
    """Train from scratch or on from `start`, and write the model to `run.out`."""
    training, held = load_eyes(folders)
    torch.manual_seed(run.seed)
    network = UNet(3, 5, (24, 32, 48, 64, 96), stride=2)
    if start:
        load_weights(network, start)
    task = LandmarkTask(network, training, held, run)
    scores = fit(task, run, folders, start)
    save_model(network, "landmarks", {}, run, folders, scores, start, side_px=VIEW_PX)
    return scores


class LandmarkTask(Task):
    name = "landmarks"

    def __init__(
        self, network: UNet, training: Sequence[Eye], held: Sequence[Eye], run: Run
    ) -> None:
        super().__init__()
        self.network = network
        self.eyes, self.device = training, run.device
        self.optimisers = [muon(network.parameters(), run.learning_rate)]
        # Outlines are scarce, so they are drawn more often than their share.
        outlined = np.array([eye.outlined for eye in training])
        self.field_odds, self.close_odds = (
            (odds := np.where(outlined, share, 1 - share) / np.bincount(outlined)[outlined * 1])
            / odds.sum()
            for share in (0.25, 0.45)
        )
        rng = np.random.default_rng(0)
        self.held = [
            [view(rng, eye) for view in (whole_field, close_up)] for eye in held for _ in range(4)
        ]

    def step(self, rng: np.random.Generator) -> Scores:
        fields = rng.choice(len(self.eyes), WHOLE_FIELDS, p=self.field_odds)
        closes = rng.choice(len(self.eyes), CLOSE_UPS, p=self.close_odds)
        views = [whole_field(rng, self.eyes[index]) for index in fields]
        views += [close_up(rng, self.eyes[index]) for index in closes]
        return descend(self.optimisers[0], self._losses(views))

    def validate(self) -> Scores:
        losses = [self._losses(views) for views in self.held]
        means = {name: float(np.mean([each[name].item() for each in losses])) for name in losses[0]}
        return {"fit": -sum(means.values()), **{name: -mean for name, mean in means.items()}}

    def _losses(self, views: Sequence[View]) -> dict[str, Tensor]:
        with mixed_precision(self.device):
            logits = self.network(as_batch([view.image for view in views], self.device))
        zero = logits.new_zeros(())
        losses = dict.fromkeys(("place", "side", "outline"), zero)
        for view, maps in zip(views, logits, strict=True):
            for channel, xy in ((DISC_PLACE, view.disc), (FOVEA_PLACE, view.fovea)):
                if xy is not None and view.masks is None:
                    place = _place_loss(maps[channel], xy, view.shows(xy))
                    losses["place"] = losses["place"] + place / (2 * WHOLE_FIELDS)
            if view.masks is not None:
                outline = _outline_loss(maps[DISC:], view)
                losses["outline"] = losses["outline"] + 8 * outline / CLOSE_UPS
            if view.disc is not None and view.fovea is not None and view.shows(view.disc):
                temporal = (view.fovea - view.disc)[0] / np.linalg.norm(view.fovea - view.disc)
                error = (maps[TEMPORAL] - temporal).square() * _bump(view.disc, 4, maps)
                losses["side"] = losses["side"] + error.sum() / WHOLE_FIELDS
        return losses


def _bump(xy: np.ndarray, sigma_px: float, like: Tensor) -> Tensor:
    """A Gaussian about a point, summing to one."""
    across, down = (-((np.arange(VIEW_PX) - centre) ** 2) / (2 * sigma_px**2) for centre in xy)
    return torch.outer(like.new_tensor(down).softmax(0), like.new_tensor(across).softmax(0))


def _place_loss(logits: Tensor, xy: np.ndarray, in_view: bool) -> Tensor:
    """Cross-entropy over all pixels and "out of view", whose logit is 0."""
    normaliser = torch.nn.functional.softplus(logits.logsumexp((0, 1)))
    if not in_view:
        return normaliser
    return normaliser - (_bump(xy, PLACE_SIGMA_PX, logits) * logits).sum()


def _outline_loss(logits: Tensor, view: View) -> Tensor:
    """Cross-entropy where disc and cup are known, and the centroid's distance from its label."""
    target, known = logits.new_tensor(view.masks).split(2)
    loss = cross_entropy(logits, target, known, reduction="sum") / VIEW_PX**2
    if view.disc is None:
        return loss
    disc, steps = logits[0].sigmoid(), torch.arange(VIEW_PX).to(logits)
    centroid = torch.stack([disc.sum(0) @ steps, disc.sum(1) @ steps]) / (disc.sum() + 1)
    return loss + (centroid - logits.new_tensor(view.disc)).abs().sum() / VIEW_PX
