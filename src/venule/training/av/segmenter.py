"""The first stage: a small U-Net that finds vessels and judges each from its own look."""

from collections.abc import Sequence
from math import log

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import softplus

from venule.training.av.examples import VesselExample
from venule.training.av.feed import batches
from venule.training.av.patches import Patch, random_patches
from venule.training.av.sizes import Batch, Size
from venule.training.av.validation import validation_scores
from venule.training.av.widths import dilated, thin_part, width_losses
from venule.training.loop import Scores, TrainingRun, TrainingTask, descend, mixed_precision, muon
from venule.training.unet import UNet

THIN_WEIGHT = 1.5  # thin vessels count for more, or faint ones fall short of 0.5
VESSEL_WEIGHT, RIDGE_WEIGHT, KIND_WEIGHT, CROSSING_WEIGHT = 2, 5, 3, 0.5  # of the cross-entropies
FAINTEST_COVER = 0.2  # about the height at which `decide` follows a ridge
STEADY_PATCHES = 16  # the statistics of fewer would unsettle a trained network's batch norm


class Segmenter(UNet):
    """Local contrast to three logits: vessel, kind (artery against vein), and crossing."""

    def __init__(self, size: Size) -> None:
        super().__init__(3, 3, size.segmenter_widths, stride=2, blocks=size.blocks)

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


def ridge_loss(vessel: Tensor, true: Tensor) -> Tensor:
    """Cross-entropy of whether a vessel, however thin, lies within a pixel.

    Labels place the thinnest vessels a pixel off, and pixel by pixel those teach only a faint blur.
    """
    crest, cover = dilated(vessel, 3), dilated(true, 3)
    margin = crest - log(FAINTEST_COVER / (1 - FAINTEST_COVER))
    return cross_entropy(margin, (cover > FAINTEST_COVER).float())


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
        batch: Batch,
        *,
        trained: bool,
    ) -> None:
        super().__init__()
        self.settled_share = 1 if trained and batch.patches < STEADY_PATCHES else 0.5
        self.network, self.examples, self.held = network, training, held
        self.run, self.batch = run, batch
        self.optimisers = [muon(network.parameters(), run)]
        self.losses = torch.compile(self._losses, fullgraph=True) if run.compiled else self._losses

    def begin(self, first_step: int) -> None:
        self.batches = batches(self._draw, self.run, first_step)

    def step(self, _rng: np.random.Generator) -> Scores:
        with mixed_precision(self.run.device):
            losses = self.losses(*next(self.batches))
        return descend(self.optimisers[0], losses)

    def _draw(self, rng: np.random.Generator) -> list[Patch]:
        """The first half of a batch is pairs, each of which shows one place twice."""
        pairs = self.batch.patches // 4
        return [
            patch
            for takes in [2] * pairs + [1] * 2 * pairs
            for patch in random_patches(rng, self.examples, self.batch.side_px, takes)
        ]

    def _losses(self, images: Tensor, cover: Tensor) -> dict[str, Tensor]:
        vessel, kind, crossing = channels(self.network(images).contiguous())
        cover = cover.contiguous() / 255
        true, found = cover.sum(1, keepdim=True).clamp(max=1), vessel.sigmoid()
        known = cover[:, :3].sum(1, keepdim=True) + 1e-6
        crossed = cross_entropy(crossing, cover[:, 2:3] / known, known, reduction="sum")
        return {
            "vessel": VESSEL_WEIGHT * cross_entropy(vessel, true, 1 + THIN_WEIGHT * thin_part(true))
            + _dice_loss(true, found),
            "ridge": RIDGE_WEIGHT * ridge_loss(vessel, true),
            **width_losses(true, found, pairs=self.batch.patches // 4),
            "kind": KIND_WEIGHT * kind_loss(kind, cover),
            "crossing": CROSSING_WEIGHT * crossed / (known.sum() + 1),
        }

    def validate(self) -> Scores:
        return validation_scores(
            self.held, lambda images: probabilities(self.network.evidence(images)), self.run.device
        )
