"""Stores of the host's own, and their test kit."""

from __future__ import annotations

import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import _native


class StoreConflict(_native.Error):
    """What `Store.append` raises when the journal has another length than the batch expects."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What one call of `Store.append` writes."""

    at: int
    """How many records the journal must hold already."""
    records: Sequence[str]
    head: str
    """The run's new head: a short, signed summary."""
    durable: bool
    """Whether the write must reach the disk before the call returns."""


class Store(abc.ABC):
    """Durable state, shared by every runtime and process that is given it. It only keeps text.

    Its methods are called from many threads at once. Each acts within one tenant, and must show nothing of
    another's. `check_store` tests an implementation.
    """

    @abc.abstractmethod
    def append(self, tenant: str, run: str, batch: Batch) -> None:
        """Adds records to a run's journal and replaces its head, all or nothing. A batch at 0 creates the run.

        It must raise `StoreConflict` unless the journal holds exactly `batch.at` records: that is what
        keeps two processes from continuing one run.
        """

    @abc.abstractmethod
    def load(self, tenant: str, run: str) -> tuple[str, Sequence[str]] | None:
        """A run's head and its records in order, as of one moment."""

    def head(self, tenant: str, run: str) -> str | None:
        """A run's head alone. The default loads the whole run."""
        loaded = self.load(tenant, run)
        return None if loaded is None else loaded[0]

    @abc.abstractmethod
    def heads(self, tenant: str) -> Sequence[str]:
        """The head of every run, oldest first."""

    @abc.abstractmethod
    def remove(self, tenant: str, run: str) -> None:
        """Deletes a run with its records."""

    @abc.abstractmethod
    def claim(self, tenant: str, run: str) -> Callable[[], object] | None:
        """Takes the lock of that name and gives the function that releases it, or `None` if it is taken.

        Any thread may call that function. The lock must also go when its process dies, since that is how a
        killed run is told from a live one.
        """

    @abc.abstractmethod
    def get(self, tenant: str, table: str, key: str) -> str | None:
        """The value under `key` in a table. The runtime names the tables; there are a handful."""

    @abc.abstractmethod
    def set(self, tenant: str, table: str, key: str, value: str | None) -> None:
        """Sets the value under `key` durably, or with `None` deletes it."""

    @abc.abstractmethod
    def keys(self, tenant: str, table: str, prefix: str) -> Sequence[str]:
        """The keys of a table that start with `prefix`, in the order of their bytes in UTF-8."""

    @abc.abstractmethod
    def size(self, tenant: str, table: str) -> int:
        """The bytes that a table's keys and values add up to in UTF-8."""


def check_store(connect: Callable[[], Store]) -> None:
    """Puts a store through all that the runtime relies on. An `AssertionError` names each rule that it breaks.

    `connect` is called several times, and must give stores over the same data, as two processes would have.
    The checks use tenants whose names start with `check-`, and delete what they wrote. They can't show that a
    write survives a power cut, or that a claim ends with its process.
    """
    if broken := _native.check_store(lambda: Adapted(connect())):
        raise AssertionError(broken)


class Adapted:
    """A store in the form that the native side takes."""

    def __init__(self, store: Store) -> None:
        if not isinstance(store, Store):
            raise TypeError(f"a store is an instance of a subclass of tidegate.Store, not {store!r}")
        self._store = store
        self.load, self.head, self.heads = store.load, store.head, store.heads
        self.get, self.keys, self.size = store.get, store.keys, store.size

    def append(self, tenant: str, run: str, at: int, records: list[str], head: str, durable: bool) -> bool:
        try:
            _done(self._store.append(tenant, run, Batch(at=at, records=records, head=head, durable=durable)))
        except StoreConflict:
            return False
        return True

    def remove(self, tenant: str, run: str) -> None:
        _done(self._store.remove(tenant, run))

    def set(self, tenant: str, table: str, key: str, value: str | None) -> None:
        _done(self._store.set(tenant, table, key, value))

    def claim(self, tenant: str, run: str) -> Callable[[], object] | None:
        release = self._store.claim(tenant, run)
        if release is not None and not callable(release):
            raise TypeError(f"it must give a function that releases the lock, or None, not {release!r}")
        return release


def _done(result: object) -> None:
    """A `False` or a coroutine would stand for a write that didn't happen."""
    if result is not None:
        raise TypeError(f"it must do its work and return None, not {result!r}")
