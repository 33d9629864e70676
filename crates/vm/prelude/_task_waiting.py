"""Waiting for several things at once, or for a limited time."""

from __future__ import annotations

from _event_loop import (
    CancelledError,
    Future,
    Task,
    cancellation,
    create_task,
    current_task,
    ensure_future,
    get_event_loop,
    get_running_loop,
    wake,
)
from _host import unlabelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

FIRST_COMPLETED = "FIRST_COMPLETED"
FIRST_EXCEPTION = "FIRST_EXCEPTION"
ALL_COMPLETED = "ALL_COMPLETED"


class _Gathering(Future):
    def __init__(self, children: list, return_exceptions: bool) -> None:
        super().__init__()
        self._children = children
        self._return_exceptions = return_exceptions
        self._left = len(children)
        self._cancellation = None
        for child in children:
            child.add_done_callback(self._collect)
        if not children:
            self.set_result([])

    def cancel(self, msg: Any = None) -> bool:
        if self.done() or not any([child.cancel(msg) for child in self._children]):
            return False
        self._cancellation = cancellation(msg)
        return True

    def _collect(self, child: Future) -> None:
        # That a child has ended says nothing of the others: its outcome alone has its labels.
        self = unlabelled(self)
        self._left -= 1
        if self.done():
            return
        if not self._return_exceptions and child._exception is not None:
            self.set_exception(child._exception)
        elif self._left == 0 and self._cancellation is not None:
            self.set_exception(self._cancellation)
        elif self._left == 0:
            self.set_result([_outcome(each) for each in self._children])


def _outcome(future: Future) -> Any:
    return future._result if future._exception is None else future._exception


def gather(*awaitables: Any, return_exceptions: bool = False) -> Future:
    return _Gathering([ensure_future(each) for each in awaitables], return_exceptions)


def shield(awaitable: Any) -> Future:
    outer = Future()

    def pass_on(inner: Future) -> None:
        if not outer.done():
            outer._settle(inner._state, inner._result, inner._exception)

    ensure_future(awaitable).add_done_callback(pass_on)
    return outer


async def wait(fs: Iterable, *, timeout: float | None = None, return_when: str = ALL_COMPLETED) -> tuple:
    if return_when not in (FIRST_COMPLETED, FIRST_EXCEPTION, ALL_COMPLETED):
        raise ValueError(f"Invalid return_when value: {return_when}")
    futures = [ensure_future(each) for each in fs]
    if not futures:
        raise ValueError("Set of Tasks/Futures is empty.")
    enough = Future()
    left = len(futures)

    def count(future: Future) -> None:
        nonlocal left
        left -= 1
        failed = future._exception is not None and not future.cancelled()
        if left == 0 or return_when == FIRST_COMPLETED or (failed and return_when == FIRST_EXCEPTION):
            wake(enough)

    timer = None if timeout is None else get_running_loop().call_later(timeout, wake, enough)
    for future in futures:
        future.add_done_callback(count)
    try:
        await enough
    finally:
        if timer is not None:
            timer.cancel()
        for future in futures:
            future.remove_done_callback(count)
    return {each for each in futures if each.done()}, {each for each in futures if not each.done()}


class _Completions:
    """What `as_completed` gives: awaitables of results for `for`, and the tasks themselves for `async for`."""

    def __init__(self, futures: list, timeout: float | None) -> None:
        self._slots = [Future() for _ in futures]
        self._filled = 0
        self._taken = 0
        self._timer = None
        if timeout is not None and futures:
            self._timer = get_event_loop().call_later(timeout, self._expire)
        for future in futures:
            future.add_done_callback(self._arrive)

    def _arrive(self, future: Future) -> None:
        if self._filled < len(self._slots):
            self._slots[self._filled].set_result(future)
            self._filled += 1
        if self._filled == len(self._slots) and self._timer is not None:
            self._timer.cancel()

    def _expire(self) -> None:
        for slot in self._slots[self._filled :]:
            slot.set_exception(TimeoutError())
        self._filled = len(self._slots)

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if self._taken == len(self._slots):
            raise StopIteration
        self._taken += 1
        return _result_in(self._slots[self._taken - 1])

    def __aiter__(self) -> _Completions:
        return self

    async def __anext__(self) -> Future:
        if self._taken == len(self._slots):
            raise StopAsyncIteration
        self._taken += 1
        return await shield(self._slots[self._taken - 1])


