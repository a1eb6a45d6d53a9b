"""`venule quality`."""

from functools import partial

from venule.cli.app import Device, app
from venule.cli.options import (
    TIMEOUT_S,
    Jobs,
    ManifestFile,
    NoManifest,
    Out,
    Paths,
    QualityModel,
    Report,
    Scheduler,
    Threshold,
    Timeout,
    Where,
    chosen_manifest,
)
from venule.cli.running import run_cohort


@app.command()
def quality(
    paths: Paths,
    out: Out,
    manifest: ManifestFile = None,
    no_manifest: NoManifest = False,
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
    run_cohort(run, out, manifest=chosen_manifest(manifest, none=no_manifest), report=report)
