"""Green that is no crossing: some data sets, such as HRF, paint uncertain vessels green too."""

import cv2
import numpy as np

from venule.labels import BACKGROUND, CROSSING, UNKNOWN

# The least share of a crossing's border that is vessel. Of the green pixels in the training labels,
# this doubts 81 % in HRF, and 1 % or less in DRIVE and GAVE, whose green is crossings alone.
HEMMED_IN = 0.3


def doubt_false_crossings(labels: np.ndarray) -> np.ndarray:
    """Call a green piece unknown if it lies in the open. A crossing is hemmed in by its vessels.

    Args:
        labels: (rows, columns) of the codes of `venule.labels`.

    Returns:
        A copy, with `UNKNOWN` for each false crossing.

    Example:
        >>> doubt_false_crossings(np.array([[0, 0, 0], [1, 3, 3], [0, 0, 0]], np.uint8))[1]
        array([1, 4, 4], dtype=uint8)
    """
    green = (labels == CROSSING).view(np.uint8)
    doubted = labels.copy()
    for outline in cv2.findContours(green, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, columns, rows = cv2.boundingRect(outline)
        left, top = max(x - 1, 0), max(y - 1, 0)
        box = np.s_[top : y + rows + 1, left : x + columns + 1]
        piece = np.zeros_like(green[box])
        cv2.drawContours(piece, [outline], 0, 1, cv2.FILLED, offset=(-left, -top))
        piece &= green[box]
        border = labels[box][cv2.dilate(piece, np.ones((3, 3), np.uint8)) > piece]
        if np.count_nonzero(border != BACKGROUND) < HEMMED_IN * len(border):
            doubted[box][piece > 0] = UNKNOWN
    return doubted
