"""The first stage: a small U-Net that finds vessels and judges each from its own look."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import softplus

from venule.training.av.examples import VesselExample
from venule.training.av.patches import random_patches
from venule.training.av.validation import validation_scores
from venule.training.av.widths import thin_part, width_losses
from venule.training.loop import (
    Scores,
    TrainingRun,
    TrainingTask,
    as_batch,
    descend,
    mixed_precision,
    muon,
)
from venule.training.unet import UNet

SEGMENTER_PATCH_PX = 320
TAKES = (2, 1, 1)  # a batch has four patches, of which the first two show the same place
WIDTHS = (32, 64, 96, 128, 160)  # they may be raised: `load_weights` widens a narrower model
THIN_WEIGHT = 1.5  # thin vessels count for more, or faint ones fall short of 0.5
VESSEL_WEIGHT, KIND_WEIGHT, CROSSING_WEIGHT = 2, 2, 0.5  # of the three cross-entropies


class Segmenter(UNet):
    """Local contrast to three logits: vessel, kind (artery against vein), and crossing."""

    def __init__(self) -> None:
        super().__init__(3, 3, WIDTHS, stride=2)

    def evidence(self, images: Tensor) -> Tensor:
        """The probability of vessel, the logit of kind, and the probability of crossing."""
        vessel, kind, crossing = channels(self(images))
        return torch.cat([vessel.sigmoid(), kind, crossing.sigmoid()], dim=1)


def channels(maps: Tensor) -> list[Tensor]:
    """Each apart. `Tensor.split` would be exported as a sequence, which copies them twice."""
    return [maps[:, index : index + 1] for index in range(maps.shape[1])]


def probabilities(evidence: Tensor, kind: Tensor | None = None) -> Tensor:
    """Artery, vein and vessel. A refined `kind` takes the place of the evidence's own."""
    vessel, first, crossing = channels(evidence)
    artery = (1 - crossing) * (first if kind is None else kind).sigmoid()
    return torch.cat([vessel * (artery + crossing), vessel * (1 - artery), vessel], dim=1)


def kind_loss(kind: Tensor, cover: Tensor) -> Tensor:
    """Cross-entropy of artery against vein, on every pixel labelled one or the other."""
    artery, weight = cover[:, :1], cover[:, :1] + cover[:, 1:2]
    return (weight * softplus(kind) - artery * kind).sum() / (weight.sum() + 1)


def _dice_loss(a: Tensor, b: Tensor) -> Tensor:
    """With squares in the denominator, so that it is zero also where pixels are partly vessel."""
    return (a - b).square().sum() / (a.square().sum() + b.square().sum() + 1)


class SegmenterTask(TrainingTask):
    name = "segmenter"
    network: Segmenter

    def __init__(
        self,
        network: Segmenter,
        training: Sequence[VesselExample],
        held: Sequence[VesselExample],
        run: TrainingRun,
        *,
        trained: bool,
    ) -> None:
        super().__init__()
        self.settled_share = 1 if trained else 0.5
        self.network, self.examples, self.held, self.device = network, training, held, run.device
        self.optimisers = [muon(network.parameters(), run.learning_rate)]
        self.losses = torch.compile(self._losses, fullgraph=True) if run.compiled else self._losses

    def step(self, rng: np.random.Generator) -> Scores:
        patches = [
            patch
            for takes in TAKES
            for patch in random_patches(rng, self.examples, SEGMENTER_PATCH_PX, takes)
        ]
        images, cover = (as_batch(each, self.device) for each in zip(*patches, strict=True))
        with mixed_precision(self.device):
            losses = self.losses(images, cover)
        return descend(self.optimisers[0], losses)

    def _losses(self, images: Tensor, cover: Tensor) -> dict[str, Tensor]:
        vessel, kind, crossing = channels(self.network(images).contiguous())
        cover = cover.contiguous() / 255
        true, found = cover.sum(1, keepdim=True).clamp(max=1), vessel.sigmoid()
        known = cover[:, :3].sum(1, keepdim=True) + 1e-6
        crossed = cross_entropy(crossing, cover[:, 2:3] / known, known, reduction="sum")
        return {
            "vessel": VESSEL_WEIGHT * cross_entropy(vessel, true, 1 + THIN_WEIGHT * thin_part(true))
            + _dice_loss(true, found),
            **width_losses(true, found),
            "kind": KIND_WEIGHT * kind_loss(kind, cover),
            "crossing": CROSSING_WEIGHT * crossed / (known.sum() + 1),
        }

    def validate(self) -> Scores:
        return validation_scores(
            self.held, lambda images: probabilities(self.network.evidence(images)), self.device
        )
