"""How large the two networks are, and how much they are shown in a step."""

from dataclasses import dataclass

from venule.anatomy.preparation import SIDE_MULTIPLE_PX
from venule.errors import UsageError


@dataclass(frozen=True)
class Size:
    """The widths may be raised: `load_weights` widens a narrower model."""

    segmenter_widths: tuple[int, ...]
    refiner_widths: tuple[int, ...]
    blocks: int  # residual blocks on each level of the way down
    passes: int  # of the refiner


SMALL = Size((32, 64, 96, 128, 160), (32, 48, 64, 96), blocks=1, passes=2)
# Too slow for a CPU to analyse with. It labels photographs for the small one to learn from.
LARGE = Size((64, 128, 192, 256, 384), (64, 128, 128, 192), blocks=2, passes=4)


@dataclass(frozen=True)
class Batch:
    """The refiner draws a quarter as many patches in a step, and keeps each for all its passes."""

    patches: int = 4
    side_px: int = 320  # of the segmenter's patches

    def __post_init__(self) -> None:
        if self.patches % 4:
            raise UsageError(f"a batch is a multiple of 4 patches, not {self.patches}")
        if self.side_px % SIDE_MULTIPLE_PX:
            raise UsageError(f"a patch is a multiple of {SIDE_MULTIPLE_PX} px, not {self.side_px}")
