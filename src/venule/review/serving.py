"""Starting and ending a review."""

import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from venule.cohort import rebuild
from venule.errors import RunStoppedError, UsageError
from venule.report.folder import page_version
from venule.review.app import make_app
from venule.review.desk import Desk

LOOPBACK = "127.0.0.1"
KEY_BYTES = 24


def serve(
    out: Path, reviewer: str, port: int = 0, *, browser: bool = True, say: Callable = print
) -> None:
    """Serve a result folder's report with its editor, until Ctrl-C.

    Args:
        out: A result folder of `venule analyze` or `venule quality`.
        reviewer: The name that is stored with each change, unless a tab gives another.
        port: On 127.0.0.1. With 0, any free one.
        browser: Whether to open the address.
        say: Is given each line for the user, the address among them.

    Raises:
        UsageError: The folder is unfinished or being written to, or the port is taken.
        RunStoppedError: The tables could not be written at the end. Every change is stored.
    """
    desk, key = Desk(out.absolute()), secrets.token_hex(KEY_BYTES)
    with _listening(port) as listener:
        if not _has_todays_page(out):
            say("Writing the report first.")
            desk.publisher.finish()
            rebuild(out)
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/"
        config = uvicorn.Config(
            make_app(desk, key, reviewer), log_level="warning", proxy_headers=False, ws="none"
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # it ends as Ctrl-C does
        with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as private:
            say(f"Reviewing {out} as {reviewer}. Every change is saved at once; Ctrl-C ends.")
            say(address)
            if browser:
                _open(address, Path(private))
            uvicorn.Server(config).run([listener])
    say("Ending, once the tables are current.")
    desk.publisher.finish()
    if desk.publisher.trouble:
        raise RunStoppedError(
            f"every change is stored, but the tables are behind: {desk.publisher.trouble}. "
            f"Then run `venule report {out}`"
        )


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(f"port {port} cannot be used: {os.strerror(error.errno or 0)}") from None


def _has_todays_page(out: Path) -> bool:
    index = out / "report" / "index.html"
    return index.exists() and page_version().encode() in index.read_bytes()


def _open(address: str, private: Path) -> None:
    """Go through a file of our own, as other users can read a browser's command line."""
    door = private / "review.html"
    door.write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
    # A browser in a terminal would not return until it had its page.
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
