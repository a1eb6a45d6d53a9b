"""Every measure's name, unit and definition."""

from collections.abc import Iterator

from venule.columns import Column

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

_UNITS = {"px": "px", "dd": "disc diameters", "um": "µm"}
_KINDS = {"artery": "arteries", "vein": "veins"}
_EQUIVALENTS = {"crae": "artery", "crve": "vein"}
_REGIONS = {
    "zone_b": "zone B (2 to 3 disc radii from the disc's centre)",
    "zone_c": "zone C (2 to 5 disc radii from the disc's centre)",
    "upper": "the half above the line from disc to fovea",
    "lower": "the half below the line from disc to fovea",
}

# The measures of each tree. Those in _COUNTS are whole numbers.
_TREE = {
    "tortuosity": "Arc over chord of the {vessels} between junctions, weighted by length, the "
    "highest values of a large tree capped; 1 is straight",
    "local_tortuosity": "Arc over chord of the {vessels} over stretches of one disc diameter, "
    "which depends less on the branches found",
    "squared_curvature": "Mean squared curvature along the {vessels}; 1/r² on a circle",
    "tortuosity_density": "Grisan's tortuosity density of the {vessels}, weighted by length; "
    "0 for a line or a single bend",
    "branching_angle_deg": "Mean angle between the two daughters where {vessels} bifurcate",
    "branching_coefficient": "Median, where {vessels} bifurcate, of the sum of the daughters' "
    "squared widths over the parent's squared width",
    "bifurcations": "Number of bifurcations of the {vessels}, outside the disc",
    "arcade_angle_deg": "Angle at the disc between the widest temporal {vessels} above and below, "
    "2.5 to 4 disc radii out",
    "density": "Share of the retina in view that {vessels} cover",
    "fractal_dimension": "Box-counting dimension of the skeleton of the {vessels}, by boxes of "
    "0.25 to 2 disc radii, averaged over every grid offset",
    "components": "Number of separate pieces of the {kind} tree; all that reach the disc are one",
    "loops": "Number of loops in the {kind} tree; most are faults of the labels",
    "branches": "Number of bars in the {kind} tree's barcode of distance from the disc",
    "persistence_dd": "Total length of the bars in the {kind} tree's barcode",
    "persistence_entropy": "Entropy of the bars' lengths in the {kind} tree's barcode",
}
_COUNTS = ("bifurcations", "components", "loops", "branches")
_TREE_UNITS = {
    "squared_curvature": "1/disc diameters²",
    "tortuosity_density": "1/disc diameters",
    "branching_angle_deg": "degrees",
    "arcade_angle_deg": "degrees",
    "persistence_dd": _UNITS["dd"],
    "persistence_entropy": "bits",
}


def _number(name: str, definition: str, unit: str = "") -> Column:
    return Column(name, float, unit, definition)


def _count(name: str, definition: str) -> Column:
    return Column(name, int, "", definition)


def _length(name: str, definition: str) -> Iterator[Column]:
    return (_number(f"{name}_{end}", definition, unit) for end, unit in _UNITS.items())


def _zone(zone: str, suffix: str) -> Iterator[Column]:
    where = _REGIONS[zone]
    yield _number(
        f"avr{suffix}",
        f"Artery-to-vein ratio in {where}: CRAE over CRVE, from as many arteries as veins",
    )
    for name, kind in _EQUIVALENTS.items():
        yield from _length(
            name + suffix,
            f"Central retinal {kind} equivalent, by Knudtson's formula from the six widest "
            f"{_KINDS[kind]} that cross {where}",
        )
    for name, kind in _EQUIVALENTS.items():
        used = f"{_KINDS[kind]} behind {name.upper()} in zone {zone[-1].upper()}"
        yield _count(f"{name}{suffix}_vessels", f"Number of {used}, six at most")
        yield _number(
            f"{name}{suffix}_doubt",
            f"Mean probability that the {used} are of the other kind, weighted by squared width: "
            "0 is sure, 0.5 a guess",
        )
    yield _number(f"{zone}_in_view", f"Share in view of {where}")


def _hubbard() -> Iterator[Column]:
    for name in _EQUIVALENTS:
        definition = f"{name.upper()} by the Parr-Hubbard formula, from the same vessels of zone B"
        yield _number(f"{name}_hubbard_um", definition, _UNITS["um"])
    yield _number("avr_hubbard", "AVR by the Parr-Hubbard formulas; needs the scale")


def _tree(kind: str, vessels: str) -> Iterator[Column]:
    yield from _length(
        f"{kind}_calibre", f"Mean width of the {vessels} along their length, outside the disc"
    )
    for name, definition in _TREE.items():
        yield Column(
            f"{kind}_{name}",
            int if name in _COUNTS else float,
            _TREE_UNITS.get(name, ""),
            definition.format(kind=kind, vessels=vessels),
        )


def _region(region: str, where: str) -> Iterator[Column]:
    for kind, vessels in ({"vessel": "vessels"} | _KINDS).items():
        yield _number(
            f"{kind}_density_{region}", f"Share that {vessels} cover of what is in view of {where}"
        )
    for kind, vessels in _KINDS.items():
        these = f"the {vessels} in {where}"
        yield _number(f"{kind}_calibre_{region}_dd", f"Mean width of {these}", _UNITS["dd"])
        if region != "zone_b":  # too narrow for a vessel to show its shape
            yield _number(f"{kind}_tortuosity_{region}", f"Arc over chord of {these}")
        if region == "zone_c":
            yield _count(f"{kind}_bifurcations_{region}", f"Number of bifurcations of {these}")


COLUMNS = (
    *_zone("zone_b", ""),
    *_hubbard(),
    _number("fractal_dimension", _TREE["fractal_dimension"].format(vessels="vessels")),
    _number("vessel_density", _TREE["density"].format(vessels="vessels")),
    _count("crossings", "Number of places outside the disc where an artery crosses a vein"),
    *(column for each in _KINDS.items() for column in _tree(*each)),
    *_zone("zone_c", "_zone_c"),
    *(column for each in _REGIONS.items() for column in _region(*each)),
)


def reference() -> str:
    """The catalogue as the Markdown table that ends docs/measures.md."""
    rows = (f"| `{column.name}` | {column.unit} | {column.definition} |" for column in COLUMNS)
    return "\n".join(["| Column | Unit | Definition |", "|---|---|---|", *rows])
