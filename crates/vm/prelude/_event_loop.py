"""The event loop, futures, tasks and awaitable tool calls.

The loop holds no authority: it starts calls and timers through the gate, and knows them by their tickets.
Outcomes are delivered only when no task can run, which is what makes a run replayable.

When a task runs is timing, and labels nothing: only what it returns or raises has labels. All tasks share the
loop, so the loop must never take a label from one of them. It is therefore changed only through `unlabelled`
references, in methods that don't branch on anything of a task's.
"""

from __future__ import annotations

import _host
from _host import unlabelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any


class CancelledError(BaseException):
    pass


class InvalidStateError(Exception):
    pass


class Handle:
    """A callback that the loop will run, unless it is cancelled first."""

    def __init__(self, loop: EventLoop, callback: Callable, args: tuple, ticket: int | None = None) -> None:
        self._loop = loop
        self._callback = callback
        self._args = args
        self._ticket = ticket
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True
        if self._ticket is not None:
            self._loop._unwatch(self._ticket)
            _host.abandon(self._ticket, self._loop._closing)

    def cancelled(self) -> bool:
        return self._cancelled

    def _run(self) -> None:
        if not self._cancelled:
            self._callback(*self._args)


class EventLoop:
    def __init__(self) -> None:
        self._entry = _host.entry_number()
        self._ready = []
        self._waiting = {}
        self._tasks = {}
        self._task = None
        self._running = False
        self._closing = False
        # Lets a pool's workers go as far as they can, once there are any.
        self._before_waiting = None

    def call_soon(self, callback: Callable, *args: Any) -> Handle:
        loop = unlabelled(self)
        handle = Handle(loop, callback, args)
        loop._ready.append(handle)
        return handle

    def call_later(self, delay: float, callback: Callable, *args: Any) -> Handle:
        if delay <= 0:
            return self.call_soon(callback, *args)
        ticket = _host.start_timer(delay)
        return self._watch(ticket, _ring, ticket, callback, args)

    def call_at(self, when: float, callback: Callable, *args: Any) -> Handle:
        return self.call_later(when - self.time(), callback, *args)

    def time(self) -> float:
        return _host.monotonic_ns() / 1e9

    def create_future(self) -> Future:
        return Future()

    def create_task(self, coro: Any, *, name: str | None = None) -> Task:
        return Task(coro, name=name)

    def run_in_executor(self, executor: Any, func: Callable, *args: Any) -> Task:
        if executor is None:
            return Task(to_thread(func, *args))
        return Task(_outcome_of(executor.submit(func, *args)))

    def run_until_complete(self, future: Any) -> Any:
        if self._running:
            raise RuntimeError("This event loop is already running")
        future = ensure_future(future)
        self._set_state(True, False)
        try:
            while not future.done():
                self._turn()
            # A task made in the last step still gets its first.
            if self._ready:
                self._turn()
        finally:
            self._set_state(False, False)
        return future.result()

    def is_running(self) -> bool:
        return self._running

    def close(self) -> None:
        """Cancel the tasks that are left, and let them clean up."""
        if self._running:
            raise RuntimeError("Cannot close a running event loop")
        self._set_state(True, True)
        try:
            while self._tasks:
                for task in list(self._tasks.values()):
                    task.cancel()
                for task in list(self._tasks.values()):
                    while not task.done():
                        self._turn()
            for handle in list(self._waiting.values()):
                handle.cancel()
        finally:
            self._set_state(False, False)

    def _set_state(self, running: bool, closing: bool) -> None:
        loop = unlabelled(self)
        loop._running, loop._closing = unlabelled(running), unlabelled(closing)

    def _set_task(self, task: Task | None) -> None:
        unlabelled(self)._task = unlabelled(task)

    def _add_task(self, number: int, task: Task) -> None:
        unlabelled(self)._tasks[unlabelled(number)] = task

    def _remove_task(self, number: int) -> None:
        del unlabelled(self)._tasks[unlabelled(number)]

    def _watch(self, ticket: int, callback: Callable, *args: Any) -> Handle:
        loop = unlabelled(self)
        handle = loop._waiting[unlabelled(ticket)] = Handle(loop, callback, args, ticket)
        return handle

    def _unwatch(self, ticket: int) -> None:
        unlabelled(self)._waiting.pop(unlabelled(ticket), None)

    def _turn(self) -> None:
        loop = unlabelled(self)
        if not loop._ready and loop._before_waiting:
            loop._before_waiting()
        if not loop._ready:
            if not loop._waiting:
                raise RuntimeError(
                    "deadlock: every task waits for a lock, queue, event or task, and none can go on"
                )
            loop._ready.append(loop._waiting.pop(_host.wait()))
        batch = loop._ready
        loop._ready = []
        for handle in batch:
            handle._run()


