"""changes.csv: each participant's visits, compared from their stored analyses.

`planning` makes a task of each participant, `work` does one, `files` keeps what came of it, and
`table` brings them all up to date and writes the table.
"""

from venule.cohort.changes.table import Changes, refresh_changes, update_changes

__all__ = ["Changes", "refresh_changes", "update_changes"]
