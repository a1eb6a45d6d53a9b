"""One run: do what is left, and store each result as it comes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from venule.cohort.execution.job import Job
from venule.cohort.execution.keeping import drop, keep
from venule.cohort.execution.pool import Dispatcher
from venule.cohort.execution.tasks import Outcome, Task, failure
from venule.cohort.execution.work import attempt, result
from venule.cohort.execution.worker import WorkerLostError
from venule.cohort.store import Input, Store
from venule.cohort.store.paths import REPORT, remove_outputs
from venule.reasons import Blank

Progress = Callable[[str, int, int], None]  # the step, how many are done, and of how many


@dataclass(frozen=True)
class Run:
    store: Store
    job: Job
    inputs: Sequence[Input]
    tasks: list[Task]  # those of the inputs that are left
    dispatcher: Dispatcher
    progress: Progress

    def outcomes(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task]
    ) -> Iterator[tuple[Task, Outcome]]:
        """Each task with what came of it, in the order that they finish."""
        for task, outcome in self.dispatcher.map(partial(attempt, work=work), tasks):
            if isinstance(outcome, WorkerLostError):
                outcome = failure(task, Blank("worker_lost", f"{outcome}, twice"))
            yield task, outcome


def execute(run: Run) -> None:
    store, total = run.store, len(run.inputs)
    for name in set(store.names()) - {each.name for each in run.inputs}:
        remove_outputs(store.folder, name, [REPORT])  # the report is sent to others
    store.set_inputs(run.inputs, {task.name for task in run.tasks})
    store.commit()
    reused = total - len(run.tasks)
    run.progress("Analysing", reused, total)
    for done, (task, outcome) in enumerate(run.outcomes(result, run.tasks), reused + 1):
        keep(store, task, outcome)
        run.progress("Analysing", done, total)
    _drop_old_names(store)
    store.commit()


def _drop_old_names(store: Store) -> None:
    """A photograph that was renamed leaves nothing under its old name, nor does a lost file."""
    current = store.photographs()
    present = {"", *current.values()}
    for name, photograph in store.analysed().items():
        if name not in current and photograph in present:
            drop(store, name)
