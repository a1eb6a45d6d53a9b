"""Whole cohorts: finding the files, running them in parallel, storing results, writing tables."""

from venule.cohort.commands import analyze_folder, analyze_paths, measure_labels
from venule.cohort.erasing import erase
from venule.cohort.execution.pool import Workers
from venule.cohort.publishing import Summary
from venule.cohort.results.reading import read_blanks, read_eye, read_results
from venule.cohort.runs import rebuild, repeat
from venule.cohort.store import is_result_folder

__all__ = [
    "Summary",
    "Workers",
    "analyze_folder",
    "analyze_paths",
    "erase",
    "is_result_folder",
    "measure_labels",
    "read_blanks",
    "read_eye",
    "read_results",
    "rebuild",
    "repeat",
]
