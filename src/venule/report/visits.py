"""What the report's table holds of an eye's visits. static/visits.js shows them."""

from typing import TYPE_CHECKING

from venule.columns import Column

if TYPE_CHECKING:
    import pandas as pd

    from venule.report.attention import Flagged

VISITS, MISFILED = "venule:visits", "venule:misfiling"  # keys that a row of results may have
VISIT_COLUMNS = (
    Column(VISITS, str, "", "What the script of its participant's changes is called."),
    Column(MISFILED, str, "", "Why it may stand under the wrong participant or side."),
)


def misfiled(table: pd.DataFrame) -> list[Flagged]:
    """The list of misfiled photographs, if any visits were compared."""
    from venule.report.attention import Flagged  # workers need no pandas

    words = table[MISFILED][table[MISFILED] != ""]
    if words.empty and (table[VISITS] == "").all():
        return []
    rule = "Its vessels are not those of the eye that it is filed under, or its file is another's."
    why = {row: each[0].upper() + each[1:] for row, each in zip(words.index, words, strict=True)}
    return [Flagged("misfiled", "Misfiled", rule, why)]
