"""The optic disc, its cup, the fovea and the side of the eye.

One network looks twice: at the whole field, to place the disc and the fovea, and then at a close-up
of the disc, to outline it.
"""

from dataclasses import dataclass, replace
from math import dist

import cv2
import numpy as np

from venule.anatomy.preparation import local_contrast
from venule.field import Retina
from venule.geometry import Circle, Frame, Point, fit_circle
from venule.models import Model

# The network's output channels. TEMPORAL is the x part of the direction from disc to fovea.
DISC_PLACE, FOVEA_PLACE, TEMPORAL, DISC, CUP = range(5)
VIEW_PX = 192
CLOSE_UP_RADII = 5  # the side of a close-up, in disc radii
USUAL_DISC_SHARE = 0.14  # of the field's diameter
CONTRAST_SIGMA_PX = 32  # wider than a disc, so that the disc stays bright and the macula dark
PEAK_PX, PEAK_SIGMA_PX = 10, 3  # a place gathers the probability this near to it
MIN_PEAK_MASS = 0.3  # with less than this, a landmark counts as out of view
OUTLINE_POINTS, OUTLINE_SIGMA_PX = 96, 1.5
SMALLEST_OUTLINE = 0.08  # of a view's side; a speck is neither disc nor cup
OUT_OF_VIEW_LOGIT = -4
CUT_REACH = 0.12  # in disc radii: an outline that is this near the field's edge may be that edge
LEAST_OWN_OUTLINE, WHOLE_OUTLINE = 0.5, 0.9  # shares of the outline that are the disc's own
MIN_SIDEWAYS = 0.5  # the cosine of the steepest line from disc to fovea that still tells the side
NEAREST_FOVEA_RADII = 2.5  # no eye has its fovea nearer to the disc
CENTRED_SHARE = 0.4  # of the field's radius


@dataclass(frozen=True)
class Landmarks:
    """In the photograph's pixels. What is out of view is None, and `notes` says so."""

    disc: Circle | None = None
    fovea: Point | None = None
    laterality: str | None = None
    centring: str | None = None
    disc_outline: np.ndarray | None = None  # (n, 2)
    cup_outline: np.ndarray | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        blanks = (
            (self.disc, "no optic disc in view"),
            (self.fovea, "no fovea in view"),
            (self.laterality, "side of the eye unclear"),
        )
        return tuple(note for value, note in blanks if value is None)


def find_landmarks(retina: Retina, model: Model) -> Landmarks:
    """Find the disc, its cup, the fovea and the side of the eye, in the photograph's pixels.

    Args:
        retina: The photograph, cropped to its field.
        model: A model of kind "landmarks".
    """
    whole = retina.resized(VIEW_PX)
    logits = _look(whole, model, mirrors=2)
    disc_at, fovea_at = (_peak(logits[channel]) for channel in (DISC_PLACE, FOVEA_PLACE))
    found, fovea = Landmarks(), None
    if fovea_at is not None:
        fovea = Point(*whole.frame.points_to_photo(fovea_at).tolist())
    if disc_at is not None:
        x, y = whole.frame.points_to_photo(disc_at).tolist()
        guess = Circle(x, y, _rough_radius_px(logits[DISC], disc_at) / whole.frame.scale)
        # The second close-up is scaled to the first one's disc, whatever the camera magnifies.
        if first := _outline(retina, model, guess, mirrors=1).disc:
            found = _outline(retina, model, first, mirrors=2)
        disc = found.disc or guess
        if fovea and dist(fovea, disc[:2]) < NEAREST_FOVEA_RADII * disc.radius:
            fovea = None
    return with_corrections(found, retina.field.circle, fovea=fovea)


def with_corrections(
    landmarks: Landmarks, field: Circle, *, disc: Circle | None = None, fovea: Point | None = None
) -> Landmarks:
    """Put in a disc or a fovea, and work out the side and the centring that follow.

    All are in the photograph's pixels. A new disc drops the outlines of the old one.
    """
    if disc and disc != landmarks.disc:
        landmarks = replace(landmarks, disc=disc, disc_outline=None, cup_outline=None)
    disc, fovea, laterality = landmarks.disc, fovea or landmarks.fovea, landmarks.laterality
    if disc and fovea:
        dx, dy = fovea.x - disc.x, fovea.y - disc.y
        laterality = _side(dx / (np.hypot(dx, dy) or 1))
    offsets: dict[str, float] = {
        name: np.hypot(place.x - field.x, place.y - field.y) / field.radius
        for name, place in (("macula", fovea), ("disc", disc))
        if place
    }
    offsets["other"] = CENTRED_SHARE
    centring = min(offsets, key=offsets.__getitem__)
    return replace(landmarks, fovea=fovea, laterality=laterality, centring=centring)


