"""`venule analyze`."""

from functools import partial
from typing import Annotated

from typer import Option

from venule.cli.app import Device, app
from venule.cli.options import (
    TIMEOUT_S,
    Biomarkers,
    Jobs,
    ManifestFile,
    NoManifest,
    Out,
    Paths,
    QualityModel,
    Report,
    Scale,
    Scheduler,
    Timeout,
    Where,
    chosen_manifest,
    option,
)
from venule.cli.running import run_cohort


@app.command()
def analyze(
    paths: Paths,
    out: Out,
    manifest: ManifestFile = None,
    no_manifest: NoManifest = False,
    um_per_px: Scale = None,
    dicom_spacing: Annotated[
        bool,
        Option(
            "--dicom-spacing", help="Take a scale from DICOM's pixel spacing, which is nominal."
        ),
    ] = False,
    measure_rejected: Annotated[
        bool,
        Option(
            "--measure-rejected",
            help="Give the measures of photographs that are rejected as too blurred, "
            "too hazy or below --quality-threshold.",
        ),
    ] = False,
    biomarker: Biomarkers = None,
    report: Report = True,
    av_model: Annotated[str | None, option("Your own artery/vein model.", "FOLDER")] = None,
    landmarks_model: Annotated[
        str | None, option("Your own disc and fovea model.", "FOLDER")
    ] = None,
    quality_model: QualityModel = None,
    quality_threshold: Annotated[
        float | None,
        option("Reject below this quality score. Default: measure what can be.", "P"),
    ] = None,
    flips: Annotated[
        bool,
        Option("--flips", help="Average vessels over four mirror images."),
    ] = False,
    stitch: Annotated[
        bool,
        Option("--stitch", help="Find vessels patch by patch, as the TR-GAN paper does. Slow."),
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
    run_cohort(
        run,
        out,
        manifest=chosen_manifest(manifest, none=no_manifest),
        um_per_px=um_per_px,
        dicom_spacing=dicom_spacing,
        biomarker_names=biomarker or (),
        report=report,
    )
