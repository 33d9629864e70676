"""Pools of workers, whose tool calls, HTTP requests and sleeps overlap. Only one computes at a time."""

from __future__ import annotations

from builtins import TimeoutError
from collections import deque, namedtuple

from _workers import notify, start, wait_until

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

__all__ = [
    "ALL_COMPLETED",
    "FIRST_COMPLETED",
    "FIRST_EXCEPTION",
    "CancelledError",
    "Executor",
    "Future",
    "InvalidStateError",
    "ProcessPoolExecutor",
    "ThreadPoolExecutor",
    "TimeoutError",
    "as_completed",
    "wait",
]

ALL_COMPLETED = "ALL_COMPLETED"
FIRST_COMPLETED = "FIRST_COMPLETED"
FIRST_EXCEPTION = "FIRST_EXCEPTION"

_DoneAndNotDone = namedtuple("DoneAndNotDoneFutures", "done not_done")


class CancelledError(Exception):
    pass


class InvalidStateError(Exception):
    pass


class Future:
    def __init__(self) -> None:
        self._state = "pending"
        self._result = self._exception = None
        self._callbacks = []

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __repr__(self) -> str:
        return f"<Future state={self._state}>"

    def running(self) -> bool:
        return self._state == "running"

    def done(self) -> bool:
        return self._state in ("finished", "cancelled")

    def cancelled(self) -> bool:
        return self._state == "cancelled"

    def cancel(self) -> bool:
        if self._state == "pending":
            self._settle("cancelled", None, None)
        return self.cancelled()

    def exception(self, timeout: float | None = None) -> BaseException | None:
        if not wait_until(self.done, timeout):
            raise TimeoutError
        if self.cancelled():
            raise CancelledError
        return self._exception

    def result(self, timeout: float | None = None) -> object:
        if self.exception(timeout) is not None:
            raise self._exception
        return self._result

    def set_result(self, result: object) -> None:
        self._settle("finished", result, None)

    def set_exception(self, exception: BaseException) -> None:
        self._settle("finished", None, exception)

    def add_done_callback(self, fn: Callable) -> None:
        if self.done():
            self._call_back(fn)
        else:
            self._callbacks.append(fn)

    def _call_back(self, callback: Callable) -> None:
        try:
            callback(self)
        except Exception:
            import traceback

            traceback.print_exc()

    def _settle(self, state: str, result: object, exception: BaseException | None) -> None:
        if self.done():
            raise InvalidStateError(f"{self._state}: {self!r}")
        self._state, self._result, self._exception = state, result, exception
        notify()
        for callback in self._callbacks:
            self._call_back(callback)

    def _run(self, job: Callable) -> None:
        if self._state != "pending":
            return
        self._state = "running"
        try:
            result = job()
        except BaseException as error:
            self.set_exception(error)
        else:
            self.set_result(result)


class Executor:
    def map(
        self, fn: Callable, *iterables: Iterable, timeout: float | None = None, chunksize: int = 1
    ) -> Iterator:
        return _results(deque([self.submit(fn, *row) for row in zip(*iterables)]), timeout)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """A subclass stops its workers here."""

    def __enter__(self) -> Executor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()


def _results(futures: deque, timeout: float | None) -> Iterator:
    try:
        while futures:
            yield futures.popleft().result(timeout)
    finally:
        for future in futures:
            future.cancel()


class ThreadPoolExecutor(Executor):
    def __init__(
        self,
        max_workers: int | None = None,
        thread_name_prefix: str = "",
        initializer: Callable | None = None,
        initargs: tuple = (),
    ) -> None:
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        self._max_workers = max_workers or 8
        self._queue = deque()
        self._busy = 0
        self._is_shut = False
        if initializer is not None:
            initializer(*initargs)

    def submit(self, fn: Callable, /, *args: object, **kwargs: object) -> Future:
        if self._is_shut:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future = Future()
        self._queue.append((future, lambda: fn(*args, **kwargs)))
        if self._busy < self._max_workers:
            self._busy += 1
            start(self._work)
        return future

    def _work(self) -> None:
        try:
            while self._queue:
                future, job = self._queue.popleft()
                future._run(job)
        finally:
            self._busy -= 1

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_shut = True
        for future, _ in list(self._queue) if cancel_futures else ():
            future.cancel()
        if wait:
            wait_until(lambda: not self._busy)


class ProcessPoolExecutor(ThreadPoolExecutor):
    def __init__(self, *args: object, **kwargs: object) -> None:
        raise NotImplementedError("a script is one process: use ThreadPoolExecutor")


def as_completed(fs: Iterable[Future], timeout: float | None = None) -> Iterator[Future]:
    futures, finished = dict.fromkeys(fs), deque()
    for future in futures:
        future.add_done_callback(finished.append)
    for given in range(len(futures)):
        if not wait_until(lambda: finished, timeout):
            raise TimeoutError(f"{len(futures) - given} (of {len(futures)}) futures unfinished")
        yield finished.popleft()


def wait(fs: Iterable[Future], timeout: float | None = None, return_when: str = ALL_COMPLETED) -> tuple:
    if return_when not in (ALL_COMPLETED, FIRST_COMPLETED, FIRST_EXCEPTION):
        raise ValueError(f"Invalid return condition: {return_when!r}")
    futures, done, decisive = set(fs), set(), []

    def note(future: Future) -> None:
        done.add(future)
        if return_when == FIRST_COMPLETED or (
            return_when == FIRST_EXCEPTION and future._exception is not None
        ):
            decisive.append(future)

    for future in futures:
        future.add_done_callback(note)
    wait_until(lambda: decisive or len(done) == len(futures), timeout)
    return _DoneAndNotDone(set(done), futures - done)
