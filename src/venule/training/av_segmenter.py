"""The first stage: a small U-Net that finds vessels and judges each from its own look."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from venule.anatomy.vessels import padded
from venule.training.augment import as_other_camera, log_uniform, random_view, warp
from venule.training.av_data import Example, validation_scores
from venule.training.loop import Run, Scores, Task, as_batch, descend, mixed_precision, muon
from venule.training.unet import UNet

BATCH = 4
PATCH_PX = 256


class Segmenter(UNet):
    """Local contrast to three logits: vessel, artery against vein, and crossing."""

    def __init__(self) -> None:
        super().__init__(3, 3, (32, 48, 64, 96, 128), stride=2)


def probabilities(vessel: Tensor, kind: Tensor, crossing: Tensor) -> Tensor:
    """Artery, vein and vessel, from the probabilities of vessel and crossing and the kind's logit."""
    artery = (1 - crossing) * kind.sigmoid()
    return torch.cat([vessel * (artery + crossing), vessel * (1 - artery), vessel], dim=1)


def kind_loss(kind: Tensor, cover: Tensor) -> Tensor:
    """Cross-entropy of artery against vein, on every pixel labelled one or the other."""
    artery, weight = cover[:, :1], cover[:, :1] + cover[:, 1:2]
    return (weight * torch.nn.functional.softplus(kind) - artery * kind).sum() / (weight.sum() + 1)


def whole(image: np.ndarray, device: str) -> Tensor:
    """A whole (side, side, channels) image as a batch of one."""
    batch = torch.from_numpy(padded(image.transpose(2, 0, 1)))[None]
    return batch.to(device, memory_format=torch.channels_last)


class SegmenterTask(Task):
    name = "segmenter"

    def __init__(
        self, network: Segmenter, training: Sequence[Example], held: Sequence[Example], run: Run
    ) -> None:
        super().__init__()
        self.network, self.examples, self.held, self.device = network, training, held, run.device
        self.optimisers = [muon(network.parameters(), run.learning_rate or 4e-3)]

    def step(self, rng: np.random.Generator) -> Scores:
        images, covers = zip(*(self._patch(rng) for _ in range(BATCH)), strict=True)
        losses = self._losses(as_batch(images, self.device), as_batch(covers, self.device))
        return descend(self.optimisers[0], losses)

    def validate(self) -> Scores:
        predictions = []
        for example in self.held:
            with mixed_precision(self.device):
                vessel, kind, crossing = self.network(whole(example.image, self.device)).split(1, 1)
            predictions.append(probabilities(vessel.sigmoid(), kind, crossing.sigmoid())[0].cpu())
        return validation_scores(self.held, [each.numpy() for each in predictions])

    def _patch(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        example = self.examples[rng.integers(len(self.examples))]
        centre = rng.choice(example.vessel_xy) + rng.normal(0, 24, 2)
        view = random_view(rng, centre, PATCH_PX, log_uniform(rng, 0.75, 1.25))
        image = as_other_camera(rng, warp(example.image, view, PATCH_PX))
        return image, warp(example.cover, view, PATCH_PX)

    def _losses(self, images: Tensor, cover: Tensor) -> dict[str, Tensor]:
        with mixed_precision(self.device):
            vessel, kind, crossing = self.network(images).split(1, dim=1)
        cover = cover / 255
        true, found = cover.sum(1, keepdim=True).clamp(max=1), vessel.sigmoid()
        known = cover[:, :3].sum(1, keepdim=True) + 1e-6
        # Squares in the denominator let Dice agree with a pixel that is only partly vessel.
        dice = 2 * (true * found).sum() / (true.square().sum() + found.square().sum() + 1)
        crossed = cross_entropy(crossing, cover[:, 2:3] / known, known, reduction="sum")
        return {
            "vessel": 2 * cross_entropy(vessel, true) + 1 - dice,
            "kind": kind_loss(kind, cover),
            "crossing": 0.5 * crossed / (known.sum() + 1),
        }
