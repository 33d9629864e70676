"""Threads, which are workers as a pool's are, and the locks that workers share."""

from __future__ import annotations

from _workers import notify, running, start, wait_until

__all__ = ["BoundedSemaphore", "Event", "Lock", "RLock", "Semaphore", "Thread", "get_ident", "local"]


def get_ident() -> int:
    return running() + 1


class Thread:
    _made = 0

    def __init__(
        self,
        group: None = None,
        target: object = None,
        name: str | None = None,
        args: tuple = (),
        kwargs: dict | None = None,
        *,
        daemon: bool | None = None,
    ) -> None:
        if name is None:
            Thread._made += 1
            name = f"Thread-{Thread._made}" + (f" ({target.__name__})" if hasattr(target, "__name__") else "")
        self.name, self.daemon, self.ident = name, bool(daemon), None
        self._target, self._args, self._kwargs = target, args, kwargs or {}
        self._is_alive = False

    def run(self) -> None:
        if self._target is not None:
            self._target(*self._args, **self._kwargs)

    def start(self) -> None:
        if self.ident is not None:
            raise RuntimeError("threads can only be started once")
        start(self._live, self.daemon)

    def _live(self) -> None:
        self.ident, self._is_alive = get_ident(), True
        try:
            self.run()
        except SystemExit:
            pass
        except BaseException:
            import sys
            import traceback

            print(f"Exception in thread {self.name}:", file=sys.stderr)
            traceback.print_exc()
        self._is_alive = False

    def is_alive(self) -> bool:
        return self._is_alive

    def join(self, timeout: float | None = None) -> None:
        if self.ident is None:
            raise RuntimeError("cannot join thread before it is started")
        wait_until(lambda: not self._is_alive, timeout)


class local:
    """An object whose attributes each worker sets for itself."""

    def __init_subclass__(cls) -> None:
        raise TypeError("threading.local can't be a base here: set attributes on an instance of it")

    def __init__(self) -> None:
        object.__setattr__(self, "_values", {})

    def __getattr__(self, name: str) -> object:
        if (running(), name) not in self._values:
            raise AttributeError(f"'_thread._local' object has no attribute {name!r}")
        return self._values[running(), name]

    def __setattr__(self, name: str, value: object) -> None:
        self._values[running(), name] = value

    def __delattr__(self, name: str) -> None:
        self.__getattr__(name)
        del self._values[running(), name]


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
