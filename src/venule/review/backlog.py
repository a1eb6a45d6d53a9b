"""The changes that are stored, but that the tables and pictures do not show yet.

The list is in the store, so whichever review comes next finishes what a killed one left.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from venule.cohort.store import Store


def create(store: Store) -> None:
    store.database.execute(
        "CREATE TABLE IF NOT EXISTS review_backlog (id INTEGER PRIMARY KEY AUTOINCREMENT)"
    )


def add(store: Store) -> None:
    store.database.execute("INSERT INTO review_backlog DEFAULT VALUES")
    store.commit()


@contextmanager
def noting(store: Store) -> Iterator[None]:
    """Note a change before it is made, in case of a kill, and after, for a publisher at work."""
    add(store)
    yield
    add(store)


def latest(store: Store) -> int:
    """The mark of the latest change; 0 if all is current."""
    return store.database.execute("SELECT max(id) FROM review_backlog").fetchone()[0] or 0


def clear(store: Store, mark: int) -> None:
    store.database.execute("DELETE FROM review_backlog WHERE id <= ?", (mark,))
    store.commit()
