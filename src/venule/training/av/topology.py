"""The topology losses of Chen et al. 2020: the ranking discriminator and the triplet loss."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from venule.training.av.shuffle import shuffled
from venule.training.loop import Scores, as_batch, descend, mixed_precision
from venule.training.pretrained import imagenet_scaled, pretrained

TRIPLET_WEIGHT, TRIPLET_MARGIN = 0.1, 1.0
PAPER_RATE, PAPER_BETAS = 2e-4, (0.5, 0.999)
# The triplet loss reads the ReLUs after these convolutions, by how many the VGG has. In VGG-19,
# which Chen et al. use, the last one ends the third block; VGG-16's third block is one shorter.
VGG_CONVOLUTIONS = {16: (2, 4, 6, 8), 13: (2, 4, 6, 7)}
MASKS = ("true", "generated", "shuffled")
# What each kind of discriminator should say of the true, the generated and the shuffled mask.
ORDINAL_LABELS = {"ordinary": ((1,), (0,)), "ranking": ((1, 1), (1, 0), (0, 0))}


@dataclass(frozen=True)
class Topology:
    """Which of the losses to use. Table 1 of Chen et al. has five of the combinations."""

    discriminator: str = "ranking"  # or "ordinary", or "none"
    triplet: bool = True
    feature_network: str = "vgg19.tv_in1k"
    # At their 0.2 its gradient outweighs the pixels', and the generator collapses.
    adversarial_weight: float = 0.02


class Discriminator(nn.Sequential):
    """A PatchGAN of six convolutions, conditioned on the photograph."""

    def __init__(self, logits: int) -> None:
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise((6, 32, 64, 128, 256, 512)):
            layers += [
                nn.Conv2d(inputs, outputs, 4, stride=2, padding=1),
                nn.InstanceNorm2d(outputs),
                nn.LeakyReLU(0.2),
            ]
        super().__init__(*layers, nn.Conv2d(512, logits, 3, padding=1))


class Features(nn.Module):
    """Four frozen layers of a pretrained network: those of a VGG, else the first stages."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.taps: list[int] = []
        if name.startswith(("vgg16", "vgg19")):
            layers = pretrained(name).get_submodule("features")
            relus = [at for at, layer in enumerate(layers.children()) if isinstance(layer, nn.ReLU)]
            self.taps = [relus[count - 1] for count in VGG_CONVOLUTIONS[len(relus)]]
            self.network: nn.Module = nn.Sequential(*list(layers.children())[: self.taps[-1] + 1])
        else:
            self.network = pretrained(name, features_only=True, out_indices=(0, 1, 2, 3))
        self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Features:
        return super().train(False)  # batch statistics stay as pretrained

    def forward(self, masks: Tensor) -> list[Tensor]:
        x = imagenet_scaled(masks).contiguous(memory_format=torch.channels_last)
        if not self.taps:
            return self.network(x)
        outputs = [x := layer(x) for layer in self.network.children()]
        return [outputs[at] for at in self.taps]


class TopologyLosses(nn.Module):
    """The generator's extra losses. Each call also gives the discriminator its own step."""

    def __init__(self, topology: Topology, window_px: tuple[float, float]) -> None:
        super().__init__()
        self.window_px, self.adversarial_weight = window_px, topology.adversarial_weight
        self.labels = ORDINAL_LABELS.get(topology.discriminator, ())
        self.discriminator = Discriminator(len(self.labels[0])) if self.labels else None
        self.features = Features(topology.feature_network) if topology.triplet else None
        self.wanted = bool(self.labels) or topology.triplet
        self.optimisers: list[torch.optim.Optimizer] = []
        if self.discriminator:
            self.optimisers = [paper_adam(self.discriminator)]

    def forward(
        self, rng: np.random.Generator, images: Tensor, cover: Tensor, generated: Tensor
    ) -> tuple[dict[str, Tensor], Scores]:
        """From uint8 labels and the probabilities of artery, vein and vessel."""
        if not self.wanted:
            return {}, {}
        device = images.device.type
        patches = cover.permute(0, 2, 3, 1).cpu().numpy()
        broken = as_batch([shuffled(rng, patch, self.window_px) for patch in patches], device)
        # An uncertain pixel is neither artery nor vein in any of the three, and all three are
        # hard, so that nothing but topology tells them apart.
        known = known_pixels(cover)
        true, broken = (targets(each).round() * known for each in (cover, broken))
        generated = generated * known
        hard = generated + (generated.round() - generated).detach()
        losses, own = {}, {}
        if self.discriminator:
            self.discriminator.requires_grad_(True)
            ranked = zip(MASKS, (true, hard.detach(), broken), self.labels, strict=False)
            judged = {name: self._judge(images, mask, label) for name, mask, label in ranked}
            total = torch.stack([loss for loss, _ in judged.values()]).sum()
            own = descend(self.optimisers[0], {"discriminator": total})
            own |= {f"{name}_judged_right": right for name, (_, right) in judged.items()}
            self.discriminator.requires_grad_(False)
            as_true, _ = self._judge(images, hard, self.labels[0])
            losses["adversarial"] = self.adversarial_weight * as_true
        if self.features:
            with mixed_precision(device):
                features = [self.features(masks) for masks in (true, generated, broken)]
            losses["triplet"] = TRIPLET_WEIGHT * triplet_loss(*features)
        return losses, own

    def _judge(self, images: Tensor, masks: Tensor, label: tuple[int, ...]) -> tuple[Tensor, float]:
        """The discriminator's loss, and the share of places where all its logits are right."""
        assert self.discriminator
        with mixed_precision(images.device.type):
            logits = self.discriminator(torch.cat([images, masks], dim=1)).float()
        wanted = logits.new_tensor(label)[:, None, None].expand_as(logits)
        right = ((logits > 0) == (wanted > 0)).all(dim=1).float().mean().item()
        return binary_cross_entropy_with_logits(logits, wanted), right


def paper_adam(network: nn.Module, rate: float | None = None) -> torch.optim.Optimizer:
    return torch.optim.Adam(network.parameters(), rate or PAPER_RATE, PAPER_BETAS, fused=True)


def triplet_loss(true: list[Tensor], generated: list[Tensor], broken: list[Tensor]) -> Tensor:
    """Equations 3 to 5, with one triplet for each patch and layer."""

    def distance(a: Tensor, b: Tensor) -> Tensor:
        # In the features' own type and layout: copies of them would take longer than the VGG.
        return (a - b).permute(0, 2, 3, 1).flatten(1).square().mean(dim=1).float()

    hinges = [
        (distance(anchor, positive) - distance(anchor, negative) + TRIPLET_MARGIN).relu()
        for anchor, positive, negative in zip(true, generated, broken, strict=True)
    ]
    return torch.stack(hinges).mean()


def targets(cover: Tensor) -> Tensor:
    """Artery, vein and vessel from uint8 labels. A crossing is all three."""
    artery, vein, crossing, unknown = (cover / 255).split(1, dim=1)
    masks = [artery + crossing, vein + crossing, artery + vein + crossing + unknown]
    return torch.cat(masks, dim=1).clamp(max=1)


def known_pixels(cover: Tensor) -> Tensor:
    """Where each of the three targets counts: an uncertain pixel only counts as vessel."""
    sure = cover[:, 3:] < 128
    return torch.cat([sure, sure, torch.ones_like(sure)], dim=1).float()
