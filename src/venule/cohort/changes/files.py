"""What is kept of each participant's follow-up: a file to resume from, and one for the report."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from venule.cohort.changes.planning import ParticipantTask
from venule.cohort.changes.work import FollowUp
from venule.io.files import replacing
from venule.report.assets import asset_key
from venule.report.scripts import write_script

KEPT, SHOWN = "analyses/changes", "report/photos/visits"  # folders of the result folder


class Kept(NamedTuple):
    """The first line of a participant's file. The drawings, which are larger, are the second."""

    basis: str = ""
    images: list[str] | None = None  # in order of time
    rows: list[dict[str, Any]] | None = None


def key_of(participant: str) -> str:
    """What stands for a participant on disk. No image has the same."""
    return asset_key(f"participant\0{participant}")


def keep(task: ParticipantTask, follow_up: FollowUp, *, lasting: bool = True) -> None:
    """One that is not `lasting` is done again by the next run."""
    images = [each.filed.image for each in task.photographs]
    kept = Kept(task.basis if lasting else "", images, follow_up.rows)
    _path(task.out, SHOWN, task.participant).unlink(missing_ok=True)
    with replacing(_path(task.out, KEPT, task.participant)) as scratch:
        scratch.write_text(f"{json.dumps(kept)}\n{json.dumps(follow_up.drawings)}\n", "ascii")


def read_kept(out: Path, participant: str) -> Kept:
    """Empty if the file is missing or damaged: it can always be made again."""
    with suppress(OSError, ValueError, TypeError), _path(out, KEPT, participant).open() as file:
        return Kept(*json.loads(file.readline()))
    return Kept()


def show(out: Path, participant: str) -> None:
    """Write the script that static/visits.js loads, unless it is there."""
    if not (script := _path(out, SHOWN, participant)).exists():
        kept, drawings = map(json.loads, _path(out, KEPT, participant).read_text().splitlines())
        write_script(script, {"rows": Kept(*kept).rows, "drawings": drawings})


def sweep(out: Path, participants: Collection[str]) -> None:
    """Delete the files of everyone else, such as those who have withdrawn."""
    keys = set(map(key_of, participants))
    for folder in (KEPT, SHOWN):
        for path in (out / folder).glob("*/*"):
            if path.stem not in keys:
                path.unlink()


def _path(out: Path, folder: str, participant: str) -> Path:
    key = key_of(participant)
    return out / folder / key[:2] / f"{key}{'.jsonl' if folder == KEPT else '.js'}"
