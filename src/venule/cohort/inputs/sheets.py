"""What users add to a result folder: corrected landmarks, and a reviewer's verdicts."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from venule.cohort.inputs.manifest import DISC, FOVEA, read_landmarks
from venule.cohort.inputs.matching import match_rows
from venule.columns import Column
from venule.io.tables import Row, Table, read_table, write_csv

VERDICT_COLUMNS = (
    Column("excluded", bool, "", "Whether a reviewer excluded the photograph. Its measures stay."),
    Column("reviewer_note", str, "", "What the reviewer wrote."),
)
# Excel writes its booleans in the user's language.
YES = {"true", "1", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
NO = {"false", "0", "no", "n", "", "falsch", "faux", "falso", "onwaar"}


@dataclass(frozen=True)
class Sheet:
    """A table in the result folder with a row for some images, which users edit or add to."""

    file: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    parse: Callable[[Table, Row], dict[str, Any]]

    def read(self, out: Path, names: Collection[str]) -> tuple[dict[str, dict], list[str]]:
        """What the sheet says of each image, and the names in it that are no image's."""
        if not (out / self.file).exists():
            return {}, []
        table, rows, strays = self._rows(out / self.file, names)
        said = {name: self.parse(table, row) for name, row in rows.items()}
        return said, [row["image"] for row in strays]

    def merge(self, out: Path, path: Path, names: Collection[str]) -> None:
        """Take in another table's rows, or none of them if one is wrong."""
        table, new, strays = self._rows(path, names)
        if strays:
            raise table.fault(strays[0], f"{out} has no image '{strays[0]['image']}'")
        columns = [*self.required, *self.optional]
        rows: dict[str, dict[str, Any]] = {}
        if (out / self.file).exists():
            kept, old, strays = self._rows(out / self.file, names)
            columns += [column for column in kept.columns if column not in columns]
            old |= {row["image"]: row for row in strays}
            rows = {name: _plain_cells(kept, row) for name, row in old.items()}
        for name, row in new.items():
            self.parse(table, row)
            rows[name] = rows.get(name, {}) | _plain_cells(table, row) | {"image": name}
        write_csv(out / self.file, columns, (rows[name] for name in sorted(rows)))

    def _rows(self, path: Path, names: Collection[str]) -> tuple[Table, dict[str, Row], list[Row]]:
        table = read_table(path, self.required, self.optional)
        return table, *match_rows(table, names)


def _plain_cells(table: Table, row: Row) -> dict[str, Any]:
    """Coordinates lose their locale, and a blank one takes back no earlier correction."""
    cells = {key: table.number(row, key) if key in (*DISC, *FOVEA) else row[key] for key in row}
    return {key: value for key, value in cells.items() if value is not None}


def _verdict(table: Table, row: Row) -> dict[str, Any]:
    if (word := row["excluded"].lower()) not in YES | NO:
        raise table.fault(row, f"excluded is '{row['excluded']}'; expected true or false")
    return {"excluded": word in YES, "reviewer_note": row.get("note") or None}


def _correction(table: Table, row: Row) -> dict[str, Any]:
    if not {*DISC, *FOVEA} & row.keys():
        raise table.fault(row, f"expected the columns {', '.join(DISC)}, or {', '.join(FOVEA)}")
    stated = read_landmarks(table, row)
    return stated and stated | {"landmarks_file": CORRECTIONS.file}


CORRECTIONS = Sheet("corrections.csv", ("image",), (*DISC, *FOVEA), _correction)
VERDICTS = Sheet("verdicts.csv", ("image", "excluded"), ("note",), _verdict)
