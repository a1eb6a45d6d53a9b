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
_BOXES = "by boxes of 0.25 to 2 disc radii, averaged over every grid offset"


def _length(name: str, definition: str) -> Iterator[Column]:
    return (Column(f"{name}_{end}", float, unit, definition) for end, unit in _UNITS.items())


def _zone(zone: str, suffix: str) -> Iterator[Column]:
    where = _REGIONS[zone]
    yield Column(
        f"avr{suffix}",
        float,
        "",
        f"Artery-to-vein ratio in {where}: CRAE over CRVE, from as many arteries as veins",
    )
    for name, kind in _EQUIVALENTS.items():
        yield from _length(
            name + suffix,
            f"Central retinal {kind} equivalent, by Knudtson's formula from the six widest {_KINDS[kind]} that cross {where}",
        )
    for name, kind in _EQUIVALENTS.items():
        yield Column(
            f"{name}{suffix}_vessels",
            int,
            "",
            f"Number of {_KINDS[kind]} behind {name}{suffix}, six at most",
        )
        yield Column(
            f"{name}{suffix}_doubt",
            float,
            "",
            f"Mean probability that the {_KINDS[kind]} behind {name}{suffix} are of the other kind, weighted by squared width: 0 is sure, 0.5 a guess",
        )
    yield Column(f"{zone}_in_view", float, "", f"Share in view of {where}")


def _hubbard() -> Iterator[Column]:
    for name in _EQUIVALENTS:
        yield Column(
            f"{name}_hubbard_um",
            float,
            "µm",
            f"{name.upper()} by the Parr-Hubbard formula, from the same vessels of zone B",
        )
    yield Column("avr_hubbard", float, "", "AVR by the Parr-Hubbard formulas; needs the scale")


def _tree(kind: str) -> Iterator[Column]:
    vessels = _KINDS[kind]
    yield from _length(
        f"{kind}_calibre", f"Mean width of the {vessels} along their length, outside the disc"
    )
    for name, type_, unit, definition in (
        (
            "tortuosity",
            float,
            "",
            f"Arc over chord of the {vessels} between junctions, weighted by length; 1 is straight",
        ),
        (
            "squared_curvature",
            float,
            "1/disc diameters²",
            f"Mean squared curvature along the {vessels}; 1/r² on a circle",
        ),
        (
            "tortuosity_density",
            float,
            "1/disc diameters",
            f"Grisan's tortuosity density of the {vessels}, weighted by length; 0 for a line or a single bend",
        ),
        (
            "branching_angle_deg",
            float,
            "degrees",
            f"Mean angle between the two daughters where {vessels} bifurcate",
        ),
        (
            "branching_coefficient",
            float,
            "",
            f"Median, where {vessels} bifurcate, of the sum of the daughters' squared widths over the parent's squared width",
        ),
        ("bifurcations", int, "", f"Number of bifurcations of the {vessels}, outside the disc"),
        (
            "arcade_angle_deg",
            float,
            "degrees",
            f"Angle at the disc between the widest temporal {vessels} above and below, 2.5 to 4 disc radii out",
        ),
        ("density", float, "", f"Share of the retina in view that {vessels} cover"),
        (
            "fractal_dimension",
            float,
            "",
            f"Box-counting dimension of the skeleton of the {vessels}, {_BOXES}",
        ),
        (
            "components",
            int,
            "",
            f"Number of unconnected pieces of the {kind} tree; all that reach the disc are one",
        ),
        (
            "loops",
            int,
            "",
            f"Number of loops in the {kind} tree. A healthy tree has none, so most are faults of the labels",
        ),
        (
            "branches",
            int,
            "",
            f"Number of bars in the {kind} tree's barcode of distance from the disc",
        ),
        (
            "persistence_dd",
            float,
            "disc diameters",
            f"Total length of the bars in the {kind} tree's barcode",
        ),
        (
            "persistence_entropy",
            float,
            "bits",
            f"Entropy of the bars' lengths in the {kind} tree's barcode",
        ),
    ):
        yield Column(f"{kind}_{name}", type_, unit, definition)


def _region(region: str) -> Iterator[Column]:
    where = _REGIONS[region]
    yield Column(
        f"vessel_density_{region}",
        float,
        "",
        f"Share that vessels cover of what is in view of {where}",
    )
    for kind, vessels in _KINDS.items():
        yield Column(
            f"{kind}_density_{region}",
            float,
            "",
            f"Share that {vessels} cover of what is in view of {where}",
        )
        yield Column(
            f"{kind}_calibre_{region}_dd",
            float,
            _UNITS["dd"],
            f"Mean width of the {vessels} in {where}",
        )
        if region != "zone_b":  # too narrow for a vessel to show its shape
            yield Column(
                f"{kind}_tortuosity_{region}",
                float,
                "",
                f"Arc over chord of the {vessels} in {where}",
            )
        if region == "zone_c":
            yield Column(
                f"{kind}_bifurcations_{region}",
                int,
                "",
                f"Number of bifurcations of the {vessels} in {where}",
            )


COLUMNS = (
    *_zone("zone_b", ""),
    *_hubbard(),
    Column(
        "fractal_dimension",
        float,
        "",
        f"Box-counting dimension of the skeleton of all vessels, {_BOXES}",
    ),
    Column("vessel_density", float, "", "Share of the retina in view that vessels cover"),
    Column(
        "crossings", int, "", "Number of places outside the disc where an artery crosses a vein"
    ),
    *(column for kind in _KINDS for column in _tree(kind)),
    *_zone("zone_c", "_zone_c"),
    *(column for region in _REGIONS for column in _region(region)),
)
