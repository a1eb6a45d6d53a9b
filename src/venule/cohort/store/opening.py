"""Opening a result folder: to read it, for one run alone, or for reviewers side by side."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from venule.cohort.store.database import Store
from venule.cohort.store.paths import CORRECTED_MASKS_FOLDER, STAGING_FOLDER, STORE_FILE
from venule.cohort.store.schema import bring_up_to_date
from venule.errors import RunStoppedError, UsageError
from venule.io.files import SCRATCH_PATTERN

LOCK_FILE = ".venule-lock"
LITTER = {LOCK_FILE, ".DS_Store", "Thumbs.db", "desktop.ini"}
MOMENT_S = 2  # an idle review takes the lock for a millisecond each second
PATIENCE_S = 600  # for another process's transaction


def is_result_folder(path: Path) -> bool:
    return os.path.isfile(path / STORE_FILE)  # noqa: PTH113  (False where access is denied, too)


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """A folder's store, also while a run is writing to it. The folder stays as it is."""
    _check_is_ours(folder)
    with _connected(folder, in_place=False) as store:
        yield store


@contextmanager
def writing(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """A folder's store, for this run alone. A wrong call leaves no new folder behind."""
    if not create:
        _check_is_ours(folder)
    new = not is_result_folder(folder)
    made = _claim(folder) if new else []
    wrong_call = False
    try:
        with _stopping_at_disk_faults(), ExitStack() as stack:
            stack.enter_context(_locked(folder / LOCK_FILE, "BEGIN EXCLUSIVE", timeout_s=MOMENT_S))
            store = stack.enter_context(_connected(folder, in_place=True))
            _sweep(folder)
            stack.callback(_sweep, folder)
            try:
                yield store
            except UsageError:
                wrong_call = new and not store.has_results()
                raise
    finally:
        if wrong_call:
            for name in (STORE_FILE, LOCK_FILE):
                (folder / name).unlink()
            with suppress(OSError):
                for each in made:
                    each.rmdir()


@contextmanager
def reviewing(folder: Path) -> Iterator[Store]:
    """A folder's store, shared with other reviewers. No run can write to it meanwhile."""
    _check_is_ours(folder)
    with (
        _stopping_at_disk_faults(),
        _locked(folder / LOCK_FILE, "BEGIN", "SELECT * FROM sqlite_master"),
        _connected(folder, in_place=True) as store,
    ):
        yield store
        store.commit()


@contextmanager
def one_at_a_time(store: Store, work: str) -> Iterator[None]:
    """Wait for other reviewers to finish this kind of work, and keep theirs waiting."""
    store.commit()
    with _locked(store.folder / f".venule-{work}-lock", "BEGIN EXCLUSIVE", timeout_s=PATIENCE_S):
        try:
            yield
        finally:
            store.commit()


def _check_is_ours(folder: Path) -> None:
    if not is_result_folder(folder):
        raise UsageError(f"{folder} is no result folder: it has no {STORE_FILE}")


@contextmanager
def _connected(folder: Path, *, in_place: bool) -> Iterator[Store]:
    with closing(sqlite3.connect(folder / STORE_FILE, timeout=PATIENCE_S)) as database:
        try:
            bring_up_to_date(database, folder, in_place=in_place)
            yield Store(folder, database)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{folder / STORE_FILE} is damaged: {error}") from error


@contextmanager
def _stopping_at_disk_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise RunStoppedError(
            f"the run stopped: {error}. What had finished is kept, and the same command goes on"
        ) from error


def _claim(folder: Path) -> list[Path]:
    """Make a new or an empty folder ours, and return the folders that this made."""
    try:
        made = [each for each in (folder, *folder.parents) if not each.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        others = sorted({entry.name for entry in folder.iterdir()} - LITTER)
    except OSError as error:
        raise UsageError(f"{folder} cannot be the result folder: {error.strerror}") from error
    if others and STORE_FILE not in others:
        raise UsageError(
            f"{folder} holds files that venule did not write, such as {others[0]}. "
            "Give a new or an empty folder"
        )
    return made


@contextmanager
def _locked(path: Path, *statements: str, timeout_s: float = 0) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process however that dies."""
    with closing(sqlite3.connect(path, timeout=timeout_s)) as lock:
        try:
            for statement in ("PRAGMA journal_mode = OFF", *statements):
                lock.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise UsageError(
                f"another run of venule, or a review that is saving, is using {path.parent}"
            ) from None
        yield


def _sweep(folder: Path) -> None:
    """Remove what a broken run left half-written."""
    shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)
    for place in (folder, folder / "report", folder / CORRECTED_MASKS_FOLDER):
        for scratch in place.glob(SCRATCH_PATTERN):
            scratch.unlink()
