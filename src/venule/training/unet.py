"""The small residual U-Net from which the bundled networks are built."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

FAST_CHANNELS = 16  # an eight-bit convolution takes thrice as long unless it gives a multiple


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    """Convolution and batch norm. A kernel of twice its stride keeps pixel centres aligned."""
    padding = (size - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs)
    )


class Residual(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(convolution(width, width) for _ in range(depth))

    def forward(self, x: Tensor) -> Tensor:
        change = x = x.relu()
        for layer in self.layers[:-1]:
            change = layer(change).relu()
        return (x + self.layers[-1](change)).relu()


class UNet(nn.Module):
    """Each width is one level, at half the resolution of the one before.

    With `stride` 2 the first level already works at half resolution, and the head unfolds it
    again. On a CPU, wide layers on few pixels do much more in the same time than thin ones on many.
    """

    def __init__(
        self, inputs: int, outputs: int, widths: Sequence[int], stride: int = 1, blocks: int = 1
    ) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            convolution(inputs, widths[0], 3 if stride == 1 else 2 * stride, stride),
            Residual(widths[0], 1),
        )
        levels = list(pairwise(widths))
        self.down = nn.ModuleList(
            nn.Sequential(
                convolution(fine, coarse, stride=2), *(Residual(coarse, 2) for _ in range(blocks))
            )
            for fine, coarse in levels
        )
        self.narrow = nn.ModuleList(convolution(coarse, fine, 1) for fine, coarse in levels[::-1])
        self.up = nn.ModuleList(Residual(fine, 1) for fine, _ in levels[::-1])
        self.stride, self.logits = stride, outputs * stride**2
        spare = -self.logits % FAST_CHANNELS
        self.head = nn.Sequential(nn.Conv2d(widths[0], self.logits + spare, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.stem(x)]
        for down in self.down:
            skips.append(down(skips[-1]))
        x = skips.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(skips.pop() + _doubled(narrow(x)))
        return functional.pixel_shuffle(self.head(x)[:, : self.logits], self.stride).float()


def _doubled(maps: Tensor) -> Tensor:
    """Each pixel made four. In eight bits, ONNX Runtime gathers far faster than it resizes."""
    if not torch.onnx.is_in_onnx_export():
        return functional.interpolate(maps, scale_factor=2.0)
    pixels = maps.permute(0, 2, 3, 1)
    for axis in (2, 1):
        pixels = pixels.index_select(axis, torch.arange(2 * pixels.shape[axis]) // 2)
    return pixels.permute(0, 3, 1, 2)
