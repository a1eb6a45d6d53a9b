"""venule's own biomarkers, in the order of their columns."""

from collections import Counter
from collections.abc import Iterable, Iterator

from venule.biomarkers import branching, calibre, equivalents, tortuosity
from venule.biomarkers.biomarker import Biomarker
from venule.biomarkers.density import density
from venule.biomarkers.fractal import fractal_dimension
from venule.biomarkers.regions import LOWER, UPPER, ZONE_B, ZONE_C, Region, Zone
from venule.biomarkers.topology import topology
from venule.columns import GIVEN_COLUMNS, LANDMARK_COLUMNS, QUALITY_COLUMNS, Column
from venule.errors import UsageError
from venule.tracing.trees import KINDS

MAIN = (
    "avr",
    "crae_px",
    "crve_px",
    "crae_um",
    "crve_um",
    "artery_tortuosity",
    "vein_tortuosity",
    "artery_branching_angle_deg",
    "vein_branching_angle_deg",
    "fractal_dimension",
    "vessel_density",
)


def _equivalents_in(zone: Zone) -> Iterator[Biomarker]:
    yield equivalents.avr(zone)
    for kind in KINDS:
        yield equivalents.equivalent(kind, zone)
    for kind in KINDS:
        yield equivalents.vessels_used(kind, zone)
        yield equivalents.doubt(kind, zone)
    yield equivalents.share_in_view(zone)


def _of_tree(kind: str) -> list[Biomarker]:
    return [
        calibre.calibre(kind),
        tortuosity.tortuosity(kind),
        tortuosity.local_tortuosity(kind),
        tortuosity.squared_curvature(kind),
        tortuosity.tortuosity_density(kind),
        branching.branching_angle(kind),
        branching.branching_coefficient(kind),
        branching.bifurcations(kind),
        branching.arcade_angle(kind),
        density(kind),
        fractal_dimension(kind),
        *topology(kind),
    ]


def _in_region(region: Region) -> Iterator[Biomarker]:
    for kind in ("vessel", *KINDS):
        yield density(kind, region)
    for kind in KINDS:
        yield calibre.regional_calibre(kind, region)
        if region is not ZONE_B:  # too narrow for a vessel to show its shape
            yield tortuosity.tortuosity(kind, region)
        if region is ZONE_C:
            yield branching.bifurcations(kind, region)


BIOMARKERS = (
    *_equivalents_in(ZONE_B),
    *(equivalents.hubbard_equivalent(kind) for kind in KINDS),
    equivalents.hubbard_avr(),
    fractal_dimension("vessel"),
    density("vessel"),
    branching.CROSSINGS,
    *(each for kind in KINDS for each in _of_tree(kind)),
    *_equivalents_in(ZONE_C),
    *(each for region in (ZONE_B, ZONE_C, UPPER, LOWER) for each in _in_region(region)),
)


def columns_of(biomarkers: Iterable[Biomarker]) -> tuple[Column, ...]:
    return tuple(column for biomarker in biomarkers for column in biomarker.columns)


COLUMNS = columns_of(BIOMARKERS)


def with_ours(biomarkers: Iterable[Biomarker]) -> tuple[Biomarker, ...]:
    """venule's biomarkers, and after them a user's.

    Raises:
        UsageError: One is no `Biomarker`, or its column's name is taken.
    """
    if not (own := tuple(biomarkers)):
        return BIOMARKERS
    for each in own:
        if not isinstance(each, Biomarker):
            raise UsageError(f"expected a venule.Biomarker, not {each!r}")
    columns = (*QUALITY_COLUMNS, *LANDMARK_COLUMNS, *GIVEN_COLUMNS, *COLUMNS, *columns_of(own))
    name, uses = Counter(column.name for column in columns).most_common(1)[0]
    if uses > 1:
        raise UsageError(f"the results have a column '{name}' already: give it another name")
    return (*BIOMARKERS, *own)


def reference() -> str:
    """The catalogue as the Markdown table that ends docs/measures.md."""
    rows = (f"| `{column.name}` | {column.unit} | {column.definition} |" for column in COLUMNS)
    return "\n".join(["| Column | Unit | Definition |", "|---|---|---|", *rows])
