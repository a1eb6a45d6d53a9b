"""The small residual U-Net from which the bundled networks are built."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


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

    def __init__(self, inputs: int, outputs: int, widths: Sequence[int], stride: int = 1) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            convolution(inputs, widths[0], 3 if stride == 1 else 2 * stride, stride),
            Residual(widths[0], 1),
        )
        levels = list(pairwise(widths))
        self.down = nn.ModuleList(
            nn.Sequential(convolution(fine, coarse, stride=2), Residual(coarse, 2))
            for fine, coarse in levels
        )
        self.narrow = nn.ModuleList(convolution(coarse, fine, 1) for fine, coarse in levels[::-1])
        self.up = nn.ModuleList(Residual(fine, 1) for fine, _ in levels[::-1])
        self.head = nn.Sequential(
            nn.Conv2d(widths[0], outputs * stride**2, 3, padding=1), nn.PixelShuffle(stride)
        )

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.stem(x)]
        for down in self.down:
            skips.append(down(skips[-1]))
        x = skips.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(skips.pop() + functional.interpolate(narrow(x), scale_factor=2.0))
        return self.head(x).float()
