"""One picture of an analysis: arteries, veins, disc, zone B and fovea on the photograph."""

import cv2
import numpy as np

from venule.anatomy.landmarks import Landmarks
from venule.biomarkers.regions import ZONE_B
from venule.drawing.pictures import VESSEL_KINDS, labels_on_crop
from venule.field import CROP_SIDE_PX, Retina
from venule.geometry import Frame

WHITE = (255, 255, 255)
FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point
# Darker and greyer, or red arteries would vanish on a red fundus.
MUTING = 0.72 * (0.35 * np.eye(3) + 0.65 * np.array([(0.3, 0.6, 0.1)] * 3))


def draw_overlay(
    retina: Retina, labels: np.ndarray | None, landmarks: Landmarks | None, *, rejected: bool
) -> np.ndarray:
    """The field of view as 8-bit RGB, `CROP_SIDE_PX` square, with whatever was found in it."""
    retina = retina.resized(CROP_SIDE_PX)
    picture = retina.rgb.copy()
    captions = {"rejected": WHITE} if rejected else {}
    if labels is not None:
        picture = with_vessels(picture, labels_on_crop(labels, retina.frame))
        captions |= {kind: VESSEL_KINDS[kind][1] for kind in ("artery", "vein", "crossing")}
    if landmarks:
        _draw_landmarks(picture, landmarks, retina.frame)
    for line, (text, colour) in enumerate(captions.items()):  # a round field leaves a corner free
        cv2.putText(picture, text, (20, 38 + 28 * line), colour, cv2.FontFace("sans"), 21, 500)
    return picture


def with_vessels(rgb: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A muted picture with its labels painted on."""
    palette = np.zeros((256, 1, 3), np.uint8)
    for code, colour in VESSEL_KINDS.values():
        palette[code] = colour
    # Colour and cover are blurred alike, which smooths the edges and leaves no dark fringe.
    paint, cover = (
        cv2.GaussianBlur(cv2.applyColorMap(labels, table), (3, 3), 0.6)
        for table in (palette, (palette > 0) * np.uint8(255))
    )
    beneath = cv2.multiply(cv2.transform(rgb, MUTING), cv2.bitwise_not(cover), scale=1 / 255)
    return cv2.add(beneath, paint)


def _draw_landmarks(picture: np.ndarray, landmarks: Landmarks, frame: Frame) -> None:
    def line(xy: np.ndarray, width_px: int) -> None:
        points = np.rint(frame.points_from_photo(xy) * 2**FRACTION_BITS).astype(np.int32)
        cv2.polylines(picture, [points], False, WHITE, width_px, cv2.LINE_AA, FRACTION_BITS)

    if disc := landmarks.disc:
        turn = np.linspace(0, 2 * np.pi, 121)
        ring = disc.radius * np.column_stack([np.cos(turn), np.sin(turn)])
        for radii, width_px in ((1, 2), (ZONE_B.inner, 1), (ZONE_B.outer, 1)):
            line(radii * ring + disc[:2], width_px)
    if fovea := landmarks.fovea:
        for arm in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            line(np.outer((6, 18), arm) / frame.scale + fovea, 2)
