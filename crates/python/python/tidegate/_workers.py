"""The threads on which tools and approvers run, and the event loop for async ones."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import contextvars
import functools
import os
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from . import _native
from ._tools import explain

Origin = tuple[contextvars.Context, asyncio.AbstractEventLoop | None]
"""The context variables of the call that began a run, and its event loop if it was awaited."""

_loop_lock = threading.Lock()
_awaited: set[_native.Cancel] = set()
"""The handles of the runs that are being awaited."""


def start(first: _native.Job) -> None:
    """Starts a worker. It is a daemon, since a tool may never return."""
    threading.Thread(target=_serve, args=([first],), name="tidegate-worker", daemon=True).start()


def _serve(first: list[_native.Job]) -> None:
    # The job comes in a list, so that the thread doesn't keep it alive.
    job: _native.Job | None = first.pop()
    while job is not None:
        perform(job)
        del job
        job = _native.next_job()


def perform(job: _native.Job) -> None:
    """Calls a tool or an approver. What it gives to be awaited goes to an event loop, and holds no thread."""
    try:
        handler, (context, loop), payload = job.unpack()
        context = context.copy()
        result = context.run(handler, payload, job)
        if hasattr(type(result), "__await__"):
            with _loop_lock:
                loop = loop or _background_loop()
            task = context.run(asyncio.run_coroutine_threadsafe, _resolve_later(result, job), loop)
            job.on_cancel(task.cancel)
            task.add_done_callback(lambda _: job.reject("the call was cancelled"))
        else:
            job.resolve(result)
    except BaseException as error:
        job.reject(explain(error))


async def _resolve_later(result: Awaitable[object], job: _native.Job) -> None:
    try:
        job.resolve(await result)
    except Exception as error:
        job.reject(explain(error))


@functools.cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """One loop for all blocking runs, so that a client bound to it lasts from call to call."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tidegate-loop", daemon=True).start()
    return loop


@dataclass(frozen=True)
class Awaiter:
    """What the native side needs to start a run that is awaited."""

    options: dict[str, Any]
    origin: Origin
    stop: _native.Cancel
    deliver: Callable[[_native.Report | BaseException], None]


async def awaited(start: Callable[[Awaiter], None], options: dict[str, Any]) -> _native.Report:
    """Awaits the run that `start` begins. Cancelling the task stops the run, and waits for that."""
    stop, loop = _native.Cancel(), asyncio.get_running_loop()
    outcome: asyncio.Future[_native.Report | BaseException] = loop.create_future()

    def deliver(ending: _native.Report | BaseException) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has been closed, so nobody waits.
            loop.call_soon_threadsafe(outcome.set_result, ending)

    start(Awaiter(options, (contextvars.copy_context(), loop), stop, deliver))
    _awaited.add(stop)
    try:
        ending = await asyncio.shield(outcome)
    except asyncio.CancelledError:
        stop.cancel()
        await asyncio.shield(outcome)
        raise
    finally:
        stop.cancel()
        _awaited.discard(stop)
    if isinstance(ending, BaseException):
        raise ending
    return ending


def _shut_down() -> None:
    for stop in list(_awaited):
        stop.cancel()
    _native.shut_down()


def _after_fork() -> None:
    _native.after_fork()
    _native.forget_workers()
    _background_loop.cache_clear()
    _awaited.clear()


atexit.register(_shut_down)
os.register_at_fork(before=_native.before_fork, after_in_parent=_native.after_fork, after_in_child=_after_fork)
