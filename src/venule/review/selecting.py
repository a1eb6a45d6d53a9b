"""Which pixels a click means, and giving them another kind.

A swap only relabels pixels that are vessel already, so it moves no width.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from venule.geometry import Point
from venule.labels import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN
from venule.review.strokes import Window, paint_stroke
from venule.tracing.trees import Segment, Tree
from venule.tracing.vasculature import Trees

# From one junction to the next; that and all that hangs on it; or the whole vessel from its root.
Scope = Literal["stretch", "branches", "whole"]

SNUG = 1.15  # times a traced width: holds the vessel's ragged edge
LOOSE = 2.0  # times a traced width: holds its bumps, and the flare at its junctions
EDGE_PX = 2  # added to either, for the pixel grid


@dataclass(frozen=True, eq=False)
class Selection:
    """Part of a label image.

    Attributes:
        code: Its kind: ARTERY, VEIN or UNKNOWN.
        window: The part of the photograph that the masks cover.
        own: The pixels that no other vessel of its kind has.
        shared: The pixels where it crosses another vessel of its kind.
        patches: Where it was labelled as the other kind for a short way.
    """

    code: int
    window: Window
    own: np.ndarray
    shared: np.ndarray
    patches: np.ndarray


def select(
    labels: np.ndarray, trees: Trees, click: Point, reach_px: float, scope: Scope = "branches"
) -> Selection | None:
    """Find the vessel under a click.

    Args:
        labels: Label codes, in the photograph's shape.
        trees: The trees that were traced from `labels`.
        click: In the photograph's pixels.
        reach_px: By how much the click may miss.
        scope: How much of the vessel is meant.

    Returns:
        The vessel's pixels, or None if there is none within reach. What was never traced (a
        speck, a vessel on the disc or of unknown kind) is selected as one connected piece.
    """
    pixel = _nearest_vessel_pixel(labels, click, reach_px)
    if pixel is None:
        return None
    code = int(labels[pixel[1], pixel[0]])
    candidates = [
        (np.hypot(*(segment.xy - pixel).T) / _padded(segment.widths_px, LOOSE), kind, index)
        for kind, tree in _by_code(trees).items()
        if code in (kind, CROSSING)
        for index, segment in enumerate(tree.segments)
    ]
    widths_away, kind, index = min(
        ((away.min(), kind, index) for away, kind, index in candidates), default=(np.inf, 0, 0)
    )
    if widths_away > 1 / 2:
        return _untraced(labels, trees, pixel, ARTERY if code == CROSSING else code)
    tree = _by_code(trees)[kind]
    margin_px = trees.disc.radius if trees.disc else 0
    return _traced(labels, tree, kind, _in_scope(tree, index, scope), margin_px)


def relabel(labels: np.ndarray, selection: Selection, code: int) -> np.ndarray:
    """Give a selection another kind.

    Args:
        labels: The label codes that the selection was made in. They are left as they are.
        selection: From `select`.
        code: ARTERY or VEIN; BACKGROUND drops the vessel.

    Returns:
        New label codes. A vessel that the selected one crosses keeps all of its pixels.
    """
    edited = labels.copy()
    part = edited[selection.window.slices]
    part[selection.own] &= ~np.uint8(selection.code)
    part[selection.patches] = code
    if code != BACKGROUND:
        part[selection.own | selection.shared] |= np.uint8(code)
    return edited


def _by_code(trees: Trees) -> dict[int, Tree]:
    return {ARTERY: trees.artery, VEIN: trees.vein}


def _padded(widths_px: np.ndarray, times: float) -> np.ndarray:
    return times * widths_px + EDGE_PX


def _nearest_vessel_pixel(
    labels: np.ndarray, click: Point, reach_px: float
) -> tuple[int, int] | None:
    window = Window.around(np.array([click]), reach_px, labels.shape)
    xy = np.argwhere(labels[window.slices])[:, ::-1] + window.corner
    away_px = np.hypot(*(xy - click).T)
    if not len(xy) or away_px.min() > reach_px:
        return None
    x, y = xy[away_px.argmin()].tolist()
    return x, y


def _in_scope(tree: Tree, index: int, scope: Scope) -> list[int]:
    """The chosen segments, the one nearest to the disc first."""
    while scope == "whole" and (parent := tree.segments[index].parent) is not None:
        index = parent
    chosen = [index]
    if scope != "stretch":
        for each in chosen:  # which grows as it goes
            chosen += tree.children[each]
    return chosen


def _bodies(segments: Iterable[Segment], window: Window, times: float) -> np.ndarray:
    """Where segments lie, at some times their width."""
    mask = np.zeros(window.shape, np.uint8)
    for segment in segments:
        paint_stroke(mask, segment.xy - window.corner, _padded(segment.widths_px, times))
    return mask.view(bool)


def _traced(
    labels: np.ndarray, tree: Tree, code: int, chosen: list[int], margin_px: float
) -> Selection:
    segments = [tree.segments[index] for index in chosen]
    margin_px += LOOSE * max(segment.widths_px.max() for segment in segments)
    window = Window.around(np.vstack([each.xy for each in segments]), margin_px, labels.shape)
    parent = segments[0].parent
    upstream = set() if parent is None else {parent, *tree.children[parent]} - {*chosen}
    downstream = {child for index in chosen for child in tree.children[index]} - {*chosen}
    unrelated = {*range(len(tree.segments))} - {*chosen} - upstream - downstream
    above, below, strangers = (
        _bodies((tree.segments[index] for index in indices), window, SNUG)
        for indices in (upstream, downstream, unrelated)
    )
    vessel = (labels[window.slices] & code) > 0
    body, reach = (_bodies(segments, window, times) for times in (SNUG, LOOSE))
    # A junction stays with the vessel that comes from the disc, which thus keeps its width.
    own = vessel & (body | (reach & ~below)) & ~above & ~strangers
    # Twigs too short to be traced go with it, unless they hang on another vessel too.
    beside = cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    own |= _pieces(vessel & ~own, touching=beside, clear_of=above | below | strangers)
    other_kind = (labels[window.slices] & (CROSSING ^ code)) > 0
    patches = _pieces(other_kind, touching=body, clear_of=~reach)
    return Selection(code, window, own, vessel & body & strangers & ~above, patches)


def _pieces(mask: np.ndarray, touching: np.ndarray, clear_of: np.ndarray) -> np.ndarray:
    """A mask's connected pieces that meet one region, but not another nor the window's edge."""
    count, numbered = cv2.connectedComponents(mask.view(np.uint8))
    pieces = np.asarray(numbered, np.int32)
    wanted = np.zeros(count, bool)
    wanted[pieces[mask & touching]] = True
    for unwanted in (pieces[mask & clear_of], pieces[[0, -1]], pieces[:, [0, -1]]):
        wanted[unwanted] = False
    found = np.zeros_like(mask)
    found[mask] = wanted[pieces[mask]]
    return found


def _untraced(labels: np.ndarray, trees: Trees, pixel: tuple[int, int], code: int) -> Selection:
    whole = Window(0, 0, *labels.shape[::-1])
    vessel = (labels & code) > 0
    if code != UNKNOWN:
        vessel &= ~_bodies(_by_code(trees)[code].segments, whole, SNUG)
    flooded = vessel.view(np.uint8)
    left, top, columns, rows = cv2.floodFill(flooded, None, pixel, 2, flags=8)[3]
    window = Window(left, top, left + columns, top + rows)
    own = flooded[window.slices] == 2
    return Selection(code, window, own, shared=np.zeros_like(own), patches=np.zeros_like(own))
