"""What the overview says of a cohort: its counts, its distributions, and left against right."""

import re
from collections.abc import Sequence

import numpy as np

from venule.biomarkers import MAIN
from venule.report.sheet import Sheet, Text

MOST_REASONS = 5
MOST_BARS = 36
MOST_POINTS = 600
FENCE_IQRS = 3
ALIKE_FIELDS = 1.1  # the widest over the narrowest


def pixels_compare(sheet: Sheet) -> bool:
    """Whether the fields are alike in size, so that lengths in pixels may be set side by side."""
    diameters = sheet.number("field_diameter_px")[sheet.cohort & sheet.filled("vessel_density")]
    return not len(diameters) or not diameters.max() > ALIKE_FIELDS * diameters.min()


def main_measures(sheet: Sheet) -> list[str]:
    """The headline columns that have values, with lengths in a unit that all rows share."""
    chosen = []
    for name in MAIN:
        if name.endswith("_px"):
            if not (sheet.filled(name) & ~sheet.filled(name[:-2] + "um")).any():
                continue
            name = name if pixels_compare(sheet) else name[:-2] + "dd"
        if sheet.filled(name).any():
            chosen.append(name)
    return chosen


def outcomes(sheet: Sheet) -> dict[str, dict]:
    """For each status, its count, and how that splits: by grade if kept, otherwise by cause."""
    reasons = sheet.text("reason")
    # A reason's first clause is its cause; what follows is detail, or explains blank cells.
    firsts = Text.of(re.split("; | \\(", reason)[0] for reason in reasons.levels)
    causes = Text(firsts.levels, firsts.codes[reasons.codes])
    found: dict[str, dict] = {}
    for status in ("ok", "rejected", "failed"):
        rows = sheet.text("status").equals(status)
        split = sheet.text("quality_grade") if status == "ok" else causes
        parts = [part for part in split.tally(rows) if part[0]]
        found[status] = {
            "count": int(rows.sum()),
            "filter": "is:quality_grade" if status == "ok" else "cause:reason",
            "parts": parts[:MOST_REASONS],
            "rest": sum(count for _, count in parts[MOST_REASONS:]),
        }
    if "vessel_density" in sheet.numbers:  # every measured photograph has one
        unmeasured = sheet.text("status").equals("ok") & ~sheet.filled("vessel_density")
        found["ok"]["unmeasured"] = int(unmeasured.sum())
    return found


def figures(sheet: Sheet, measures: Sequence[str]) -> dict:
    """What the page's charts need, as plain data."""
    shapes = {name: distribution(sheet.numbers[name][sheet.cohort]) for name in measures}
    scores = sheet.number("quality_score")[sheet.filled("quality_score")]
    shapes["quality_score"] = distribution(scores, span=(0, 1))
    pairs = paired_eyes(sheet)
    eyes = {name: agreement(sheet.numbers[name], pairs) for name in measures}
    return {
        "size": sheet.size,
        "pixels_compare": pixels_compare(sheet),
        "excluded": int(sheet.text("status").equals("ok").sum() - sheet.cohort.sum()),
        "distributions": [each for each in shapes.items() if each[1]],
        "eyes": [each for each in eyes.items() if each[1]],
    }


def distribution(values: np.ndarray, span: tuple[float, float] | None = None) -> dict | None:
    """A histogram. Values beyond the fences join the end bars, lest they squeeze the others."""
    known = values[~np.isnan(values)].astype(float)
    if not len(known):
        return None
    lower, median, upper = np.percentile(known, (25, 50, 75)).tolist()
    reach = FENCE_IQRS * (upper - lower) or np.inf
    low, high = span or (max(known.min(), lower - reach), min(known.max(), upper + reach))
    if low == high:
        low, high = low + np.array([-0.1, 0.1]) * (abs(low) or 1)
    bars = int(np.clip(2 * np.sqrt(len(known)), 9, MOST_BARS))
    # The page filters by these edges in 32 bits, and must find the very rows that were counted.
    edges = np.linspace(low, high, bars + 1).astype(np.float32)
    counts = np.bincount(edges[1:-1].searchsorted(known, "right"), minlength=bars)
    return {
        "edges": edges.tolist(),
        "counts": counts.tolist(),
        "quartiles": [lower, median, upper],
        "extremes": [known.min(), known.max()],
        "known": len(known),
        "blank": len(values) - len(known),
    }


def paired_eyes(sheet: Sheet) -> np.ndarray:
    """The rows (right, left) of the best photograph of each eye, for each participant's visit."""
    participant, visit = (sheet.text(name).codes for name in ("participant", "visit"))
    occasion = participant.astype(np.int64) * (sheet.size + 1) + visit
    # As in eyes.csv: one with an AVR, then by quality.
    best_first = np.lexsort((-sheet.number("quality_score"), np.isnan(sheet.number("avr"))))
    eyes = []
    for side in ("right", "left"):
        wanted = sheet.cohort & (participant > 0) & sheet.text("laterality").equals(side)
        rows = best_first[wanted[best_first]]
        eyes.append(rows[np.unique(occasion[rows], return_index=True)[1]])
    right, left = eyes
    _, in_right, in_left = np.intersect1d(occasion[right], occasion[left], return_indices=True)
    return np.column_stack([right[in_right], left[in_left]])


def agreement(values: np.ndarray, pairs: np.ndarray) -> dict | None:
    """One measure in both eyes. The figures use every pair; only the points are thinned."""
    pairs = pairs[~np.isnan(values[pairs]).any(axis=1)]
    if not len(pairs):
        return None
    right, left = values[pairs].astype(float).T
    varied = len(pairs) > 2 and np.ptp(right) > 0 and np.ptp(left) > 0
    shown = pairs[:: -(-len(pairs) // MOST_POINTS)]
    return {
        "pairs": len(pairs),
        "correlation": float(np.corrcoef(right, left)[0, 1]) if varied else None,
        "difference": float((left - right).mean()),
        "rows": shown.tolist(),
        "points": [[float(f"{value:.5g}") for value in pair] for pair in values[shown].tolist()],
    }