def _ring(ticket: int, callback: Callable, args: tuple) -> None:
    _host.finish(ticket)
    callback(*args)


_loop = None


def get_event_loop() -> EventLoop:
    """The one loop. A session's next entry gets a new one, since a limit may have stopped the last anywhere."""
    global _loop
    if _loop is None or _loop._entry != _host.entry_number():
        _loop = EventLoop()
    return _loop


def _recover() -> None:
    global _loop
    _loop = None


def get_running_loop() -> EventLoop:
    loop = get_event_loop()
    if not loop._running:
        raise RuntimeError("no running event loop")
    return loop


class Future:
    def __init__(self) -> None:
        self._loop = get_event_loop()
        self._state = "pending"
        self._result = None
        self._exception = None
        self._callbacks = []

    def __class_getitem__(cls, item: Any) -> type:
        return cls

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._state}>"

    def __await__(self) -> Generator:
        if self._state == "pending":
            yield self
        return self.result()

    def get_loop(self) -> EventLoop:
        return self._loop

    def done(self) -> bool:
        return self._state != "pending"

    def cancelled(self) -> bool:
        return self._state == "cancelled"

    def result(self) -> Any:
        if self._state == "pending":
            raise InvalidStateError("Result is not set.")
        if self._exception is not None:
            raise self._exception
        return self._result

    def exception(self) -> BaseException | None:
        if self._state == "pending":
            raise InvalidStateError("Exception is not set.")
        if self._state == "cancelled":
            raise self._exception
        return self._exception

    def set_result(self, result: Any) -> None:
        self._settle("finished", result, None)

    def set_exception(self, exception: BaseException | type) -> None:
        self._settle("finished", None, exception() if isinstance(exception, type) else exception)

    def cancel(self, msg: Any = None) -> bool:
        if self.done():
            return False
        self._settle("cancelled", None, cancellation(msg))
        return True

    def add_done_callback(self, callback: Callable) -> None:
        if self.done():
            self._loop.call_soon(callback, self)
        else:
            self._callbacks.append(callback)

    def remove_done_callback(self, callback: Callable) -> int:
        before = len(self._callbacks)
        self._callbacks = [kept for kept in self._callbacks if kept != callback]
        return before - len(self._callbacks)

    def _settle(self, state: str, result: Any, exception: BaseException | None) -> None:
        if self._state != "pending":
            raise InvalidStateError("invalid state")
        self._state = state
        self._result = result
        self._exception = exception
        for callback in self._callbacks:
            self._loop.call_soon(callback, self)
        self._callbacks = []


def cancellation(message: Any) -> CancelledError:
    return CancelledError() if message is None else CancelledError(message)


def wake(future: Future, *_: Any) -> None:
    """Finish `future`, unless its waiter has given up."""
    if not future.done():
        future.set_result(None)


_tasks_made = 0


