"""Keeping the tables, the pictures and the report current, in a process of its own.

Edits thus never wait for it, and it finishes its work even if the server is killed.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from venule.cohort.editing import draw_eye, open_eye, undrawn
from venule.cohort.execution.repeating import stored_job
from venule.cohort.publishing import publish
from venule.cohort.store.opening import one_at_a_time, reviewing
from venule.errors import UsageError, VenuleError
from venule.review import backlog

QUIET_S = 0.7  # without a change, before the tables are written
RETRY_S = 5
NICENESS = 10  # leaves the processor to the editor


class Publisher:
    """The server's handle on that process."""

    def __init__(self, out: Path) -> None:
        self.trouble = ""  # why the last attempt failed
        self._out = out
        self._process: subprocess.Popen[str] | None = None
        self._starting = threading.Lock()

    def wake(self) -> None:
        """Start the process, unless it is running."""
        with self._starting:
            if self._process and self._process.poll() is None:
                return
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, self._out],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                start_new_session=True,  # out of reach of Ctrl-C
            )
            self._listener = threading.Thread(
                target=self._listen, args=[self._process], daemon=True
            )
            self._listener.start()

    def finish(self) -> None:
        """Wait until all that was stored has been written."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._listener.join()

    def _listen(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in process.stdout or ():
                self.trouble = line.strip()


def catch_up(out: Path) -> None:
    """Draw the edited eyes, and write the tables and the report."""
    with reviewing(out) as store, one_at_a_time(store, "publish"):
        if not (mark := backlog.latest(store)):
            return
        for image in undrawn(store):
            with suppress(UsageError):  # as when its photograph has gone: the next run sees to it
                job = stored_job(store)
                eye = open_eye(store, job, image)
                draw_eye(store, job, eye.analysis, eye.revision)
        publish(store, report=True)
        backlog.clear(store, mark)


def _keep_current(out: Path) -> None:
    """Work until standard input closes, which it does however the server ends."""
    ended = threading.Event()

    def await_end() -> None:
        os.read(sys.stdin.fileno(), 1)
        ended.set()

    threading.Thread(target=await_end, daemon=True).start()
    seen, pause_s, last_round = 0, QUIET_S, False
    while not last_round:
        last_round, trouble = ended.wait(pause_s), ""
        try:
            with reviewing(out) as store:
                before, seen = seen, backlog.latest(store)
            if seen and (seen == before or last_round):
                catch_up(out)
        except VenuleError as error:
            trouble = " ".join(str(error).split())
        pause_s = RETRY_S if trouble else QUIET_S
        with suppress(OSError):  # the server may be gone
            os.write(sys.stdout.fileno(), f"{trouble}\n".encode(errors="replace"))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    _keep_current(Path(sys.argv[1]))
