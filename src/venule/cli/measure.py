"""`venule measure`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from venule.cli.app import app
from venule.cli.options import (
    TIMEOUT_S,
    Biomarkers,
    Jobs,
    Scheduler,
    Timeout,
    option,
)
from venule.cli.running import run_cohort
from venule.errors import UsageError


@app.command()
def measure(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="One result folder; or label images.")
    ],
    landmarks: Annotated[
        Path | None,
        option(
            "For a result folder: corrected discs and foveas, as image, disc_x_px, disc_y_px, "
            "disc_radius_px, fovea_x_px, fovea_y_px.",
            "TABLE",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="OUT", help="For label images: a new folder."),
    ] = None,
    manifest: Annotated[
        Path | None,
        option("For label images: as for analyze, with the columns of --landmarks too.", "TABLE"),
    ] = None,
    discs: Annotated[Path | None, option("For label images: disc masks.", "FOLDER")] = None,
    fields: Annotated[
        Path | None, option("For label images: field-of-view masks.", "FOLDER")
    ] = None,
    um_per_px: Annotated[float | None, option("For label images: one scale for all.", "X")] = None,
    biomarker: Biomarkers = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = TIMEOUT_S,
) -> None:
    """Measure a result folder again after corrections, or measure your own label images."""
    from venule.cohort import Workers, is_result_folder, measure_labels, repeat

    workers = Workers(jobs, scheduler, timeout)
    for_labels = {"manifest": manifest, "um_per_px": um_per_px, "discs": discs, "fields": fields}
    if len(paths) == 1 and is_result_folder(paths[0]):
        elsewhere = out is not None and out.resolve() != paths[0].resolve()
        if elsewhere or any(value is not None for value in for_labels.values()):
            raise UsageError(
                "a result folder is measured again in place, with its own settings. "
                "To change those, run `venule analyze` again: it keeps the corrections"
            )
        run_cohort(partial(repeat, paths[0], workers, landmarks, biomarker or ()), paths[0])
    elif out is None:
        raise UsageError(f"{paths[0]} is no result folder. For label images, give -o OUT")
    elif landmarks and manifest:
        raise UsageError("for label images, put the landmarks' columns into the manifest")
    else:
        for_labels["manifest"] = manifest or landmarks
        run_cohort(
            partial(measure_labels, paths, out, workers),
            out,
            biomarker_names=biomarker or (),
            **for_labels,
        )
