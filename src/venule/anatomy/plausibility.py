"""Whether a picture shows one ordinary retina, as the measures assume.

What fails here can still be graded, but gets no measures. The limits come from the training
photographs, and from squeezed and cropped copies of them.
"""

import cv2
import numpy as np

from venule.anatomy.landmarks import Landmarks
from venule.field import Field, Retina
from venule.reasons import Blank

MOST_ASPECT = 1.07  # of the rim, either way; calibres then move by about 3 %
MOST_BORDERLESS_ASPECT = 1.9  # 16:9 is 1.8, and two squares are 2
# Optos scans with a red and a green laser. Some cameras too record little blue, but far more red.
LASER_MOST_BLUE = 0.15  # of the green, both in their brightest hundredth
LASER_LEAST_GREEN = 0.7  # of the red
# The disc's diameter as a share of the view: 0.09 to 0.24 in fields of 50° to 30°.
LEAST_DISC_SHARE = 0.06  # of the field's diameter
MOST_DISC_SHARE = 0.35  # of the shorter side in view; from a third on, zone B is cut
LEAST_VIEW_SHARE = 0.6  # of the field's diameter; sensors leave 0.7 and more
# The scale of the boldest vessels is about 0.06 disc radii.
MOST_VESSEL_SCALE_SHARE = 0.011  # of the shorter side in view
MOST_VESSEL_SCALE_RADII = 0.12  # twice the usual, as when the cup was taken for the disc
VIEW_PX = 256
VESSEL_SCALES_PX = 0.7 * 1.3 ** np.arange(9)  # in that view
BOLDEST_PERCENTILE = 97
RIM_MARGIN_PX = 7
DARK_LEVEL = 8  # keeps the logarithm of noise in bounds

ULTRA_WIDE = Blank("ultra_wide", "an ultra-wide-field scan, which the measures do not fit")
SMALL_DISC = Blank(
    "disc_too_small",
    "the disc is too small for the field: an ultra-wide-field photograph, or a wrong disc",
)
DISC_CROP = Blank("disc_crop", "a close-up, as around the disc, with too little retina to measure")
STRIP = Blank("two_fields", "no one field of view: a strip of retina, or two pictures side by side")


def implausible_field(retina: Retina) -> Blank | None:
    """Why a picture cannot be measured, as far as its field tells.

    Args:
        retina: The photograph, cropped to its field.

    Returns:
        The cause, with the code "ultra_wide", "squeezed" or "two_fields"; or None.
    """
    field = retina.field
    if _is_laser_scan(retina):
        return ULTRA_WIDE
    if not 1 / MOST_ASPECT < field.aspect < MOST_ASPECT:
        shape = f"the field is {field.aspect:.2f} times as wide as high"
        return Blank("squeezed", f"squeezed, or its pixels are not square: {shape}")
    shorter_px, longer_px = _sides_px(field)
    if not field.has_rim and longer_px > MOST_BORDERLESS_ASPECT * shorter_px:
        return STRIP
    return None


def implausible(retina: Retina, landmarks: Landmarks) -> Blank | None:
    """Why a picture cannot be measured, if its disc, vessels and field do not fit each other.

    Args:
        retina: The photograph, cropped to its field.
        landmarks: What the network found in it.

    Returns:
        The cause, with the code "disc_crop" or "disc_too_small"; or None.
    """
    disc, field = landmarks.disc, retina.field
    shorter_px, _ = _sides_px(field)
    if disc and 2 * disc.radius > MOST_DISC_SHARE * shorter_px:
        return DISC_CROP
    # In a close-up the cup may be taken for the disc, or none be found. The vessels still show
    # how large everything is.
    is_crop = not field.has_rim or shorter_px < LEAST_VIEW_SHARE * field.diameter_px
    if is_crop and not (disc and landmarks.fovea):
        scale_px = _vessel_scale_px(retina)
        fits_disc = disc and scale_px < MOST_VESSEL_SCALE_RADII * disc.radius
        if scale_px > MOST_VESSEL_SCALE_SHARE * shorter_px and not fits_disc:
            return DISC_CROP
    if disc and 2 * disc.radius < LEAST_DISC_SHARE * field.diameter_px:
        return SMALL_DISC
    return None


def _sides_px(field: Field) -> list[float]:
    """The shorter and the longer side of what is in view."""
    left, top, right, bottom = field.box
    return sorted((right - left, bottom - top))


def _is_laser_scan(retina: Retina) -> bool:
    step = retina.frame.side_px // 64 + 1
    colours = retina.rgb[::step, ::step].reshape(-1, 3)
    colours = colours[colours.max(axis=1) > DARK_LEVEL]
    if not len(colours):
        return False
    (red, green, _), (_, most_green, most_blue) = np.percentile(colours, (50, 99), axis=0)
    return bool(most_blue < LASER_MOST_BLUE * most_green and green > LASER_LEAST_GREEN * red)


def _vessel_scale_px(retina: Retina) -> float:
    """The blur at which the boldest dark lines stand out most (Lindeberg 1998), in photo pixels."""
    view = retina.resized(VIEW_PX)
    inside, neighbours = view.inside.view(np.uint8), np.ones((3, 3), np.uint8)
    inner = cv2.erode(inside, neighbours, iterations=RIM_MARGIN_PX, borderValue=0).view(bool)
    if not inner.any():
        return 0.0
    weight = cv2.erode(inside, neighbours).astype(np.float32)
    green = np.log(view.rgb[..., 1].astype(np.float32) + DARK_LEVEL)
    strengths = np.array([_dark_lines(green, weight, scale)[inner] for scale in VESSEL_SCALES_PX])
    strongest = strengths.max(axis=0)
    boldest = strongest >= np.percentile(strongest, BOLDEST_PERCENTILE)
    scales_px = VESSEL_SCALES_PX[strengths[:, boldest].argmax(axis=0)]
    return float(np.exp(np.log(scales_px).mean())) / view.frame.scale


def _dark_lines(image: np.ndarray, weight: np.ndarray, scale_px: float) -> np.ndarray:
    """How much more the image curves across than along, weighted so that scales compare."""
    total, weights = (cv2.GaussianBlur(each, (0, 0), scale_px) for each in (image * weight, weight))
    smooth = total / np.maximum(weights, np.finfo(np.float32).eps)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    gap = np.hypot(xx - yy, 2 * xy)
    across, along = (xx + yy + gap) / 2, (xx + yy - gap) / 2
    return (across - abs(along)) * scale_px**1.5
