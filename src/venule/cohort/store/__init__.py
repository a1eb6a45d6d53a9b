"""A result folder's memory: one SQLite file, which every later release must open."""

from venule.cohort.store.database import Store
from venule.cohort.store.entries import Input, Stated, Stored
from venule.cohort.store.opening import is_result_folder, reading, reviewing, writing

__all__ = [
    "Input",
    "Stated",
    "Store",
    "Stored",
    "is_result_folder",
    "reading",
    "reviewing",
    "writing",
]
