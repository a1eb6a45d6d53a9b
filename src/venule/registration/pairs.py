"""Two analyses to their match, and to their change."""

from venule.analysis import Analysis
from venule.analysis.findings import find_vessels
from venule.anatomy.landmarks import find_landmarks
from venule.biomarkers import measure
from venule.errors import UsageError
from venule.registration.change import Change, measure_change
from venule.registration.matching import Match, match_patterns
from venule.registration.pattern import VesselPattern


def register(first: Analysis, second: Analysis) -> Match | None:
    """Map one photograph of an eye onto another, by their vessels.

    Neither needs its disc in view, and they may differ in size, field and rotation. No network
    runs, unless one was not measured, such as a rejected one: its vessels are then found first.

    Args:
        first: From `venule.analyze` or `venule.read_eye`.
        second: Likewise.

    Returns:
        None if their vessels do not match: they are different eyes, or share too little retina.
        Otherwise the match, whose `transform` takes (n, 2) points of `second` to `first`.

    Raises:
        UsageError: An argument is no analysis.

    Example:
        >>> import cv2, venule
        >>> photo = cv2.imread("examples/retina.jpg", cv2.IMREAD_COLOR_RGB)
        >>> first, second = venule.analyze(photo), venule.analyze(photo[100:].copy())
        >>> register(first, second).transform([(600, 500)]).round(-1)
        array([[600., 600.]])
    """
    return match_patterns(*(_found_pattern(_checked(each)) for each in (first, second)))


def compare(baseline: Analysis, later: Analysis) -> Change | None:
    """Measure what has changed in an eye, from the same vessels at the same places.

    Args:
        baseline: From `venule.analyze` or `venule.read_eye`.
        later: Likewise.

    Returns:
        None if their vessels do not match. Otherwise the change, which gives each measure of
        changes.csv by its column's name.

    Raises:
        UsageError: One of them has no measures, such as a rejected or a blurred photograph.

    Example:
        >>> import venule
        >>> eye = venule.analyze("examples/retina.jpg")
        >>> abs(compare(eye, eye)["crae_change_percent"]) < 0.1
        True
    """
    patterns = []
    for each in map(_checked, (baseline, later)):
        is_measured = any(value is not None for value in (each.measurements or {}).values())
        if not is_measured or not (pattern := pattern_of(each)):
            raise UsageError(
                f"{each.name} has no measures to compare: {each.reason or 'none made'}"
            )
        patterns.append(pattern)
    first, second = patterns
    match = match_patterns(first, second)
    return measure_change(first, second, match) if match else None


def pattern_of(analysis: Analysis) -> VesselPattern | None:
    """An analysis's vessels, with its corrections. None if it has none."""
    anatomy, found = analysis.anatomy, analysis.measurements
    if anatomy is None or found is None:
        return None
    field, fovea = analysis.field_of_view, anatomy.landmarks.fovea
    return VesselPattern(
        anatomy.labels, field, found.trees, found.trunks, fovea, anatomy.appearance
    )


def _found_pattern(analysis: Analysis) -> VesselPattern:
    if pattern := pattern_of(analysis):
        return pattern
    retina, settings = analysis.retina, analysis.settings
    landmarks = find_landmarks(retina, settings.model("landmarks"))
    labels = find_vessels(retina, landmarks, settings).labels
    trees = measure(labels, landmarks.disc, field=retina.field).trees
    return VesselPattern(labels, retina.field, trees, [], landmarks.fovea)


def _checked(analysis: Analysis) -> Analysis:
    if not isinstance(analysis, Analysis):
        raise UsageError(f"expected a result of venule.analyze(), not a {type(analysis).__name__}")
    return analysis
