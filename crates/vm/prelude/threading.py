"""The locks that the workers of a `ThreadPoolExecutor` share."""

from __future__ import annotations

from _workers import notify, running, wait_until

__all__ = ["BoundedSemaphore", "Event", "Lock", "RLock", "Semaphore", "get_ident"]


def get_ident() -> int:
    return running() + 1


class _Guard:
    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _take(self, blocking: bool, timeout: float | None) -> bool:
        if not wait_until(lambda: self._free, timeout if blocking else 0):
            return False
        self._free -= 1
        return True


class Lock(_Guard):
    def __init__(self) -> None:
        self._free = 1

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        return self._take(blocking, None if timeout == -1 else timeout)

    def release(self) -> None:
        if self._free:
            raise RuntimeError("release unlocked lock")
        self._free = 1
        notify()

    def locked(self) -> bool:
        return not self._free


class RLock(Lock):
    _owner, _depth = None, 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._owner != running() and not super().acquire(blocking, timeout):
            return False
        self._owner, self._depth = running(), self._depth + 1
        return True

    def release(self) -> None:
        if self._owner != running():
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1
        if not self._depth:
            self._owner = None
            super().release()


class Semaphore(_Guard):
    def __init__(self, value: int = 1) -> None:
        if value < 0:
            raise ValueError("semaphore initial value must be >= 0")
        self._free = self._initial = value

    def acquire(self, blocking: bool = True, timeout: float | None = None) -> bool:
        return self._take(blocking, timeout)

    def release(self, n: int = 1) -> None:
        self._free += n
        notify()


class BoundedSemaphore(Semaphore):
    def release(self, n: int = 1) -> None:
        if self._free + n > self._initial:
            raise ValueError("Semaphore released too many times")
        super().release(n)


class Event:
    _is_set = False

    def is_set(self) -> bool:
        return self._is_set

    def set(self) -> None:
        self._is_set = True
        notify()

    def clear(self) -> None:
        self._is_set = False

    def wait(self, timeout: float | None = None) -> bool:
        return wait_until(self.is_set, timeout)
