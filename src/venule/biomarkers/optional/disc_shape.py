"""The shape of the optic disc, and the size of its cup."""

from functools import partial

import cv2
import numpy as np

from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.disc_fovea import GROUP
from venule.biomarkers.eye import Eye
from venule.reasons import Blank, NotMeasurableError

MARGIN = 0.1  # disc radii of retina that must show around the disc
NO_OUTLINE = Blank("no_outline", "the disc was given as a circle, with no outline")
DISC_CUT = Blank("disc_cut", "the disc is not wholly in view")
NO_CUP = Blank("no_cup", "no cup found")
METHOD = "The shapes of the optic disc and its cup are those of the network's convex outlines."


def _disc(eye: Eye) -> np.ndarray:
    centre = eye.centre
    if eye.disc_outline is None:
        raise NotMeasurableError(NO_OUTLINE)
    rim = eye.disc_outline @ (1, 1j)
    if not eye.in_view(rim + MARGIN * (rim - centre)).all():
        raise NotMeasurableError(DISC_CUT)
    return eye.disc_outline.astype(np.float32)


def _disc_and_cup(eye: Eye) -> tuple[np.ndarray, np.ndarray]:
    disc = _disc(eye)
    if eye.cup_outline is None:
        raise NotMeasurableError(NO_CUP)
    return disc, eye.cup_outline.astype(np.float32)


def _ovality(eye: Eye) -> float:
    axes = cv2.fitEllipse(_disc(eye))[1]
    return min(axes) / max(axes)


def _height_ratio(eye: Eye) -> float:
    disc, cup = _disc_and_cup(eye)
    return float(np.ptp(cup[:, 1]) / np.ptp(disc[:, 1]))


def _area_ratio(eye: Eye) -> float:
    disc, cup = _disc_and_cup(eye)
    return cv2.contourArea(cup) / cv2.contourArea(disc)


_shape = partial(Biomarker, group=GROUP, method=METHOD, needs_photograph=True)
DISC_SHAPE = (
    _shape("disc_ovality", "", "The disc's shortest diameter over its longest", _ovality),
    _shape("cup_disc_ratio", "", "The cup's height over the disc's", _height_ratio),
    _shape("cup_disc_area_ratio", "", "The cup's area over the disc's", _area_ratio),
)
