"""Whole cohorts: finding the files, running them in parallel, storing results, writing tables."""

from venule.cohort.commands import (
    analyze_folder,
    analyze_paths,
    measure_labels,
    read_results,
    rebuild,
    recompute,
)
from venule.cohort.execution.pool import Workers
from venule.cohort.results.store import RunStoppedError, is_result_folder
from venule.cohort.results.tables import Summary

__all__ = [
    "RunStoppedError",
    "Summary",
    "Workers",
    "analyze_folder",
    "analyze_paths",
    "is_result_folder",
    "measure_labels",
    "read_results",
    "rebuild",
    "recompute",
]
