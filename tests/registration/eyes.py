"""Random drawn eyes, photographed in any pose and with any change."""

from functools import cache

import cv2
import numpy as np

from venule import measure
from venule.field import Field
from venule.geometry import Circle, Point
from venule.labels import ARTERY, VEIN
from venule.registration.pattern import VesselPattern

SIDE, RADIUS, DISC_RADIUS = 640, 310, 44
CENTRE = (SIDE - 1) / 2 * (1 + 1j)
DISC, FOVEA = CENTRE - 130, CENTRE + 90
FINE = 4  # drawn this many times larger, so that widths need not be whole pixels


@cache
def vessels(seed):
    """(kind, width, curve) of twelve trunks around the disc, and of their branches."""
    rng = np.random.default_rng(seed)
    found = []

    def grow(kind, width, start, angle, depth):
        bends = np.convolve(rng.normal(0, 0.1, 40 if depth else 48), np.hanning(7) / 3, "same")
        angles = angle + bends.cumsum()
        curve = start + np.append(0, 3 * np.exp(1j * angles)).cumsum()
        found.append((kind, width, curve))
        for side in (-1, 1) if depth < 2 else ():
            grow(
                kind, 0.72 * width, curve[-1], angles[-1] + side * rng.uniform(0.3, 0.6), depth + 1
            )

    for index in range(12):
        kind, width = ((ARTERY, 6), (VEIN, 8))[index % 2]
        grow(
            kind, width * rng.uniform(0.9, 1.1), DISC, (index + rng.uniform(0, 0.3)) * np.pi / 6, 0
        )
    return found


def pose(degrees=0, zoom=1, shift=0, bulge=0):
    """From the retina to a photograph. `bulge` is a distortion of the lens, at the field's edge."""

    def to_photo(points):
        moved = (points - CENTRE) * zoom * np.exp(1j * np.radians(degrees)) + shift
        return CENTRE + moved * (1 + bulge * abs(moved / RADIUS) ** 2)

    to_photo.zoom = zoom
    return to_photo


def photographed(seed=0, to_photo=None, edit=None, mirrored=False, disc=True, fovea=True):
    """`edit(index, kind, width, curve)` gives a vessel's last three anew, or None to hide it."""
    to_photo = to_photo or pose()
    layers = {kind: np.zeros((FINE * SIDE,) * 2, np.uint8) for kind in (ARTERY, VEIN)}

    def placed(points):
        points = to_photo(points)
        return SIDE - 1 - np.conj(points) if mirrored else points

    for index, vessel in enumerate(vessels(seed)):
        if vessel := edit(index, *vessel) if edit else vessel:
            kind, width, curve = vessel
            fine = (placed(curve) + 0.5 + 0.5j) * FINE - 0.5 - 0.5j
            aside = 0.5j * (width * to_photo.zoom * FINE - 1) * np.sign(np.gradient(fine))
            outline = np.concatenate([fine + aside, (fine - aside)[::-1]]) * 16
            corners = np.c_[outline.real, outline.imag].round().astype(np.int32)
            cv2.fillPoly(layers[kind], [corners], 255, shift=4)
    field = Field(Circle(CENTRE.real, CENTRE.imag, RADIUS), (0, 0, SIDE, SIDE))
    labels = sum(
        (cv2.resize(layer, (SIDE, SIDE), interpolation=cv2.INTER_AREA) > 127) * np.uint8(kind)
        for kind, layer in layers.items()
    ) * field.contains(np.arange(SIDE), np.arange(SIDE)[:, None])
    at, pit = placed(DISC), placed(FOVEA)
    circle = (at.real, at.imag, DISC_RADIUS * to_photo.zoom) if disc else None
    found = measure(labels, circle, field=field)
    point = Point(pit.real, pit.imag) if fovea else None
    return VesselPattern(labels, field, found.trees, found.trunks, point)


@cache
def eye(seed=0, visit=0):
    """An unchanged eye, a little differently posed at each visit."""
    return photographed(seed, pose(2 * visit, 1, 7j * visit))