async def _result_in(slot: Future) -> Any:
    return (await shield(slot)).result()


def as_completed(fs: Iterable, *, timeout: float | None = None) -> _Completions:
    return _Completions([ensure_future(each) for each in fs], timeout)


class Timeout:
    """Cancels the block that it guards when the time is up, and raises `TimeoutError` in its place."""

    def __init__(self, when: float | None, *, _delay: float | None = None) -> None:
        # A delay is kept as such, so that the usual timeout never reads the clock.
        self._when = when
        self._delay = _delay
        self._timer = None
        self._task = None
        self._expired = False

    def expired(self) -> bool:
        return self._expired

    def reschedule(self, when: float | None) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None if when is None else get_running_loop().call_at(when, self._expire)

    def _expire(self) -> None:
        self._expired = True
        self._task.cancel()

    async def __aenter__(self) -> Timeout:
        self._task = current_task()
        self._earlier_cancels = self._task.cancelling()
        if self._delay is None:
            self.reschedule(self._when)
        else:
            self._timer = get_running_loop().call_later(self._delay, self._expire)
        return self

    async def __aexit__(self, kind: type | None, error: BaseException | None, traceback: Any) -> None:
        self.reschedule(None)
        if (
            self._expired
            and self._task.uncancel() <= self._earlier_cancels
            and isinstance(error, CancelledError)
        ):
            raise TimeoutError from error


def timeout(delay: float | None) -> Timeout:
    return Timeout(None, _delay=delay)


def timeout_at(when: float | None) -> Timeout:
    return Timeout(when)


async def wait_for(fut: Any, timeout: float | None) -> Any:
    async with Timeout(None, _delay=timeout):
        return await fut


class TaskGroup:
    """Waits for its tasks at the end of the block. The first failure cancels the others."""

    def __init__(self) -> None:
        self._parent = None
        self._tasks = {}
        self._errors = []
        self._aborting = False
        self._interrupted_parent = False
        self._emptied = None

    async def __aenter__(self) -> TaskGroup:
        if self._parent is not None:
            raise RuntimeError("this TaskGroup has already been entered")
        self._parent = current_task()
        return self

    def create_task(self, coro: Any, *, name: str | None = None) -> Task:
        if self._parent is None or self._aborting or (self._emptied is not None and not self._tasks):
            raise RuntimeError("this TaskGroup is not active: create tasks inside its `async with` block")
        task = create_task(coro, name=name)
        self._tasks[task] = None
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: Task) -> None:
        del self._tasks[task]
        if task._exception is not None and not task.cancelled():
            self._errors.append(task._exception)
            if self._emptied is None and not self._aborting:
                self._interrupted_parent = self._parent.cancel()
            self._abort()
        if self._emptied is not None and not self._tasks:
            wake(self._emptied)

    def _abort(self) -> None:
        if not self._aborting:
            self._aborting = True
            for task in self._tasks:
                task.cancel()

    async def __aexit__(self, kind: type | None, error: BaseException | None, traceback: Any) -> None:
        self._emptied = Future()
        if error is not None:
            self._abort()
        cancelled = None
        while self._tasks:
            self._emptied = Future()
            try:
                await self._emptied
            except CancelledError as interruption:
                cancelled = interruption
                self._abort()
        if self._interrupted_parent:
            self._parent.uncancel()
        if isinstance(error, (SystemExit, KeyboardInterrupt)):
            return
        if error is not None and not isinstance(error, CancelledError):
            self._errors.append(error)
        if self._errors:
            raise ExceptionGroup("unhandled errors in a TaskGroup", self._errors) from None
        if cancelled is not None:
            raise cancelled
