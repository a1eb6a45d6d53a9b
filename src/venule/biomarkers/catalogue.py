"""venule's own biomarkers, in the order of their columns."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from venule.biomarkers import branching, calibre, equivalents, temporal, tortuosity
from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.density import density
from venule.biomarkers.disc_fovea import DISC_FOVEA_DISTANCES
from venule.biomarkers.fractal import fractal_dimension
from venule.biomarkers.regions import LOWER, POLE, UPPER, WHOLE_FIELD, ZONE_B, ZONE_C, Region, Zone
from venule.biomarkers.standard_errors import largest_error, standard_error
from venule.biomarkers.topology import topology
from venule.biomarkers.uncertainty import LIMITS, Uncertainty
from venule.columns import (
    COVARIATE_COLUMNS,
    GIVEN_COLUMNS,
    LANDMARK_COLUMNS,
    QUALITY_COLUMNS,
    Column,
)
from venule.errors import UsageError
from venule.tracing.trees import KINDS

REPEATABILITY_FILE = Path(__file__).with_name("repeatability.json")

# The core set, which the report leads with. Each repeats well, and has a standard error.
MAIN = (
    "avr",
    "crae_px",
    "crve_px",
    "crae_um",
    "crve_um",
    "avr_temporal",
    "crae_temporal_px",
    "crve_temporal_px",
    "artery_local_tortuosity",
    "vein_local_tortuosity",
    "vessel_density_zone_c",
    "fractal_dimension",
)


def _equivalents_in(zone: Zone) -> Iterator[Biomarker]:
    yield equivalents.avr(zone)
    for kind in KINDS:
        yield equivalents.equivalent(kind, zone)
    for kind in KINDS:
        yield equivalents.vessels_used(kind, zone)
        yield equivalents.doubt(kind, zone)
    yield equivalents.share_in_view(zone)


def _of_tree(kind: str) -> Iterator[Biomarker]:
    yield calibre.calibre(kind)
    yield from _erring_like(
        f"{kind}_local_tortuosity",
        tortuosity.tortuosity(kind),
        tortuosity.local_tortuosity(kind),
        tortuosity.squared_curvature(kind),
        tortuosity.tortuosity_density(kind),
        branching.arcade_angle(kind),
    )
    yield density(kind)
    yield fractal_dimension(kind)
    # These rest on the smaller branches, which a poor photograph loses as it loses density.
    yield from _erring_like(
        "vessel_density",
        branching.branching_angle(kind),
        branching.bifurcations(kind),
        *topology(kind),
    )


def _erring_like(name: str, *biomarkers: Biomarker) -> list[Biomarker]:
    """The biomarkers, blank wherever the main measure of this name is too uncertain."""
    return [replace(each, uncertainty=Uncertainty(name)) for each in biomarkers]


def _in_region(region: Region) -> Iterator[Biomarker]:
    for kind in ("vessel", *KINDS):
        yield density(kind, region)
    for kind in KINDS:
        yield calibre.regional_calibre(kind, region)
        if region is not ZONE_B:  # too narrow for a vessel to show its shape
            yield from _erring_like(f"{kind}_local_tortuosity", tortuosity.tortuosity(kind, region))
        if region is ZONE_C:
            yield from _erring_like("vessel_density", branching.bifurcations(kind, region))


_MEASURES = (
    *_equivalents_in(ZONE_B),
    temporal.avr(),
    *(temporal.equivalent(kind) for kind in KINDS),
    *(equivalents.hubbard_equivalent(kind) for kind in KINDS),
    equivalents.hubbard_avr(),
    *DISC_FOVEA_DISTANCES,
    *(
        each
        for r in (WHOLE_FIELD, POLE)
        for each in (fractal_dimension("vessel", r), density("vessel", r))
    ),
    *_erring_like("vessel_density", branching.CROSSINGS),
    *(each for kind in KINDS for each in _of_tree(kind)),
    *_equivalents_in(ZONE_C),
    *(each for region in (ZONE_B, ZONE_C, UPPER, LOWER) for each in _in_region(region)),
)
BY_NAME = {each.name: each for each in _MEASURES}
BIOMARKERS = (
    *_MEASURES,
    largest_error([BY_NAME[name] for name in ("crae", "crve", "avr")]),
    *(standard_error(BY_NAME[name]) for name in LIMITS),
)


@cache
def _repeatability() -> dict[str, dict[str, float]]:
    """Each column's ICC and CV, as `benchmarks/biomarkers_repeats.py` measured them."""
    return json.loads(REPEATABILITY_FILE.read_text(encoding="utf-8"))


def columns_of(biomarkers: Iterable[Biomarker]) -> tuple[Column, ...]:
    """The biomarkers' columns, with the repeatability of those that have been studied."""
    columns = []
    for biomarker in biomarkers:
        for column in biomarker.columns:
            # A scale is one number for all the photographs of an eye, so µm repeat as pixels do.
            known = _repeatability().get(re.sub("_um$", "_px", column.name), {})
            columns.append(
                replace(column, icc=known.get("icc"), cv_percent=known.get("cv_percent"))
            )
    return tuple(columns)


COLUMNS = columns_of(BIOMARKERS)
OTHER_COLUMNS = (*QUALITY_COLUMNS, *COVARIATE_COLUMNS, *LANDMARK_COLUMNS, *GIVEN_COLUMNS)


def with_ours(biomarkers: Iterable[Biomarker], *, photograph: bool = True) -> tuple[Biomarker, ...]:
    """venule's biomarkers, and after them a user's.

    Args:
        biomarkers: The user's.
        photograph: False for a label image, which leaves out those that need a photograph.

    Raises:
        UsageError: One is no `Biomarker`, or its column's name is taken.
    """
    if own := tuple(biomarkers):
        _check(own)
    return tuple(each for each in (*BIOMARKERS, *own) if photograph or not each.needs_photograph)


def _check(own: tuple[Biomarker, ...]) -> None:
    for each in own:
        if not isinstance(each, Biomarker):
            raise UsageError(f"expected a venule.Biomarker, not {each!r}")
    columns = (*OTHER_COLUMNS, *COLUMNS, *columns_of(own))
    name, uses = Counter(column.name for column in columns).most_common(1)[0]
    if uses > 1:
        raise UsageError(f"the results have a column '{name}' already: give it another name")


def reference(biomarkers: Iterable[Biomarker] = BIOMARKERS) -> str:
    """Their columns as a Markdown table, as in docs/measures.md."""
    lines = ["| Column | Unit | ICC | CV, % | Definition |", "|---|---|---|---|---|"]
    for column in columns_of(biomarkers):
        icc, cv = ("" if each is None else each for each in (column.icc, column.cv_percent))
        lines.append(f"| `{column.name}` | {column.unit} | {icc} | {cv} | {column.definition} |")
    return "\n".join(lines)
