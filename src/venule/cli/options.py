"""The options that the commands for cohorts share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from venule.cli.app import Device
from venule.errors import UsageError

TIMEOUT_S = 120


def option(text: str, metavar: str | None = None) -> Any:
    return Option(help=text, metavar=metavar)


Paths = Annotated[list[Path], Argument(metavar="PATH", help="Photographs, or folders of them.")]
Out = Annotated[
    Path, Option("--out", "-o", metavar="OUT", help="A new folder, or that of a run to go on with.")
]
ManifestFile = Annotated[
    Path | None,
    option(
        "A CSV or .xlsx table with a column image, any of um_per_px, laterality, "
        "axial_length_mm, participant and visit, and columns of your own. "
        "Default: as in the last run.",
        metavar="TABLE",
    ),
]
Scale = Annotated[
    float | None, option("One scale for all, in µm on the retina to a pixel.", metavar="X")
]
Report = Annotated[bool, option("Write the HTML report.")]
Threshold = Annotated[
    float | None, option("Reject below this score instead of the model's own.", "P")
]
QualityModel = Annotated[
    str | None,
    option("Your own quality model, or 'paper' for the plain topological one.", "FOLDER"),
]
Where = Annotated[Device, option("Where the networks run.")]
Jobs = Annotated[int | None, option("Files at once. Default: the CPUs granted.", "N")]
Scheduler = Annotated[str | None, option("Run on this Dask scheduler.", "ADDRESS")]
Timeout = Annotated[float, option("Give up on a file after this long.", "SECONDS")]
NoManifest = Annotated[
    bool, Option("--no-manifest", help="Drop what an earlier run's manifest said.")
]
Biomarkers = Annotated[
    list[str] | None,
    Option("--biomarker", metavar="MODULE:OBJECT", help="A measure of your own. May be repeated."),
]


def chosen_manifest(manifest: Path | None, *, none: bool) -> Path | Literal[False] | None:
    if manifest and none:
        raise UsageError("give --manifest or --no-manifest, not both")
    return False if none else manifest
