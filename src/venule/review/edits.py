"""An edit as the page sends it, and the corrections that it comes to."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from venule.analysis import Analysis, Corrections
from venule.drawing.pictures import labels_on_crop
from venule.errors import UsageError
from venule.geometry import Circle, Point
from venule.labels import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN
from venule.report.assets import outline_path
from venule.review.following import add_vessel, follow_vessel, like_traced
from venule.review.profiles import Course
from venule.review.selecting import Scope, Selection, relabel, select

Edit = dict[str, Any]
Clicks = tuple[tuple[float, float], ...]
Follow = Callable[[Analysis, Clicks], Course]

CODES = {"artery": ARTERY, "vein": VEIN, "unknown": UNKNOWN, "none": BACKGROUND}
MOST_CLICKS = 50


def corrections_after(eye: Analysis, edit: Edit, follow: Follow) -> Corrections:
    """An eye's corrections with one more edit.

    Args:
        eye: A measured eye.
        edit: Its `action` says what else it has. Points are in the photograph's pixels.
            "relabel": `at`, `reach_px`, `scope`, and `to` of artery, vein, other or none.
            "add": `points`, and `to` of artery or vein.
            "disc", "fovea": `place`. "reset": nothing.
        follow: `course_through` with the photograph's pixels, which only "add" needs.

    Raises:
        UsageError: The edit is malformed, or finds no vessel.
    """
    assert eye.labels is not None
    match _choice(edit, "action", ("relabel", "add", "disc", "fovea", "reset")):
        case "relabel":
            if (selection := _selection(eye, edit)) is None:
                raise UsageError("there is no vessel there")
            to = _choice(edit, "to", ("artery", "vein", "other", "none"))
            if to == "other" and selection.code == UNKNOWN:
                raise UsageError("its kind is unknown: make it an artery or a vein")
            code = CROSSING ^ selection.code if to == "other" else CODES[to]
            return _with_labels(eye, relabel(eye.labels, selection, code))
        case "add":
            code = CODES[_choice(edit, "to", ("artery", "vein"))]
            return _with_labels(eye, add_vessel(eye.labels, follow(eye, _clicks(edit)), code))
        case "disc":
            return replace(eye.corrections, disc=Circle(*_numbers(edit, "place", 3).round(1)))
        case "fovea":
            place = _numbers(edit, "place", 2).round(1)
            if not eye.field_of_view.contains(*place[:, None]).all():
                raise UsageError("the fovea lies outside the field of view")
            return replace(eye.corrections, fovea=Point(*place))
    return Corrections()


def outline_of(eye: Analysis, edit: Edit, follow: Follow) -> dict[str, Any]:
    """The pixels that a "relabel" or an "add" would change, as the page draws them."""
    assert eye.labels is not None
    mask = np.zeros_like(eye.labels)
    if _choice(edit, "action", ("relabel", "add")) == "add":
        course = follow(eye, _clicks(edit))
        mask = add_vessel(mask, course, ARTERY)
        found: dict[str, Any] = {"width_px": float(np.median(course.widths_px))}
    elif selection := _selection(eye, edit):
        mask[selection.window.slices] = selection.own | selection.shared | selection.patches
        found = {"kind": next(kind for kind, code in CODES.items() if code == selection.code)}
    else:
        return {}
    return found | {"outline": outline_path(labels_on_crop(mask, eye.findings.frame) > 0)}


def course_through(eye: Analysis, clicks: Clicks, rgb: np.ndarray) -> Course:
    """The vessel that clicks on an eye's photograph mean."""
    assert eye.labels is not None and eye.measurements is not None
    points, field = np.array(clicks), eye.field_of_view
    if not field.contains(*points.T).all():
        raise UsageError("a point lies outside the field of view")
    course = follow_vessel(rgb, eye.labels, points, field.diameter_px)
    return like_traced(course, rgb, eye.measurements.trees, field.diameter_px)


def _choice(request: Edit, key: str, allowed: tuple[str, ...]) -> Any:
    if request.get(key) not in allowed:
        raise UsageError(f"expected {key} to be one of {', '.join(allowed)}")
    return request[key]


def _numbers(edit: Edit, key: str, *shape: int) -> np.ndarray:
    try:
        numbers = np.array(edit[key], float).reshape(shape)
    except KeyError, TypeError, ValueError, OverflowError:
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all():
        raise UsageError(f"{key} is missing, or has the wrong numbers")
    return numbers


def _with_labels(eye: Analysis, labels: np.ndarray) -> Corrections:
    unchanged = eye.labels is not None and np.array_equal(labels, eye.labels)
    return eye.corrections if unchanged else replace(eye.corrections, labels=labels)


def _selection(eye: Analysis, edit: Edit) -> Selection | None:
    assert eye.labels is not None and eye.measurements is not None
    click, reach_px = Point(*_numbers(edit, "at", 2)), abs(float(_numbers(edit, "reach_px")))
    scope = _choice(edit, "scope", get_args(Scope))
    return select(eye.labels, eye.measurements.trees, click, reach_px, scope)


def _clicks(edit: Edit) -> Clicks:
    clicks = _numbers(edit, "points", -1, 2)
    if not 2 <= len(clicks) <= MOST_CLICKS:
        raise UsageError(f"a vessel takes 2 to {MOST_CLICKS} points")
    return tuple((x, y) for x, y in clicks.tolist())
