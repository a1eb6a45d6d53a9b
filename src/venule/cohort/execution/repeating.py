"""The job of a folder's last run, ready to run again."""

from collections.abc import Sequence
from dataclasses import replace

from venule.cohort.execution.job import Job
from venule.cohort.inputs.own_biomarkers import import_biomarkers
from venule.cohort.store import Store
from venule.errors import UsageError


def stored_job(store: Store, biomarker_names: Sequence[str] = ()) -> Job:
    """With today's release and models, and the user's biomarkers: those named, or the run's."""
    job = Job(**store.get("job"))
    if job.settings.quality_only:
        raise UsageError(f"{store.folder} holds quality grades, and no masks. Run `venule analyze`")
    if biomarker_names:
        job = replace(job, biomarker_names=list(biomarker_names))
    if job.biomarker_names is None:
        raise UsageError(
            f"{store.folder} has biomarkers that were given in Python. Name them with "
            "--biomarker module:object, or call analyze_folder() again: it keeps the corrections"
        )
    own = import_biomarkers(job.biomarker_names, None if biomarker_names else store.folder)
    return job.with_settings(replace(job.settings, biomarkers=tuple(own)))
