"""The second stage: a recurrent refiner that makes each branch agree with its tree.

It sees no photograph, only where the vessels run and what has been said of them so far.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from venule.anatomy.vessels import PATCH_PX
from venule.training.augment import smooth_noise
from venule.training.av.examples import VesselExample
from venule.training.av.feed import batches
from venule.training.av.patches import random_patches
from venule.training.av.segmenter import Segmenter, channels, kind_loss, probabilities
from venule.training.av.shuffle import shuffled
from venule.training.av.sizes import SMALL, Batch, Size
from venule.training.av.topology import Topology, TopologyLosses
from venule.training.av.validation import validation_scores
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

WIDE_PATCH_PX = 512
SHUFFLED_SHARE = 0.15
SHUFFLE_WINDOW_PX = (12, 96)
SHUFFLED_BLUR_PX, SHUFFLED_LOGITS = 0.8, (1, 3)  # make a mask look like the segmenter's output
# The segmenter knows its training photographs and errs more on any others, so its logit of kind
# is capped and scaled, and smooth noise is added to it.
SUREST_LOGIT, NOISE_STEP_PX = 5, 8
ERROR_GRAIN_PX, ERROR_LOGITS, GAINS, GAIN_SPREAD = (24, 96), (0, 2.2), (0.6, 1.1), 0.3


class Refiner(nn.Module):
    """One pass, from the segmenter's evidence and the present artery/vein logit to a better one."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.unet = UNet(4, 1, size.refiner_widths, stride=4, blocks=size.blocks)
        for weights in self.unet.head.parameters():
            nn.init.zeros_(weights)

    def forward(self, evidence: Tensor, kind: Tensor) -> Tensor:
        vessel, first, crossing = channels(evidence)
        opinions = [(first / 2).tanh(), (kind / 2).tanh(), crossing, torch.ones_like(kind)]
        # The root lifts faint vessels, which are often the only link between two branches.
        seen = torch.cat(opinions, dim=1) * vessel.sqrt()
        return kind / 2 + self.unet(seen.contiguous(memory_format=torch.channels_last))


class Refined(nn.Module):
    """The whole network: local contrast to the probabilities of artery, vein and vessel."""

    def __init__(self, size: Size = SMALL) -> None:
        super().__init__()
        self.segmenter, self.refiner, self.passes = Segmenter(size), Refiner(size), size.passes

    def forward(self, images: Tensor) -> Tensor:
        evidence = self.segmenter.evidence(images)
        _, kind, _ = channels(evidence)
        for count in range(self.passes):
            if count % 2:  # upside down, so that its slips are not the last pass's
                kind = self.refiner(evidence.flip(-2), kind.flip(-2)).flip(-2)
            else:
                kind = self.refiner(evidence, kind)
        return probabilities(evidence, kind)


