"""A run over a cohort in the terminal: its progress, its closing lines and its exit status."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from venule.cli.app import progress_bar

if TYPE_CHECKING:
    from venule.cohort import Summary

SOME_FAILED, INTERRUPTED = 1, 130


def run_cohort(run: Callable[..., Summary], out: Path, **options: Any) -> None:
    """Show a run's progress and its summary, and exit with its status."""
    try:
        with progress_bar() as bar:
            task = bar.add_task("Looking at the files", total=None)

            def progress(step: str, done: int, total: int) -> None:
                bar.update(task, description=step, completed=done, total=total)

            summary = run(progress=progress, **options)
    except KeyboardInterrupt:
        typer.echo(
            "Interrupted. What had finished is kept, and the same command goes on.", err=True
        )
        raise typer.Exit(INTERRUPTED) from None
    say(_closing_lines(summary, out))
    raise typer.Exit(SOME_FAILED if summary.tally.statuses["failed"] else 0)


def say(lines: Iterable[str]) -> None:
    """A file's name may hold what a terminal would take for a command, or cannot show."""
    for line in lines:
        line = "".join(each if each.isprintable() else "?" for each in line)
        typer.echo(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _closing_lines(summary: Summary, out: Path) -> list[str]:
    counts, total = summary.tally.statuses, summary.tally.statuses.total()
    statuses = ", ".join(f"{counts[status]} {status}" for status in ("ok", "rejected", "failed"))
    lines = [f"{total} image{'s' * (total != 1)}: {statuses}."]
    lines += [f"  {image}: {reason}" for image, reason in summary.tally.failures]
    if more := counts["failed"] - len(summary.tally.failures):
        lines.append(f"  and {more} more")
    if summary.reused:
        lines.append(f"Reused {summary.reused} stored results; {total - summary.reused} were left.")
    if summary.tally.corrected:
        lines.append(f"With corrections: {summary.tally.corrected}.")
    lines += summary.notes
    if summary.skipped:
        commonest = sorted(summary.skipped.items(), key=lambda item: -item[1])[:5]
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in commonest)
        lines.append(f"Skipped other files: {sum(summary.skipped.values())} ({kinds}).")
    for problem, images in summary.unmatched.items():
        some = ", ".join(images[:3]) + (f", ...: see {out / 'unmatched.csv'}" * (len(images) > 3))
        lines.append(f"{problem[0].upper() + problem[1:]}: {len(images)} ({some}).")
    lines.append(f"Results: {out / 'results.csv'}")
    if changes := summary.changes:
        found = f"{changes.compared} compared, {len(changes.misfiled)} possibly misfiled"
        lines.append(f"Changes: {out / 'changes.csv'} ({found})")
    if summary.report:
        lines.append(f"Report: {out / 'report' / summary.report.name}")
    return lines
