"""The `venule` command: parsing, progress and exit codes."""

import sys

# Each adds its command.
from venule.cli import (  # noqa: F401
    analyze,
    erase,
    evaluate,
    measure,
    quality,
    report,
    review,
    train,
)
from venule.cli.app import app
from venule.errors import RunStoppedError, VenuleError

WRONG_CALL, STOPPED = 2, 3


def main() -> None:
    try:
        app(prog_name="venule")
    except VenuleError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(STOPPED if isinstance(error, RunStoppedError) else WRONG_CALL)
