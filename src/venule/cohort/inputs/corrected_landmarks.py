"""`corrections.csv`: discs and foveas that users have moved, and who corrected what when.

A user names an image. venule adds which photograph that was, and from then on the row follows
that content: its name is brought up to date, and another eye under the old name is left alone.
"""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from venule.cohort.inputs.manifest import DISC, FOVEA, read_landmarks
from venule.cohort.inputs.matching import match_rows
from venule.io.tables import Row, Table, read_table, write_csv

FILE = "corrections.csv"
HEADER = ("image", *DISC, *FOVEA, "reviewer", "time", "photograph")


class LandmarkCorrection(NamedTuple):
    disc: list[float] | None = None  # x, y, radius
    fovea: list[float] | None = None
    reviewer: str | None = None  # of the last correction, of the mask too
    time: str | None = None


@dataclass
class SheetRow:
    """One row of the file. Cells of the user's own columns are kept as they are."""

    image: str
    photograph: str  # empty until the name is known
    correction: LandmarkCorrection
    others: dict[str, str] = field(default_factory=dict)


class CorrectionSheet:
    """The file's rows, in memory. `save` writes them if they have changed."""

    def __init__(self, out: Path, known: Mapping[str, str]) -> None:
        """`known` gives the photograph that a user means by each name."""
        self._path, self._known = out / FILE, known
        self.entries: list[SheetRow] = []
        self._header = list(HEADER)
        self._on_disk: list[dict[str, Any]] | None = None
        if self._path.exists():
            table = read_table(self._path, HEADER[:1], HEADER[1:])
            self._header += [name for name in table.columns if name not in HEADER]
            self.entries = _entries(table, known)
            # As read, but for the two columns that venule keeps up to date.
            self._on_disk = [
                _cells(entry) | {"image": row["image"], "photograph": row.get("photograph", "")}
                for entry, row in zip(self.entries, table.rows, strict=True)
            ]

    def merge(self, path: Path) -> None:
        """Take in another table's rows. A blank cell takes back no earlier correction."""
        table = read_table(path, HEADER[:1], HEADER[1:])
        for entry, row in zip(_entries(table, self._known), table.rows, strict=True):
            if entry.image not in self._known:
                raise table.fault(row, f"{self._path.parent} has no image '{entry.image}'")
            disc, fovea, *_ = self.by_photograph().get(entry.photograph, {}).get(entry.image, NONE)
            new = entry.correction
            new = new._replace(disc=new.disc or disc, fovea=new.fovea or fovea)
            self.put(entry.image, entry.photograph, new)

    def put(self, name: str, photograph: str, correction: LandmarkCorrection) -> None:
        """Replace a photograph's correction. An empty one removes its row."""
        old = [each for each in self.entries if each.photograph == photograph]
        self.remove({photograph})
        if correction != NONE:
            self.entries.append(
                SheetRow(name, photograph, correction, old[0].others if old else {})
            )

    def remove(self, photographs: Collection[str], names: Collection[str] = ()) -> None:
        self.entries = [
            each
            for each in self.entries
            if each.photograph not in photographs and each.image not in names
        ]

    def follow(self, photographs: Mapping[str, str]) -> None:
        """Give each row a name that its photograph has among these."""
        names = {photograph: name for name, photograph in reversed([*photographs.items()])}
        for entry in self.entries:
            if entry.photograph and photographs.get(entry.image) != entry.photograph:
                entry.image = names.get(entry.photograph, entry.image)

    def by_photograph(self) -> dict[str, dict[str, LandmarkCorrection]]:
        """For each photograph, its correction under each name that has a row."""
        found: dict[str, dict[str, LandmarkCorrection]] = {}
        for entry in self.entries:
            if entry.photograph:
                found.setdefault(entry.photograph, {})[entry.image] = entry.correction
        return found

    def save(self) -> None:
        if (rows := list(map(_cells, self.entries))) != self._on_disk:
            write_csv(self._path, self._header, rows)
            self._on_disk = rows


NONE = LandmarkCorrection()


def correction_of(name: str, by_name: Mapping[str, LandmarkCorrection]) -> LandmarkCorrection:
    """Of one photograph's corrections, that under this name, or else that under another."""
    return by_name.get(name) or next(iter(by_name.values()), NONE)


def _entries(table: Table, known: Mapping[str, str]) -> list[SheetRow]:
    if table.rows and not {*DISC, *FOVEA} & set(table.columns):
        wanted = f"expected the columns {', '.join(DISC)}, or {', '.join(FOVEA)}"
        raise table.fault(table.rows[0], wanted)
    by_name = [row for row in table.rows if not _photograph(row)]
    matched = match_rows(replace(table, rows=by_name), known)[0] if by_name else {}
    names = {row["image"]: name for name, row in matched.items()}
    entries = []
    seen: dict[tuple[str, str], tuple[LandmarkCorrection, int]] = {}
    for row in table.rows:
        name = row["image"] if _photograph(row) else names.get(row["image"], row["image"])
        places = read_landmarks(table, row)
        who, when = row.get("reviewer") or None, row.get("time") or None
        entry = SheetRow(
            name,
            _photograph(row) or known.get(name, ""),
            LandmarkCorrection(places.get("disc"), places.get("fovea"), who, when),
            {column: row[column] for column in row if column not in HEADER},
        )
        first, line = seen.setdefault((name, entry.photograph), (entry.correction, row.line))
        if first != entry.correction:
            raise table.fault(row, f"{name} has a different row on line {line}")
        entries.append(entry)
    return entries


def _cells(entry: SheetRow) -> dict[str, Any]:
    disc, fovea, reviewer, time = entry.correction
    return {
        "image": entry.image,
        **dict(zip(DISC, disc or (), strict=False)),
        **dict(zip(FOVEA, fovea or (), strict=False)),
        "reviewer": reviewer,
        "time": time,
        "photograph": entry.photograph and f"{entry.photograph}-{_seal(entry.image)}",
        **entry.others,
    }


def _photograph(row: Row) -> str:
    """The digest that a row is bound to. Typing another name into the row breaks the bond."""
    digest, _, seal = row.get("photograph", "").partition("-")
    return digest if seal == _seal(row["image"]) else ""


def _seal(name: str) -> str:
    return f"{zlib.crc32(name.strip().encode()):08x}"
