"""TR-GAN as published: a U-Net on ResNet-18, trained on patches against the topology losses.

Chen et al. 2020, "TR-GAN: Topology Ranking GAN with Triplet Loss for Retinal Artery/Vein
Classification". They do not say how they augment; the patches here are the default recipe's.
"""

from collections.abc import Sequence

import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate

from venule.anatomy.vessels import PATCH_PX
from venule.training.av.examples import VesselExample
from venule.training.av.patches import random_rgb_patch
from venule.training.av.shuffle import PAPER_WINDOW_SHARE
from venule.training.av.topology import (
    Topology,
    TopologyLosses,
    known_pixels,
    paper_adam,
    targets,
)
from venule.training.av.validation import validation_scores
from venule.training.loop import (
    Scores,
    TrainingRun,
    TrainingTask,
    as_batch,
    descend,
    mixed_precision,
)
from venule.training.pretrained import imagenet_scaled, pretrained
from venule.training.unet import convolution

BATCH = 4
ENCODER = "resnet18.tv_in1k"
HALVING_STEPS = 7000
# Beyond Chen et al.: without a calm end, accuracy swings by points from one check to the next.
FALLING_SHARE = 0.25
FIRST_LOGIT = -2.5  # about 8 % of pixels are vessel
CLASS_WEIGHTS = (0.3, 0.3, 0.4)  # artery, vein, vessel


class Generator(nn.Module):
    """RGB from -1 to 1, to the probabilities of artery, vein and vessel."""

    def __init__(self, *, imagenet: bool) -> None:
        super().__init__()
        build = pretrained if imagenet else timm.create_model
        self.encoder = build(ENCODER, features_only=True)
        inputs, widths = (512 + 256, 256 + 128, 128 + 64, 64 + 64, 32 + 3), (256, 128, 64, 32, 16)
        self.decoder = nn.ModuleList(
            nn.Sequential(convolution(wide, width), nn.ReLU(), convolution(width, width), nn.ReLU())
            for wide, width in zip(inputs, widths, strict=True)
        )
        self.head = nn.Conv2d(widths[-1], 3, 1)
        nn.init.constant_(self.head.bias, FIRST_LOGIT)  # type: ignore[arg-type]

    def logits(self, images: Tensor) -> Tensor:
        skips = [images, *self.encoder(imagenet_scaled((images + 1) / 2))]
        x = skips.pop()
        for block in self.decoder:
            x = block(torch.cat([interpolate(x, scale_factor=2.0), skips.pop().to(x)], dim=1))
        return self.head(x).float()

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(images).sigmoid()


def pixel_loss(logits: Tensor, cover: Tensor) -> Tensor:
    """Equation 7, with both halves of the cross-entropy."""
    losses = binary_cross_entropy_with_logits(
        logits, targets(cover), known_pixels(cover), reduction="none"
    )
    return losses.mean(dim=(0, 2, 3)) @ logits.new_tensor(CLASS_WEIGHTS)


class PaperTask(TrainingTask):
    name = "generator"
    network: Generator

    def __init__(
        self,
        network: Generator,
        training: Sequence[VesselExample],
        held: Sequence[VesselExample],
        run: TrainingRun,
        topology: Topology,
    ) -> None:
        super().__init__()
        self.network, self.examples, self.held, self.device = network, training, held, run.device
        least, most = (share * len(training[0].cover) for share in PAPER_WINDOW_SHARE)
        self.topology = TopologyLosses(topology, (least, most))
        adam = paper_adam(network, run.learning_rate)
        self.optimisers = [adam, *self.topology.optimisers]

    def rate_factor(self, step: int, steps: int) -> float:
        falling = min(1, (1 - step / steps) / FALLING_SHARE)
        return 0.5 ** (step // HALVING_STEPS) * falling

    def step(self, rng: np.random.Generator) -> Scores:
        patches = [random_rgb_patch(rng, self.examples, PATCH_PX) for _ in range(BATCH)]
        images, cover = (as_batch(each, self.device) for each in zip(*patches, strict=True))
        with mixed_precision(self.device):
            logits = self.network.logits(images)
        losses, own = self.topology(rng, images, cover, logits.sigmoid())
        return descend(self.optimisers[0], {"pixel": pixel_loss(logits, cover), **losses}) | own

    def validate(self) -> Scores:
        return validation_scores(self.held, self.network, self.device, "rgb")
