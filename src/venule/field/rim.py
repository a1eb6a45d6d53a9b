"""The circle at which the field's light ends."""

import numpy as np

from venule.field.levels import (
    LIT_SHARES,
    brightness,
    largest_outline,
    level_over,
    sample,
    steepest_fall,
)
from venule.geometry import Circle, fit_circle

RAYS = 360


def rough_circle(level: np.ndarray) -> Circle | None:
    """The circle along which the light ends abruptly, if there is one."""
    best, best_support, bright = None, 20, brightness(level)
    for share in LIT_SHARES:
        outline = largest_outline(level > max(2, share * bright)).astype(np.float32)
        if len(outline) < 40:
            continue
        low, high = outline.min(axis=0), outline.max(axis=0)
        curved = outline[((outline > low + 1) & (outline < high - 1)).all(axis=1)]
        if len(curved) < 20:
            continue
        agreed = _most_on_one_circle(curved, extent=float((high - low).max()))
        if len(agreed) <= best_support:
            continue
        circle = fit_circle(agreed.astype(float))
        if (np.hypot(*(outline - circle[:2]).T) > 1.15 * circle.radius).mean() > 0.3:
            continue
        outward = 3 * (agreed - circle[:2]) / circle.radius
        inner, outer = (sample(level, (agreed + way * outward)[None])[0] for way in (-1, 1))
        support = int((inner > 1.6 * outer + 1).sum())  # shading, unlike an edge, is gradual
        if support > max(best_support, len(agreed) / 2, len(curved) / 5):
            best, best_support = circle, support
            if support > 0.75 * len(curved):
                break
    return best


def _most_on_one_circle(points: np.ndarray, extent: float) -> np.ndarray:
    """Random sample consensus, so that notches, text and dark sectors do not pull the circle."""
    a, b, c = (points @ (1, 1j))[np.random.default_rng(0).integers(len(points), size=(3, 96))]
    with np.errstate(all="ignore"):  # three points on a line have no circle
        ratio = (c - a) / (b - a)
        centres = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    radii = abs(centres - a)
    plausible = (radii > 0.4 * extent) & (radii < 1.2 * extent)
    if not plausible.any():
        return points[:0]
    near = abs(abs(points @ (1, 1j) - centres[plausible, None]) - radii[plausible, None]) < 1.5
    return points[near[near.sum(axis=1).argmax()]]


def sharpen(photo: np.ndarray, circle: Circle, reach_px: float) -> Circle:
    """Fit again, to the edge as rays across it find it in the photograph's own pixels."""
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = np.linspace(-reach_px, reach_px, min(2 * round(reach_px) + 1, 33))
    xy = circle[:2] + (circle.radius + offsets)[:, None] * outward[:, None]
    rays = sample(photo, xy)
    whole = ((xy >= 0) & (xy <= np.array(photo.shape[1::-1]) - 1)).all(axis=(1, 2))
    if not whole.any():
        return circle
    beyond = tuple(np.median(rays[whole, -1], axis=0))
    found, fall = steepest_fall(level_over(rays, {beyond}), offsets)
    clear = whole & (fall > max(0.15 * np.percentile(fall, 90), 0.3))
    edge = (circle[:2] + (circle.radius + found)[:, None] * outward)[clear]
    if len(edge) < RAYS / 12:
        return circle
    kept = edge
    for _ in range(3):
        circle = fit_circle(kept)
        misses = abs(np.hypot(*(edge - circle[:2]).T) - circle.radius)
        kept = edge[misses <= 4 * np.median(misses) + 0.5]
    return fit_circle(kept)
