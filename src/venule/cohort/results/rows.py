"""The stored rows, joined to the manifest's columns and the reviewers' verdicts."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import TYPE_CHECKING, Any

from venule.analysis import COLUMNS
from venule.biomarkers import MAIN
from venule.cohort import verdicts
from venule.cohort.execution.tasks import VESSELS
from venule.cohort.store import Store
from venule.columns import BLANKS, DIGEST, Column

if TYPE_CHECKING:
    import pyarrow

TYPES: dict[str, Any] = {"text": str, "number": float, "integer": int, "boolean": bool}
TYPE_NAMES = {kind: name for name, kind in TYPES.items()}
BATCH_ROWS = 4096

# These join the tables once a photograph has been corrected.
CORRECTION_COLUMNS = (
    Column("corrected_by", str, "", "Who made the last correction in `venule review`."),
    Column("corrected_at", str, "", "When that was."),
    *(
        Column(
            f"{each.name}_automatic",
            each.type,
            each.unit,
            f"{each.name} without any correction.",
            f"{each.title}, automatic",
            "Before corrections",
        )
        for each in COLUMNS
        if each.name in MAIN
    ),
)


def describe(columns: Iterable[Column]) -> list[dict[str, Any]]:
    """The data dictionary's rows. They are stored, so a folder keeps its own release's columns."""
    return [
        {
            "column": column.name,
            "type": TYPE_NAMES[column.type],
            "unit": column.unit,
            "definition": column.definition,
            "title": column.title,
            "group": column.group,
            "citation": column.citation,
            "error_of": column.error_of,
            "icc": column.icc,
            "cv_percent": column.cv_percent,
        }
        for column in columns
    ]


class Results:
    """A folder's table. Its rows also have the keys BLANKS, CAUSES and DIGEST."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._verdicts = verdicts.cells(store)
        self.columns = _columns(store.get("columns"))
        if store.has_corrections():
            self.columns += _columns(store.get("correction_columns"))
        if self._verdicts or (store.folder / verdicts.OWN_FILE).exists():
            self.columns += verdicts.COLUMNS
        self.names = [column.name for column in self.columns]

    def rows(self, image: str | None = None) -> Iterator[dict[str, Any]]:
        """Every row in order of name, or one image's. A blank is None."""
        blank = dict.fromkeys(self.names)
        return (blank | json.loads(line) for line in self._lines(image))

    def batches(self) -> Iterator[pyarrow.Table]:
        # Through Arrow's JSON reader: building arrays from Python values would import pandas.
        import pyarrow.json

        options = pyarrow.json.ParseOptions(self.schema(), unexpected_field_behavior="ignore")
        for lines in batched(self._lines(), BATCH_ROWS, strict=False):
            text = "\n".join(lines).encode()
            whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1)
            yield pyarrow.json.read_json(io.BytesIO(text), whole, options)

    def schema(self) -> pyarrow.Schema:
        import pyarrow

        types = {str: "string", float: "float64", int: "int64", bool: "bool"}
        return pyarrow.schema([(column.name, types[column.type]) for column in self.columns])

    def blanks(self) -> Iterator[tuple[str, str, str, Sequence[str]]]:
        """Each cause of blanks in each row: the image, the code, its words, and the columns."""
        carried = {*self._store.get("manifest_columns"), "reason"}
        own = [each["column"] for each in self._store.get("columns")]
        for name, blanks in self._store.parts_of_rows(BLANKS):
            if blanks is None:  # a row of format 1 has its reasons only as one text
                row = self._store.row(name)
                empty = [each for each in own if each not in row and each not in carried]
                blanks = [["unspecified", row.get("reason", ""), empty]]
            for code, reason, columns in blanks:
                yield name, code, reason, columns

    def vessels(self) -> Iterator[dict[str, Any]]:
        """Each trunk of each photograph."""
        names = ["image", *self._store.get("vessel_columns", ())]
        for image, trunks in self._store.parts_of_rows(VESSELS):
            for trunk in trunks or ():
                yield dict(zip(names, (image, *trunk), strict=True))

    def _lines(self, image: str | None = None) -> Iterator[str]:
        """One JSON object for each row, joined as text, as parsing is the slowest step."""
        unseen = {"excluded": False} if "excluded" in self.names else {}
        for name, row, cells, photograph in self._store.rows(image):
            added = json.dumps({DIGEST: photograph, **self._verdicts.get(name, unseen)})
            yield "{" + ",".join(each[1:-1] for each in (row, cells, added) if each != "{}") + "}"


def _columns(described: Iterable[dict[str, Any]]) -> list[Column]:
    """Undo `describe`. Format 1 stored no titles and groups, so it takes today's."""
    today = {each.name: {"title": each.title, "group": each.group} for each in COLUMNS}
    columns = []
    for stored in described:
        fields: dict[str, Any] = (
            today.get(stored["column"], {}) | stored | {"type": TYPES[stored["type"]]}
        )
        columns.append(Column(fields.pop("column"), **fields))
    return columns
