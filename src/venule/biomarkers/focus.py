"""Whether a photograph is sharp enough to measure. Defocus widens vessels, and breaks them up."""

from collections.abc import Sequence

import cv2
import numpy as np

from venule.biomarkers.trunks import Trunk
from venule.field import Retina
from venule.reasons import Blank

WIDEST = 4  # trunks; a thin vessel has no edge of its own
REACH, STEP = 0.3, 0.01  # disc radii from a trunk's middle
MOST_SPREAD = 0.1  # in blurred training photographs, widths had grown about 5 % by then
BLURRED = Blank("too_blurred", "too blurred to measure")


def edge_spread(retina: Retina, trunks: Sequence[Trunk], radius_px: float) -> float:
    """How far the widest trunks' edges are smeared, in disc radii: depth over steepest slope."""
    green, spreads = retina.rgb[..., 1].astype(np.float32), []
    offsets_px = np.arange(0, REACH, STEP) * radius_px
    for trunk in sorted(trunks, key=lambda each: -each.width_px)[:WIDEST]:
        for xy in retina.frame.points_from_photo(trunk.across(offsets_px)).astype(np.float32):
            # The mean along the trunk has next to no noise, which would pass for sharpness.
            profile = cv2.remap(green, xy, None, cv2.INTER_CUBIC).mean(axis=0)
            rising = np.maximum.accumulate(profile[profile[: len(profile) // 2].argmin() :])
            if (depth := rising[-1] - rising[0]) > 0:
                spreads.append(2 * STEP * depth / (rising[2:] - rising[:-2]).max())
    return float(np.median(spreads)) if spreads else 0.0