def network_input(rgb: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """What the landmark network sees of a view: (rows, columns, 3) float32."""
    return local_contrast(rgb, inside, CONTRAST_SIGMA_PX)


def _side(temporal_x: float) -> str | None:
    """A right eye's fovea lies to the left of its disc in the photograph."""
    if abs(temporal_x) < MIN_SIDEWAYS:
        return None
    return "right" if temporal_x < 0 else "left"


def _look(view: Retina, model: Model, mirrors: int) -> np.ndarray:
    image = network_input(view.rgb, view.inside).transpose(2, 0, 1)
    logits = model.run(np.stack([image, image[..., ::-1]][:mirrors]))
    logits[1:] = logits[1:, ..., ::-1]
    logits[1:, TEMPORAL] *= -1
    return logits.mean(axis=0)


def _peak(logits: np.ndarray) -> np.ndarray | None:
    """The likeliest place. The softmax runs over all pixels and "out of view", whose logit is 0."""
    highest = logits.max(initial=0)
    mass = np.exp(logits - highest)
    mass /= mass.sum() + np.exp(-highest)
    x, y = cv2.minMaxLoc(cv2.GaussianBlur(mass, (0, 0), PEAK_SIGMA_PX))[3]
    near = cv2.circle(np.zeros_like(mass), (x, y), PEAK_PX, 1, cv2.FILLED) * mass
    moments = cv2.moments(near)
    if moments["m00"] < MIN_PEAK_MASS:
        return None
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def _rough_radius_px(logits: np.ndarray, disc_at: np.ndarray) -> float:
    """The disc's radius in the whole view, and no less than usual.

    A narrow field magnifies the disc. It would overfill a close-up of the usual size, in which
    the cup then looks like a disc.
    """
    _, pieces = cv2.connectedComponents((logits > 0).view(np.uint8))
    x, y = disc_at.round().astype(int)
    area_px = np.count_nonzero(pieces == pieces[y, x]) if pieces[y, x] else 0
    return max(float(np.sqrt(area_px / np.pi)), USUAL_DISC_SHARE * VIEW_PX / 2)


def _outline(retina: Retina, model: Model, around: Circle, mirrors: int) -> Landmarks:
    view = _close_up(retina, around)
    logits = _look(view, model, mirrors)
    inside = view.inside
    outline = _largest_outline(logits[DISC], inside, view.frame)
    if outline is None:
        return Landmarks()
    moments = cv2.moments(outline.astype(np.float32))
    area = moments["m00"]
    disc = Circle(moments["m10"] / area, moments["m01"] / area, float(np.sqrt(area / np.pi)))
    # Where the field's edge cuts the disc, only the rest of the outline is the disc's own.
    beyond = outline + CUT_REACH * (outline - disc[:2])
    own = retina.field.contains(*beyond.T)
    if own.mean() < LEAST_OWN_OUTLINE:
        return Landmarks()
    if own.mean() < WHOLE_OUTLINE:
        disc = fit_circle(outline[own])
    cup = _largest_outline(np.minimum(logits[CUP], logits[DISC]), inside, view.frame)
    # With the fovea out of view, the disc still tells the side: its vessels leave it nasally.
    side = _side(logits[TEMPORAL, VIEW_PX // 2, VIEW_PX // 2])
    return Landmarks(disc, laterality=side, disc_outline=outline, cup_outline=cup)


def _close_up(retina: Retina, around: Circle) -> Retina:
    """Cut from the field's crop rather than from the much larger photograph."""
    frame = Frame.around(around[:2], CLOSE_UP_RADII * around.radius, retina.frame.photo_shape)
    frame = replace(frame, side_px=VIEW_PX)
    return Retina(frame.image_from_frame(retina.rgb, retina.frame), retina.field, frame)


def _largest_outline(logits: np.ndarray, inside: np.ndarray, frame: Frame) -> np.ndarray | None:
    """The convex outline of the largest region of positive logits, to a quarter of a pixel."""
    fine = replace(frame, side_px=4 * frame.side_px)
    smooth = cv2.GaussianBlur(logits, (0, 0), OUTLINE_SIGMA_PX)
    smooth[~inside] = OUT_OF_VIEW_LOGIT
    region = cv2.resize(smooth, (fine.side_px, fine.side_px)) > 0
    outlines, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(outlines, key=cv2.contourArea, default=None)
    if outline is None or cv2.contourArea(outline) < (SMALLEST_OUTLINE * fine.side_px) ** 2:
        return None
    # Discs are convex: a dent is where a vessel hides the rim.
    hull = cv2.convexHull(outline) @ np.array([1, 1j])
    ring = np.append(hull, hull[0])
    along_px = np.append(0, abs(np.diff(ring)).cumsum())
    even = np.interp(np.linspace(0, along_px[-1], OUTLINE_POINTS, endpoint=False), along_px, ring)
    return fine.points_to_photo(np.column_stack([even.real, even.imag]))
