"""A helper process that runs one call at a time, so that a crash or a hang costs only that call.

It is started as a program of its own rather than through `multiprocessing`, which would import
the caller's script again and cannot start children inside a Dask worker.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import cv2

# Runs are parallel over photographs, so each library keeps to one thread.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)
# glibc otherwise hands each large array back to the system, and the next one faults in anew.
# Arrays larger than a 16-megapixel photograph do go back, or they would pile up.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(48 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
KILLED = -9  # as the system ends a process when memory runs out


class WorkerLostError(Exception):
    """The process died, or was killed for taking too long."""


class Worker:
    def __init__(self) -> None:
        import_path = os.pathsep.join(os.fspath(entry) or os.curdir for entry in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | KEEP_MEMORY | {"PYTHONPATH": import_path},
            start_new_session=True,  # Ctrl-C is for the run, which then stops its workers
        )
        self._timed_out = False

    def call(self, function: Callable[[Any], Any], argument: Any, timeout_s: float) -> Any:
        """Return or raise what `function(argument)` does."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        timer = threading.Timer(timeout_s, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            requests.write(pickle.dumps(pickle.dumps((function, argument))))
            requests.flush()
            value, error = pickle.load(replies)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            self.close()
            if self._timed_out:
                raise WorkerLostError(f"no result within {timeout_s:g} s") from None
            status = self._process.wait()
            cause = "was killed, perhaps for lack of memory" if status == KILLED else "crashed"
            raise WorkerLostError(f"the worker {cause} (status {status})") from None
        finally:
            timer.cancel()
        if error:
            raise error
        return value

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _time_out(self) -> None:
        self._timed_out = True
        self._process.kill()


def serve() -> None:
    """The helper's side: answer requests until the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move out of the libraries' reach: decoders print their complaints, and on Windows
    # a read that waits on standard input blocks imports.
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    cv2.setNumThreads(1)  # only on Linux does it heed its variable
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    reply: tuple[Any, Exception | None]
    while True:
        try:
            function, argument = pickle.loads(requests.get())
            reply = function(argument), None
        except Exception as error:
            reply = None, error
        replies.write(pickle.dumps(reply))
        replies.flush()


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """On a thread of its own, so that even a busy helper ends with a run that was killed."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)
