"""From a network's probabilities to one label for each pixel."""

from collections.abc import Callable

import cv2
import numpy as np

from venule.labels import ARTERY, CROSSING, VEIN

# Chosen on validation, for the best centrelines at little cost in Dice.
FAINTEST_RIDGE = 0.15  # the probability, above the fog, down to which a vessel is followed
FOG_PX, THICKEST_FOG = 21, 0.2  # in noise, a faint probability lies everywhere
RIDGE_PEAK = 0.7  # a faint ridge is raised to this, and so cut at 0.5 / 0.7 of its own height
CREST_SIGMA_PX, LEAST_BEND = 0.8, 0.05  # a crest falls off by this share of its height
# At a half, fewer crossings are drawn than labels have, and the lower vessel is cut in two.
CROSSING_SHARE = 1 / 3  # of the probability of vessel
NEIGHBOURS = np.ones((3, 3), np.uint8)


def decide(
    probabilities: np.ndarray, enlarge: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """Label codes from probabilities.

    Args:
        probabilities: Of artery, vein and vessel, as (3, rows, columns) float32.
        enlarge: Takes a uint8 image of (rows, columns) to the size that the labels shall have.
    """
    artery, vein, vessel = probabilities
    height = np.maximum(vessel, FAINTEST_RIDGE)
    crossing = artery + vein - vessel
    margins = (
        with_faint_ridges(vessel) - 0.5,
        (artery - vein) / height / 2,
        (crossing - CROSSING_SHARE * vessel) / height / 3,
    )
    # Each decision is the sign of a smooth margin, enlarged in 8 bits: fast, yet sub-pixel.
    is_vessel, is_artery, is_crossing = (
        enlarge(cv2.convertScaleAbs(margin + 0.5, alpha=255)) > 127 for margin in margins
    )
    kind = np.uint8(VEIN) - is_artery * np.uint8(VEIN - ARTERY)
    return (kind | is_crossing * np.uint8(CROSSING)) * is_vessel


def with_faint_ridges(vessel: np.ndarray) -> np.ndarray:
    """The probability of vessel, raised above 0.5 along faint ridges that join a sure vessel.

    The network sees the thinnest vessels, but is seldom sure on which pixel they lie. The flank of
    a wider vessel is no ridge, so that no calibre changes.
    """
    fog = cv2.blur(np.minimum(vessel, THICKEST_FOG), (FOG_PX, FOG_PX))
    possible = vessel > FAINTEST_RIDGE + fog
    count, pieces = cv2.connectedComponents(possible.view(np.uint8))
    is_joined = np.bincount(pieces[vessel > 0.5].astype(int), minlength=count) > 0
    places = np.flatnonzero(possible)
    places = places[is_joined[pieces.take(places).astype(int)]]
    crests = places[_on_crest(vessel, places)]
    height = np.zeros_like(vessel)
    height.put(crests, vessel.take(crests))
    height = cv2.dilate(height, NEIGHBOURS)
    faint = (height > 0) & (height < RIDGE_PEAK)
    raised = np.divide(vessel * RIDGE_PEAK, height, out=vessel.copy(), where=faint)
    # Beside a higher stretch of its ridge a crest would fall short, and the vessel would break.
    raised.put(crests, np.maximum(vessel.take(crests), RIDGE_PEAK))
    return raised


def _on_crest(vessel: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which pixels are higher than both neighbours, in the direction of the sharpest bend.

    `places` are indices into the flattened image.
    """
    smooth = np.pad(cv2.GaussianBlur(vessel, (0, 0), CREST_SIGMA_PX), 1, mode="edge")
    y, x = np.divmod(places, vessel.shape[1])
    row = smooth.shape[1]
    places = (y + 1) * row + x + 1
    here = smooth.take(places)
    crest, sharpest = np.zeros(len(places), bool), np.zeros_like(here)
    for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
        ahead, behind = (smooth.take(places + way * (dy * row + dx)) for way in (1, -1))
        bend = (2 * here - ahead - behind) / (dy**2 + dx**2)
        crest = np.where(bend > sharpest, here >= np.maximum(ahead, behind), crest)
        sharpest = np.maximum(sharpest, bend)
    return crest & (sharpest > LEAST_BEND * here)
