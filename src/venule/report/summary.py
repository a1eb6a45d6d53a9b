"""What the overview says of a cohort: its counts, its distributions, and left against right."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from venule.biomarkers import MAIN
from venule.report.cells import NOT_MEASURED
from venule.report.table import cohort, number, text

STATUSES = ("ok", "rejected", "failed")
MOST_CAUSES = 5
OTHER_CAUSES = "other reasons"
FEWEST_BARS, MOST_BARS = 9, 36
MOST_POINTS = 600
FENCE_IQRS = 3  # Tukey's limit for "far out"
ALIKE_FIELDS = 1.1  # the widest over the narrowest
LONE_VALUE_SPAN = 0.1  # the axis around a value that all rows share, as a share of it


def pixels_compare(table: pd.DataFrame) -> bool:
    """Whether the fields are alike in size, so that lengths in pixels may be set side by side."""
    diameters = number(table, "field_diameter_px")[cohort(table) & ~unmeasured(table)]
    return not diameters.max() > ALIKE_FIELDS * diameters.min()


def unmeasured(table: pd.DataFrame) -> pd.Series:
    """The rows with status ok but no measure, which folders of the first release can have."""
    return table["venule:standing"].str.startswith(NOT_MEASURED)


def main_measures(table: pd.DataFrame) -> list[str]:
    """The headline columns that have values, with lengths in a unit that all rows share."""
    chosen = []
    for name in MAIN:
        if name.endswith("_px"):
            stem = name.removesuffix("_px")
            if not (number(table, name).notna() & number(table, f"{stem}_um").isna()).any():
                continue  # every row has it in µm
            name = name if pixels_compare(table) else f"{stem}_dd"
        if number(table, name).notna().any():
            chosen.append(name)
    return chosen


def common_causes(table: pd.DataFrame) -> pd.Series:
    """Each row's cause, with all but the commonest of its status made one."""
    causes, codes = (table[name].astype(object) for name in ("venule:cause", "venule:cause_code"))
    # Words that hold a file's own size or name would each count apart. Faults of quality should.
    detailed = (causes.groupby(codes).transform("nunique") > 1) & ~codes.isin(["", "poor_quality"])
    causes[detailed] = [code.replace("_", " ") for code in codes[detailed]]
    for status in STATUSES:
        rows = table["status"] == status
        rare = causes[rows].value_counts().index[MOST_CAUSES:]
        causes[rows & causes.isin(rare)] = OTHER_CAUSES
    return causes.astype("category")


def outcomes(table: pd.DataFrame) -> dict[str, dict]:
    """For each status, its count, and how that splits: by grade if ok, otherwise by cause."""
    found: dict[str, dict] = {}
    for status in STATUSES:
        split = "quality_grade" if status == "ok" else "venule:cause"
        counts = text(table, split)[table["status"] == status].value_counts()
        parts = [(words, count) for words, count in counts.items() if words and count]
        found[status] = {
            "count": int(counts.sum()),
            "filter": f"is:{split}",
            "parts": sorted(parts, key=lambda part: part[0] == OTHER_CAUSES),
        }
    found["ok"]["unmeasured"] = int(unmeasured(table).sum())
    return found


def figures(table: pd.DataFrame, measures: Sequence[str]) -> dict:
    """What the page's charts need, as plain data."""
    counted = cohort(table)
    shapes = {name: distribution(table[name][counted].to_numpy()) for name in measures}
    scores = number(table, "quality_score").dropna().to_numpy()
    shapes["quality_score"] = distribution(scores, span=(0, 1))
    pairs = paired_eyes(table)
    eyes = {name: agreement(table[name].to_numpy(), pairs) for name in measures}
    sources = text(table, "laterality_source")[pairs.to_numpy().ravel()]
    return {
        "size": len(table),
        "pixels_compare": pixels_compare(table),
        "excluded": int((table["status"] == "ok").sum() - counted.sum()),
        "distributions": [each for each in shapes.items() if each[1]],
        "eyes": [each for each in eyes.items() if each[1]],
        "paired_eyes": len(sources),
        "inferred_sides": int((sources == "inferred").sum()),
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
        low, high = low + np.array([-1, 1]) * LONE_VALUE_SPAN * (abs(low) or 1)
    bars = int(np.clip(2 * np.sqrt(len(known)), FEWEST_BARS, MOST_BARS))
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


def paired_eyes(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of eyes.csv in the columns `right` and `left`, by participant and visit."""
    best = table["venule:best"] == "true"
    keys = ["participant", "visit", "laterality"]
    eyes = pd.DataFrame({key: text(table, key)[best].astype(object) for key in keys})
    sides = eyes.reset_index().pivot(index=keys[:2], columns="laterality", values="index")
    return sides.reindex(columns=["right", "left"]).dropna().astype(int)


def agreement(values: np.ndarray, pairs: pd.DataFrame) -> dict | None:
    """One measure in both eyes. The figures use every pair; only the points are thinned."""
    both = pd.DataFrame(values[pairs.to_numpy()], pairs.index, pairs.columns, float).dropna()
    if both.empty:
        return None
    varied = len(both) > 2 and (both.nunique() > 1).all()
    shown = both.iloc[:: -(-len(both) // MOST_POINTS)].sort_values("right")
    return {
        "pairs": len(both),
        "correlation": both["right"].corr(both["left"]) if varied else None,
        "difference": (both["left"] - both["right"]).mean(),
        "occasions": shown.index.tolist(),
        "points": [[float(f"{value:.5g}") for value in pair] for pair in shown.to_numpy()],
    }