class Task(Future):
    def __init__(self, coro: Any, *, name: str | None = None) -> None:
        global _tasks_made
        super().__init__()
        _tasks_made += 1
        self._number = _tasks_made
        self._name = f"Task-{_tasks_made}" if name is None else str(name)
        self._coro = coro
        self._driver = self._drive()
        self._started = False
        self._awaited = None
        self._interruption = None
        self._cancel_requests = 0
        self._loop._add_task(self._number, self)
        self._loop.call_soon(self._step)

    def __repr__(self) -> str:
        return f"<Task {self._state} name={self._name!r}>"

    def get_name(self) -> str:
        return self._name

    def set_name(self, name: str) -> None:
        self._name = str(name)

    def get_coro(self) -> Any:
        return self._coro

    def set_result(self, result: Any) -> None:
        raise RuntimeError("Task does not support set_result operation")

    def set_exception(self, exception: BaseException | type) -> None:
        raise RuntimeError("Task does not support set_exception operation")

    def cancel(self, msg: Any = None) -> bool:
        if self.done():
            return False
        self._cancel_requests += 1
        if self._awaited is None or not self._awaited.cancel(msg):
            self._interruption = cancellation(msg)
        return True

    def cancelling(self) -> int:
        return self._cancel_requests

    def uncancel(self) -> int:
        self._cancel_requests = max(self._cancel_requests - 1, 0)
        return self._cancel_requests

    async def _drive(self) -> None:
        # The result is stored here, and not carried by a StopIteration, so that its labels stay out of the loop.
        try:
            result = await self._coro
        except CancelledError as error:
            self._settle("cancelled", None, error)
        except BaseException as error:
            self._settle("finished", None, error)
            if isinstance(error, (SystemExit, KeyboardInterrupt)):
                raise
        else:
            self._settle("finished", result, None)

    def _settle(self, state: str, result: Any, exception: BaseException | None) -> None:
        self._loop._remove_task(self._number)
        super()._settle(state, result, exception)

    def _step(self, _woken_by: Future | None = None) -> None:
        self = unlabelled(self)
        interruption = self._interruption
        self._awaited = self._interruption = None
        if interruption is not None and not self._started:
            if isinstance(self._coro, ToolCall):
                self._coro.close()
            self._settle("cancelled", None, interruption)
            return
        self._started = True
        self._loop._set_task(self)
        try:
            awaited = self._driver.send(None) if interruption is None else self._driver.throw(interruption)
        except StopIteration:
            return
        finally:
            self._loop._set_task(None)
        awaited = unlabelled(awaited)
        if isinstance(awaited, Future) and awaited is not self:
            self._awaited = awaited
            awaited.add_done_callback(self._step)
            if self._interruption is not None and awaited.cancel(*self._interruption.args):
                self._interruption = None
            return
        if awaited is not None:
            self._interruption = RuntimeError(f"Task cannot await {awaited!r}")
        self._loop.call_soon(self._step)


class ToolCall:
    """A tool or agent call made in async code. It reaches the gate when it is awaited."""

    def __init__(self, call: Any) -> None:
        self._call = call

    def __repr__(self) -> str:
        return repr(self._call)

    def __await__(self) -> Generator:
        loop = get_running_loop()
        ticket = _host.begin(self._call)
        arrival = Future()
        watch = loop._watch(ticket, wake, arrival)
        try:
            yield arrival
            arrival.result()
        except BaseException:
            watch.cancel()
            raise
        return _host.finish(ticket)

    def close(self) -> None:
        _host.discard(self._call)

    def _unawaited(self, *_: Any) -> Any:
        raise TypeError(f"{self._call!r} is not a result yet: in async code, write `await` before the call")

    __getitem__ = __iter__ = __len__ = __bool__ = __contains__ = _unawaited

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"{self._call!r} has no attribute {name!r}: in async code, write `await` before the call"
        )


def iscoroutine(value: Any) -> bool:
    return isinstance(value, ToolCall) or _host.is_coroutine(value)


def ensure_future(awaitable: Any) -> Future:
    return awaitable if isinstance(awaitable, Future) else Task(awaitable)


def create_task(coro: Any, *, name: str | None = None) -> Task:
    if callable(coro):
        raise TypeError(f"a coroutine was expected, got {coro!r}")
    return get_running_loop().create_task(coro, name=name)


def current_task() -> Task | None:
    return get_running_loop()._task


def all_tasks() -> set:
    return set(get_running_loop()._tasks.values())


async def to_thread(func: Callable, /, *args: Any, **kwargs: Any) -> Any:
    """There are no threads: `func` runs in the calling task."""
    await _Turn()
    result = func(*args, **kwargs)
    return await result if type(result) is ToolCall else result


async def _outcome_of(job: Any) -> Any:
    """Wait for a future of `concurrent.futures`."""
    ended = Future()
    job.add_done_callback(lambda _: wake(ended))
    await ended
    return job.result()


class _Turn:
    """Lets every other task that is ready take a step."""

    def __await__(self) -> Generator:
        yield None


async def sleep(delay: float, result: Any = None) -> Any:
    if delay <= 0:
        await _Turn()
        return result
    alarm = Future()
    timer = get_running_loop().call_later(delay, wake, alarm)
    try:
        await alarm
    finally:
        timer.cancel()
    return result


def run(main: Any, *, debug: bool | None = None) -> Any:
    loop = get_event_loop()
    if loop._running:
        raise RuntimeError("asyncio.run() cannot be called from a running event loop")
    if callable(main):
        raise ValueError(f"a coroutine was expected, got {main!r}")
    try:
        return loop.run_until_complete(main)
    finally:
        loop.close()
