"""How well a photograph shows its vessels, in a few numbers that are small enough to store."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from venule.anatomy.vessels import Vessels
from venule.field import Retina
from venule.geometry import Circle, Frame, resize

# The vessels are compared with their outlines in a square around the disc, at one scale.
WINDOW_RADII, RADIUS_PX = 9, 56
RADII_PER_FIELD = 14  # across a 45° field: the unit of length when there is no disc
PLAUSIBLE_RADII_PER_FIELD = (8, 20)
DETAIL_SIGMAS_PX = (0.7, 1.4, 2.8, 5.6)  # they part fine, middle and coarse detail
DISC_MARGIN, RIM_PX = 1.4, 25  # the disc's and the field's own edges are left out
OUTLINE_STEEPNESS = 4  # turns the probability of vessel into an outline with a one-pixel edge
DARK_LEVELS = 4  # added before the logarithm, which would magnify the noise of dark pixels

# In darkened and whitened training photographs, the network lost a tenth of the vessels by here.
MAP_PX = 64
DARKEST_SEEN = 0.25  # of the green level of the well lit retina
WHITEST_SEEN = 0.5  # of the way from the retina's own colour to white
LIT_PERCENTILE, UNVEILED_PERCENTILE = 70, 30
SMALLEST_PATCH_PX = 15  # in the map: wider than the bright disc or the dark macula


@dataclass(frozen=True, eq=False)
class Appearance:
    """What a photograph looks like, whatever is corrected later.

    Attributes:
        sharpness: The contrast of the vessels' fine detail over that of their coarse detail.
        contrast: How much darker the vessels are than the retina, as a difference of log green.
        clarity: The correlation of the photograph's middle detail with the vessels' outlines.
        illumination: The median grey level of the field, from 0 to 1.
        pigmentation: The median ratio of green to red.
        obscured: Where shadow or glare hides the retina, as (side, side) booleans in `frame`.
        frame: The square around the field.
    """

    sharpness: float
    contrast: float
    clarity: float
    illumination: float
    pigmentation: float
    obscured: np.ndarray
    frame: Frame

    def hides(self, points: np.ndarray) -> np.ndarray:
        """Which of the photograph's complex points lie in shadow or glare."""
        xy = self.frame.points_from_photo(np.stack([points.real, points.imag], axis=-1))
        pixels = xy.round().astype(int).clip(0, self.frame.side_px - 1)
        return self.obscured[pixels[..., 1], pixels[..., 0]]


def describe_appearance(retina: Retina, vessels: Vessels, disc: Circle | None) -> Appearance:
    """Measure a photograph's sharpness, contrast and light.

    Args:
        retina: The photograph, cropped to its field.
        vessels: What the network found in it.
        disc: In the photograph's pixels. Without one, the field's middle is looked at.
    """
    sharpness, contrast, clarity = _vessel_detail(retina, vessels, disc)
    shape = (MAP_PX, MAP_PX)
    in_view = resize(retina.inside.view(np.uint8) * np.uint8(255), shape) / 255
    whole = in_view > 0.5
    rgb = resize(retina.rgb, shape)[whole] / in_view[whole, None]
    red, green, _ = rgb.T
    return Appearance(
        sharpness,
        contrast,
        clarity,
        illumination=float(np.median(rgb.mean(axis=1))) / 255,
        pigmentation=float(np.median(green / np.maximum(red, 1))),
        obscured=_obscured(rgb, whole),
        frame=replace(retina.frame, side_px=MAP_PX),
    )


def _vessel_detail(
    retina: Retina, vessels: Vessels, disc: Circle | None
) -> tuple[float, float, float]:
    """Sharpness, contrast and clarity, by regressing the photograph on the vessels' outlines.

    Noise does not follow the outlines, so it cannot pass for sharpness.
    """
    field = retina.field
    x, y, radius_px = disc or (*field.circle[:2], field.diameter_px / RADII_PER_FIELD)
    radius_px = field.diameter_px / np.clip(
        field.diameter_px / radius_px, *PLAUSIBLE_RADII_PER_FIELD
    )
    frame = Frame.around((x, y), WINDOW_RADII * radius_px, retina.frame.photo_shape)
    frame = replace(frame, side_px=WINDOW_RADII * RADIUS_PX)
    green = frame.image_from_frame(np.ascontiguousarray(retina.rgb[..., 1]), retina.frame)
    darkness = cv2.LUT(green, -np.log(np.arange(256, dtype=np.float32) + DARK_LEVELS))
    probability = frame.image_from_frame(vessels.probabilities[2], vessels.frame)
    outlines = (0.5 + OUTLINE_STEEPNESS * (probability - 0.5)).clip(0, 1)
    used = cv2.erode(field.mask(frame).view(np.uint8), np.ones((RIM_PX, RIM_PX), np.uint8))
    cv2.circle(used, (frame.side_px // 2,) * 2, round(DISC_MARGIN * RADIUS_PX), 0, cv2.FILLED)
    seen, drawn = (_detail(image, used > 0) for image in (darkness, outlines))
    shared, drawn_power = np.vecdot(seen, drawn), np.vecdot(drawn, drawn)
    if shared.min() <= 0:  # no vessel shows
        return 0.0, 0.0, 0.0
    fine, _, coarse = shared / drawn_power
    clarity = shared[1] / np.sqrt(drawn_power[1] * np.vecdot(seen[1], seen[1]))
    return float(fine / coarse), float(coarse), float(clarity)


def _detail(image: np.ndarray, used: np.ndarray) -> np.ndarray:
    """The fine, the middle and the coarse detail at the pixels used, as (3, pixels)."""
    blurs = np.array([cv2.GaussianBlur(image, (0, 0), sigma)[used] for sigma in DETAIL_SIGMAS_PX])
    return blurs[:-1] - blurs[1:]


def _obscured(rgb: np.ndarray, in_view: np.ndarray) -> np.ndarray:
    """Large patches of shadow or glare. `rgb` has a colour for each pixel of the map in view."""
    green, white = rgb[:, 1], rgb.min(axis=1)
    unveiled = np.percentile(white, UNVEILED_PERCENTILE)
    shadow = green < DARKEST_SEEN * np.percentile(green, LIT_PERCENTILE)
    glare = white - unveiled > WHITEST_SEEN * (255 - unveiled)
    # With the surround, so that a crescent along the field's edge is part of a large patch.
    unseen = np.ones(in_view.shape, np.uint8)
    unseen[in_view] = shadow | glare
    unseen = np.pad(unseen, SMALLEST_PATCH_PX, constant_values=1)
    patch = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (SMALLEST_PATCH_PX,) * 2)
    unpadded = np.s_[SMALLEST_PATCH_PX:-SMALLEST_PATCH_PX]
    patches = cv2.morphologyEx(unseen, cv2.MORPH_OPEN, patch)[unpadded, unpadded] * in_view
    # One pixel more, which also covers the part-filled pixels on the rim.
    return cv2.dilate(patches, np.ones((3, 3), np.uint8)) > 0