class RefinerTask(TrainingTask):
    """A batch is a queue of patches, each some passes on. A step draws new ones for the oldest."""

    name = "refiner"
    images: Tensor
    cover: Tensor
    evidence: Tensor
    kind: Tensor

    def __init__(
        self,
        refined: Refined,
        training: Sequence[VesselExample],
        held: Sequence[VesselExample],
        run: TrainingRun,
        batch: Batch,
        topology: Topology,
    ) -> None:
        super().__init__()
        self.network, self.refined = refined.refiner, refined
        self.examples, self.held, self.run = training, held, run
        self.fresh = batch.patches // 4
        self.topology = TopologyLosses(topology, SHUFFLE_WINDOW_PX)
        optimiser = muon(self.network.parameters(), run)
        self.optimisers = [optimiser, *self.topology.optimisers]
        for name, depth in (("images", 3), ("cover", 4), ("evidence", 3), ("kind", 1)):
            shape = (refined.passes * self.fresh, depth, WIDE_PATCH_PX, WIDE_PATCH_PX)
            dtype = torch.uint8 if name == "cover" else torch.float32
            self.register_buffer(name, torch.zeros(shape, dtype=dtype))
        self.register_buffer("drawn", torch.tensor(0))

    def begin(self, first_step: int) -> None:
        self.batches = batches(self._draw, self.run, first_step)

    def step(self, rng: np.random.Generator) -> Scores:
        self._enqueue(rng, *next(self.batches))
        with mixed_precision(self.run.device):
            kind = self.network(self.evidence, self.kind)
        losses, own = {"kind": kind_loss(kind, self.cover / 255)}, {}
        if self.topology.wanted:
            margin = (WIDE_PATCH_PX - PATCH_PX) // 2
            middle = np.s_[..., margin:-margin, margin:-margin]
            generated = probabilities(self.evidence[middle], kind[middle])
            more, own = self.topology(rng, self.images[middle], self.cover[middle], generated)
            losses |= more
        scores = descend(self.optimisers[0], losses)
        self.kind = kind.detach()
        return scores | own

    def validate(self) -> Scores:
        return validation_scores(self.held, self.refined, self.run.device)

    def _draw(self, rng: np.random.Generator) -> list[tuple[np.ndarray, ...]]:
        """Patches with their labels, and evidence that is zero unless it is a shuffled mask's."""
        drawn: list[tuple[np.ndarray, ...]] = []
        for _ in range(self.fresh):
            ((image, cover),) = random_patches(rng, self.examples, WIDE_PATCH_PX)
            is_shuffled = rng.random() < SHUFFLED_SHARE
            evidence = _shuffled_evidence(rng, cover) if is_shuffled else np.zeros_like(image)
            drawn.append((image, cover, evidence))
        return drawn

    @torch.no_grad()
    def _enqueue(
        self, rng: np.random.Generator, images: Tensor, cover: Tensor, shuffled: Tensor
    ) -> None:
        with mixed_precision(self.run.device):
            seen = self.refined.segmenter.eval().evidence(images)
        evidence = torch.where(shuffled.any(dim=(1, 2, 3), keepdim=True), shuffled, seen)
        spoilers = as_batch([_gain_and_error(rng) for _ in images], self.run.device)
        gain, error = channels(interpolate(spoilers, scale_factor=NOISE_STEP_PX, mode="bilinear"))
        evidence[:, 1:2] = gain * evidence[:, 1:2].clamp(-SUREST_LOGIT, SUREST_LOGIT) + error
        first = int(self.get_buffer("drawn").add_(self.fresh)) % len(self.images)
        slots = slice(first, first + self.fresh)
        self.images[slots], self.cover[slots] = images, cover
        self.evidence[slots], self.kind[slots] = evidence, evidence[:, 1:2]


def _gain_and_error(rng: np.random.Generator) -> np.ndarray:
    """What spoils the logits of one patch, as two channels on a coarse grid."""
    shape = (WIDE_PATCH_PX // NOISE_STEP_PX,) * 2
    gain, error = (
        smooth_noise(rng, shape, rng.uniform(*ERROR_GRAIN_PX) / NOISE_STEP_PX) for _ in range(2)
    )
    gain = np.exp(GAIN_SPREAD * gain) * np.float32(rng.uniform(*GAINS))
    return np.dstack([gain, error * np.float32(rng.uniform(*ERROR_LOGITS))])


def _shuffled_evidence(rng: np.random.Generator, cover: np.ndarray) -> np.ndarray:
    """What a segmenter might have said, had it seen TR-GAN's shuffled mask."""
    broken = shuffled(rng, cover, SHUFFLE_WINDOW_PX) / np.float32(255)
    soft = cv2.GaussianBlur(broken, (0, 0), SHUFFLED_BLUR_PX)
    artery, vein, crossing, unknown = cv2.split(soft)
    vessel = artery + vein + crossing + unknown
    kind = np.float32(rng.uniform(*SHUFFLED_LOGITS)) * (artery - vein) / (vessel + 1e-3)
    return cv2.merge([vessel.clip(max=1), kind, crossing / (vessel + 1e-3)])
