"""Losses that hold a segmenter to the widths of vessels, which overlap alone hardly feels."""

from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d

THIN_PX = 5
MEASURED_PX, FLANK_PX = 3, 3  # vessels at least this wide are measured, with this much beside them
WINDOW_PX = 16  # an error of place cancels within it, and one of width does not
# Chosen on validation, where they trade the response to a drawn change against overlap.
WIDTH_WEIGHT, CHANGE_WEIGHT = 1.5, 30


def width_losses(true: Tensor, found: Tensor, pairs: int = 1) -> dict[str, Tensor]:
    """From batches of vessel maps, which begin with `pairs` pairs that show one place twice.

    Labelled sets differ in how wide they paint, so a width itself counts for little. But two takes
    of one place must err alike: then haze and JPEG move no width, and a real change shows whole.
    """
    error = found - true
    measured = dilated(_eroded(true, MEASURED_PX), MEASURED_PX + 2 * FLANK_PX) > 0.5
    first, second = slice(0, 2 * pairs, 2), slice(1, 2 * pairs, 2)
    in_both, change = measured[first] & measured[second], error[first] - error[second]
    # Errors are shares of this. Against the labels alone, narrower vessels would err less.
    size = (true + found) / 2
    return {
        "steadiness": change.square().sum() / (found[: 2 * pairs].square().sum() + 1),
        "width": WIDTH_WEIGHT * _area_error(error * measured, size * measured),
        "width_change": CHANGE_WEIGHT * _area_error(change * in_both, size[first] * in_both),
    }


def thin_part(mask: Tensor) -> Tensor:
    """What an opening removes. The edges of wide vessels are not in it, so calibres stay."""
    return mask - dilated(_eroded(mask, THIN_PX), THIN_PX)


def dilated(mask: Tensor, side_px: int) -> Tensor:
    """The highest value in the square around each pixel."""
    along_rows = max_pool2d(mask, (1, side_px), 1, (0, side_px // 2))
    return max_pool2d(along_rows, (side_px, 1), 1, (side_px // 2, 0))


def _area_error(error: Tensor, size: Tensor) -> Tensor:
    """The squared error in the area of vessel within each window, as a share of its size."""
    wrong, whole = (avg_pool2d(each, WINDOW_PX, WINDOW_PX // 2) for each in (error, size))
    return wrong.square().sum() / (whole.square().sum() + 1)


def _eroded(mask: Tensor, side_px: int) -> Tensor:
    return -dilated(-mask, side_px)
