"""`venule analyze`, `venule quality` and `venule measure`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from venule.cli.app import Device, app, progress_bar
from venule.errors import UsageError

if TYPE_CHECKING:
    from venule.cohort import Summary

SOME_FAILED, STOPPED, INTERRUPTED = 1, 3, 130
TIMEOUT_S = 120


def _option(text: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return Option(help=text, rich_help_panel=panel, metavar=metavar)


Paths = Annotated[list[Path], Argument(metavar="PATH", help="Photographs, or folders of them.")]
Out = Annotated[
    Path, Option("--out", "-o", metavar="OUT", help="A new folder, or that of a run to go on with.")
]
ManifestFile = Annotated[
    Path | None,
    _option(
        "A table with a column image, any of um_per_px, laterality, axial_length_mm, participant "
        "and visit, and columns of your own.",
        metavar="CSV",
    ),
]
Scale = Annotated[
    float | None, _option("One scale for all, in µm on the retina to a pixel.", metavar="X")
]
Report = Annotated[bool, _option("Write the HTML report.")]
Threshold = Annotated[
    float | None, _option("Reject below this score instead of the model's own.", "Models", "P")
]
QualityModel = Annotated[
    str | None, _option("Your own quality model, or 'paper' for the paper's.", "Models", "FOLDER")
]
Where = Annotated[Device, _option("Where the networks run.", "Running")]
Jobs = Annotated[int | None, _option("Files at once. Default: the CPUs granted.", "Running", "N")]
Scheduler = Annotated[str | None, _option("Run on this Dask scheduler.", "Running", "ADDRESS")]
Timeout = Annotated[float, _option("Give up on a file after this long.", "Running", "SECONDS")]


@app.command()
def analyze(
    paths: Paths,
    out: Out,
    manifest: ManifestFile = None,
    um_per_px: Scale = None,
    dicom_spacing: Annotated[
        bool,
        Option(
            "--dicom-spacing", help="Take a scale from DICOM's pixel spacing, which is nominal."
        ),
    ] = False,
    measure_rejected: Annotated[
        bool, Option("--measure-rejected", help="Measure photographs of poor quality too.")
    ] = False,
    report: Report = True,
    av_model: Annotated[
        str | None, _option("Your own artery/vein model.", "Models", "FOLDER")
    ] = None,
    landmarks_model: Annotated[
        str | None, _option("Your own disc and fovea model.", "Models", "FOLDER")
    ] = None,
    quality_model: QualityModel = None,
    quality_threshold: Threshold = None,
    flips: Annotated[
        bool,
        Option(
            "--flips", help="Average vessels over four mirror images.", rich_help_panel="Models"
        ),
    ] = False,
    stitch: Annotated[
        bool,
        Option(
            "--stitch",
            help="Find vessels patch by patch, as the TR-GAN paper does. Slow.",
            rich_help_panel="Models",
        ),
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Where = Device.CPU,
    timeout: Timeout = TIMEOUT_S,
) -> None:
    """Grade photographs, map their arteries and veins, and measure them."""
    from venule.analysis import Settings
    from venule.cohort import Workers, analyze_paths

    settings = Settings(
        measure_rejected=measure_rejected,
        quality_threshold=quality_threshold,
        quality_model=quality_model,
        av_model=av_model,
        landmarks_model=landmarks_model,
        flips=flips,
        stitch=stitch,
        device=device.value,
    )
    run = partial(analyze_paths, paths, out, settings, Workers(jobs, scheduler, timeout))
    _run(
        run, out, manifest=manifest, um_per_px=um_per_px, dicom_spacing=dicom_spacing, report=report
    )


@app.command()
def quality(
    paths: Paths,
    out: Out,
    manifest: ManifestFile = None,
    report: Report = True,
    quality_model: QualityModel = None,
    quality_threshold: Threshold = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    device: Where = Device.CPU,
    timeout: Timeout = TIMEOUT_S,
) -> None:
    """Grade the quality of photographs, and no more."""
    from venule.analysis import Settings
    from venule.cohort import Workers, analyze_paths

    settings = Settings(
        quality_only=True,
        quality_threshold=quality_threshold,
        quality_model=quality_model,
        device=device.value,
    )
    run = partial(analyze_paths, paths, out, settings, Workers(jobs, scheduler, timeout))
    _run(run, out, manifest=manifest, report=report)


@app.command()
def measure(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="One result folder; or label images.")
    ],
    landmarks: Annotated[
        Path | None,
        _option(
            "Corrected discs and foveas: image, disc_x_px, disc_y_px, disc_radius_px, fovea_x_px, "
            "fovea_y_px.",
            "A result folder",
            "CSV",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="OUT", help="A new folder.", rich_help_panel="Label images"),
    ] = None,
    manifest: Annotated[
        Path | None,
        _option("As for analyze, with the columns of --landmarks too.", "Label images", "CSV"),
    ] = None,
    discs: Annotated[Path | None, _option("Disc masks.", "Label images", "FOLDER")] = None,
    fields: Annotated[
        Path | None, _option("Field-of-view masks.", "Label images", "FOLDER")
    ] = None,
    um_per_px: Annotated[float | None, _option("One scale for all.", "Label images", "X")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = TIMEOUT_S,
) -> None:
    """Measure a result folder again after corrections, or measure your own label images."""
    from venule.cohort import Workers, is_result_folder, measure_labels, recompute

    workers = Workers(jobs, scheduler, timeout)
    for_labels = {"manifest": manifest, "um_per_px": um_per_px, "discs": discs, "fields": fields}
    if len(paths) == 1 and is_result_folder(paths[0]):
        elsewhere = out is not None and out.resolve() != paths[0].resolve()
        if elsewhere or any(value is not None for value in for_labels.values()):
            raise UsageError(
                "a result folder is measured again in place, with its own settings. "
                "To change those, run `venule analyze` again: it keeps the corrections"
            )
        _run(partial(recompute, paths[0], workers, landmarks), paths[0])
    elif out is None:
        raise UsageError(f"{paths[0]} is no result folder. For label images, give -o OUT")
    elif landmarks and manifest:
        raise UsageError("for label images, put the landmarks' columns into the manifest")
    else:
        for_labels["manifest"] = manifest or landmarks
        _run(partial(measure_labels, paths, out, workers), out, **for_labels)


def _run(run: Callable[..., "Summary"], out: Path, **options: Any) -> None:
    from venule.cohort import RunStoppedError

    try:
        with progress_bar() as bar:
            task = bar.add_task("Looking at the files", total=None)

            def progress(step: str, done: int, total: int) -> None:
                bar.update(task, description=step, completed=done, total=total)

            summary = run(progress=progress, **options)
    except RunStoppedError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(STOPPED) from error
    except KeyboardInterrupt:
        typer.echo(
            "Interrupted. What had finished is kept, and the same command goes on.", err=True
        )
        raise typer.Exit(INTERRUPTED) from None
    for line in _closing_lines(summary, out):
        # A file's name may hold what a terminal would take for a command, or cannot show.
        line = "".join(each if each.isprintable() else "?" for each in line)
        typer.echo(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    raise typer.Exit(SOME_FAILED if summary.statuses["failed"] else 0)


def _closing_lines(summary: "Summary", out: Path) -> list[str]:
    counts, total = summary.statuses, summary.statuses.total()
    statuses = ", ".join(f"{counts[status]} {status}" for status in ("ok", "rejected", "failed"))
    lines = [f"{total} image{'s' * (total != 1)}: {statuses}."]
    lines += [f"  {image}: {reason}" for image, reason in summary.failures]
    if more := counts["failed"] - len(summary.failures):
        lines.append(f"  and {more} more")
    if summary.reused:
        lines.append(f"Reused {summary.reused} stored results; {total - summary.reused} were left.")
    if summary.corrected:
        lines.append(f"With corrections: {summary.corrected}.")
    if summary.skipped:
        commonest = sorted(summary.skipped.items(), key=lambda item: -item[1])[:5]
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in commonest)
        lines.append(f"Skipped other files: {sum(summary.skipped.values())} ({kinds}).")
    for problem, images in summary.unmatched.items():
        some = ", ".join(images[:3]) + (f", ...: see {out / 'unmatched.csv'}" * (len(images) > 3))
        lines.append(f"{problem.capitalize()}: {len(images)} ({some}).")
    lines.append(f"Results: {out / 'results.csv'}")
    if summary.report:
        lines.append(f"Report: {out / 'report' / summary.report.name}")
    return lines
