"""Bringing tables of verdicts into the histories, and saying what that did."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from venule.cohort.verdicts.history import Entry, Subject, VerdictChange, decide, standing

MOST_LINES = 20  # of changes; every conflict is shown


@dataclass
class Merge:
    """What one table did to the results, in a line for each change and each conflict."""

    path: Path
    changed: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # names whose photograph is not the judged one
    known: int = 0  # changes that the results held already

    def lines(self) -> list[str]:
        """All of it, for a terminal."""
        counts = [f"{len(self.changed)} changed", f"{len(self.conflicts)} in conflict"]
        counts += [f"{self.known} already there"] * bool(self.known)
        lines = self.changed[:MOST_LINES]
        if more := len(self.changed[MOST_LINES:]):
            lines.append(f"and {more} more")
        lines += [f"Conflict: {words}" for words in self.conflicts]
        lines += [f"Left out: {name} has gone, or is another photograph now" for name in self.gone]
        return [f"{self.path}: {', '.join(counts)}.", *(f"  {line}" for line in lines)]


def merge(
    histories: dict[Subject, list[Entry]], changes: Iterable[VerdictChange], outcome: Merge
) -> None:
    """Add changes to the histories, and note in `outcome` what became of each."""
    for change in changes:
        entries = histories.setdefault(change.subject, [])
        if _superseded(entries, change):
            outcome.known += 1
            continue
        held = standing(entries)[change.field]
        said = [entry for entry in entries if getattr(entry, change.field) is not None]
        # Reviewers know their own earlier changes, whatever their page showed.
        own = bool(said) and _is_own(said[-1], change)
        entry, rival = decide(entries, replace(change, revision=len(entries)) if own else change)
        entries.append(entry)
        value, name = standing(entries)[change.field], change.subject.image
        if rival:
            outcome.conflicts.append(f"{name}: {conflict_words(change, rival, value)}")
        elif value == held:
            outcome.known += 1
        if value != held:
            by = f" ({change.reviewer})" if change.reviewer else ""
            outcome.changed.append(f"{name}: {_words(value)}{by}")


def conflict_words(change: VerdictChange, rival: Entry, result: bool | str) -> str:
    """Who wanted what, and what the results say now."""
    theirs = _words(getattr(rival, change.field))
    return (
        f"{change.reviewer or 'this table'} has {_words(change.value)}, but "
        f"{rival.reviewer or 'an earlier table'} had {theirs}. The results say {_words(result)}"
    )


def _words(value: bool | str) -> str:
    if isinstance(value, bool):
        return "excluded" if value else "not excluded"
    return f"note {value!r}" if value else "no note"


def _is_own(entry: Entry, change: VerdictChange) -> bool:
    named = bool(change.reviewer) and entry.reviewer == change.reviewer
    return named and getattr(entry, change.field) is not None


def _superseded(entries: list[Entry], change: VerdictChange) -> bool:
    """Whether this very change has been merged, or a later one by the same reviewer."""
    overruled = Entry(change.reviewer, change.time)
    return (change.field == "excluded" and overruled in entries) or any(
        _is_own(entry, change) and entry.time >= change.time for entry in entries
    )
