"""Running tasks in parallel. Here or on a Dask cluster, each is a thread that minds one helper."""

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

from venule.cohort.execution.worker import Worker, WorkerLostError
from venule.errors import MissingExtraError, UsageError

IN_FLIGHT = 2048  # tasks handed out at once, so that memory does not grow with the cohort
CONNECT_TIMEOUT_S = 15
GRANTS = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")
CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Workers:
    """Where tasks run. No result depends on it."""

    jobs: int | None = None  # None for all the CPUs granted
    scheduler: str | None = None  # a Dask scheduler's address
    timeout_s: float = 120  # for one photograph

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UsageError(f"the number of jobs is at least 1, not {self.jobs}")
        if not self.timeout_s > 0:
            raise UsageError(f"the timeout is more than 0 seconds, not {self.timeout_s}")


def granted_cpus() -> int:
    """The least of what the machine, the affinity mask, a batch scheduler and a container allow."""
    limits = [os.process_cpu_count() or 1]
    limits += [int(value) for name in GRANTS if (value := os.environ.get(name, "")).isdigit()]
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such cgroup, or "max"
            quota, period = " ".join((CGROUP / file).read_text() for file in files).split()
            limits.append(math.ceil(int(quota) / int(period)))
    return min(limit for limit in limits if limit > 0)


class WorkerPool:
    """Helper processes, started when needed and kept for the next call."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._all: list[Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def call[Argument](
        self, function: Callable[[Argument], Any], task: Argument, timeout_s: float
    ) -> Any:
        """The function's result, or a WorkerLostError if the task loses two helpers."""
        for fresh in (False, True):
            with self._lock:
                if self._closed:
                    raise CancelledError
                if fresh or not self._idle:
                    self._all.append(Worker())
                    self._idle.append(self._all[-1])
                worker = self._idle.pop()
            try:
                result = worker.call(function, task, timeout_s)
            except WorkerLostError as error:
                result = error
            else:
                self._idle.append(worker)
                break
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.close()


_RESIDENT = WorkerPool()  # on a Dask worker; its helpers end when the worker does


def _call_on_cluster[Argument](
    function: Callable[[Argument], Any], task: Argument, timeout_s: float
) -> Any:
    return _RESIDENT.call(function, task, timeout_s)


class Dispatcher:
    def __init__(self, workers: Workers) -> None:
        self._timeout_s = workers.timeout_s
        self._stack = ExitStack()
        self._losses: tuple[type[Exception], ...] = ()
        self._executor: Executor
        self._call: Callable[..., Any]
        if workers.scheduler:
            self._executor, self._call = self._connect(workers.scheduler), _call_on_cluster
        else:
            pool = WorkerPool()
            self._executor = ThreadPoolExecutor(workers.jobs or granted_cpus())
            self._call = pool.call
            self._stack.callback(self._executor.shutdown, cancel_futures=True)
            self._stack.callback(pool.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map[Argument](
        self, function: Callable[[Argument], Any], tasks: Iterable[Argument]
    ) -> Iterator[tuple[Argument, Any]]:
        """Each task with its result, or its WorkerLostError, in the order that they finish."""
        tasks = iter(tasks)
        running: dict[Future, Argument] = {}
        finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        while True:
            for task in islice(tasks, IN_FLIGHT - len(running)):
                # As a partial, since Dask would search plain arguments for its own objects.
                future = self._executor.submit(partial(self._call, function, task, self._timeout_s))
                running[future] = task
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=0.5)  # Windows lets Ctrl-C end only a timed wait
            except queue.Empty:
                continue
            yield running.pop(future), self._result(future)

    def _result(self, future: Future) -> Any:
        try:
            return future.result()
        except self._losses:
            return WorkerLostError("the cluster lost each worker that took it")
        except CancelledError:
            raise ConnectionError("the scheduler went away") from None

    def _connect(self, address: str) -> Executor:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise MissingExtraError("--scheduler", "dask") from None
        try:
            client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler answers at {address}: {error}") from error
        self._losses = (KilledWorker,)
        self._stack.callback(client.close)
        return client.get_executor(pure=False)
