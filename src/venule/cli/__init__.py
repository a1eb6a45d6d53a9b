"""The `venule` command: parsing, progress and exit codes."""

import sys

from venule.cli import cohort, evaluate, report, train  # noqa: F401  (they add commands)
from venule.cli.app import app
from venule.errors import VenuleError


def main() -> None:
    try:
        app(prog_name="venule")
    except VenuleError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
