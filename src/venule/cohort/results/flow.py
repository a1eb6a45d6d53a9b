"""`flow.csv`: how many photographs were lost at which step, in all and in each group."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from venule.analysis.row import FAILED, OK, REJECTED
from venule.columns import BLANKS, CAUSES

FOUND, EXCLUDED, INCLUDED = "found", "excluded", "included"
FOLLOWED = {"avr": "without AVR", "crae_px": "without CRAE", "crve_px": "without CRVE"}
STEPS = (FOUND, FAILED, REJECTED, EXCLUDED, INCLUDED, *FOLLOWED.values())
MOST_GROUPS = 50  # a manifest's column with more values, such as an age, does not group
UNCODED = {FAILED: "unreadable", REJECTED: "poor_quality"}  # the only causes in format 1

Stage = tuple[str, str]  # a step, and the code of a cause


class Flow:
    """Each photograph is found, and then one of failed, rejected, excluded and included."""

    def __init__(self, manifest_columns: Sequence[str]) -> None:
        self._counts: Counter[Stage] = Counter({(FOUND, ""): 0, (INCLUDED, ""): 0})
        self._groups: dict[str, dict[str, Counter[Stage]]] = {
            column: defaultdict(Counter) for column in manifest_columns if column != "participant"
        }

    def count(self, row: dict[str, Any]) -> None:
        stages = _stages(row)
        self._counts.update(stages)
        for column, groups in list(self._groups.items()):
            groups[row[column] or ""].update(stages)
            if len(groups) > MOST_GROUPS:
                del self._groups[column]

    def at(self, step: str) -> dict[str, int]:
        """The photographs at a step, by the code of their cause, the commonest first."""
        return {code: n for (each, code), n in self._counts.most_common() if each == step}

    def table(self) -> list[dict[str, Any]]:
        """A row for each step and cause, with a column `name=value` for each group."""
        groups = {
            f"{column}={value}": counts[value]
            for column, counts in self._groups.items()
            for value in sorted(counts)
        }
        return [
            {"step": step, "cause": in_words(code), "photographs": count}
            | {name: counts[step, code] for name, counts in groups.items()}
            for step in STEPS
            for code, count in self.at(step).items()
        ]


def in_words(code: str) -> str:
    """A cause's code. Its own words differ from one photograph to the next."""
    return code.replace("_", " ")


def _stages(row: dict[str, Any]) -> list[Stage]:
    status = row["status"]
    if status != OK:
        return [(FOUND, ""), (status, row[CAUSES][0][0] if row.get(CAUSES) else UNCODED[status])]
    if row.get("excluded"):
        return [(FOUND, ""), (EXCLUDED, "by_a_reviewer")]
    stages = [(FOUND, ""), (INCLUDED, "")]
    for column, step in FOLLOWED.items():
        if column in row and row[column] is None:
            codes = (code for code, _, columns in row.get(BLANKS) or () if column in columns)
            stages.append((step, next(codes, "unspecified")))
    return stages
