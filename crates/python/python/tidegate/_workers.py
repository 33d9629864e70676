"""The threads on which tools and approvers run, and the event loop for async ones."""

from __future__ import annotations

import asyncio
import atexit
import concurrent.futures
import contextvars
import functools
import os
import threading
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from . import _native
from ._tools import explain

T = TypeVar("T")

Origin = tuple[contextvars.Context, asyncio.AbstractEventLoop | None]
"""The context variables of the call that began a run, and its event loop if it was awaited."""

_TICK = 0.01
_loop_lock = threading.Lock()


def start(first: _native.Job) -> None:
    """Starts a worker. It is a daemon, since a tool may never return."""
    threading.Thread(target=_serve, args=([first],), name="tidegate-worker", daemon=True).start()


def _serve(first: list[_native.Job]) -> None:
    # The job comes in a list, so that the thread doesn't keep it alive.
    job: _native.Job | None = first.pop()
    while job is not None:
        _perform(job)
        del job
        job = _native.next_job()


def _perform(job: _native.Job) -> None:
    try:
        handler, (context, loop), payload = job.unpack()
        context = context.copy()
        result = context.run(handler, payload, job)
        if hasattr(type(result), "__await__"):
            result = context.run(wait_for, result, loop, job)
        job.resolve(result)
    except BaseException as error:
        job.reject(explain(error))


def wait_for(awaitable: Awaitable[T], loop: asyncio.AbstractEventLoop | None, job: _native.Job) -> T:
    """Awaits on `loop`, or on a loop of our own, and cancels the task once the job is cancelled."""

    async def run() -> T:
        return await awaitable

    with _loop_lock:
        loop = loop or _background_loop()
    future = asyncio.run_coroutine_threadsafe(run(), loop)
    while not concurrent.futures.wait([future], _TICK).done:
        if job.cancelled:
            future.cancel()
            break
    return future.result()


@functools.cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """One loop for all blocking runs, so that a client bound to it lasts from call to call."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tidegate-loop", daemon=True).start()
    return loop


async def in_thread(work: Callable[[dict[str, Any], Origin], T], options: dict[str, Any]) -> T:
    """Does a blocking run on a thread of its own. Cancelling the task stops the run, and waits for that."""
    stop = _native.Cancel()
    origin = (contextvars.copy_context(), asyncio.get_running_loop())
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(origin[0].copy().run(work, {**options, "_awaited": stop}, origin))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="tidegate-run", daemon=True).start()
    try:
        return await asyncio.wrap_future(outcome)
    except asyncio.CancelledError:
        stop.cancel()
        await asyncio.gather(asyncio.wrap_future(outcome), return_exceptions=True)
        raise
    finally:
        stop.cancel()


def _after_fork() -> None:
    _native.after_fork()
    _native.forget_workers()
    _background_loop.cache_clear()


atexit.register(_native.shut_down)
os.register_at_fork(before=_native.before_fork, after_in_parent=_native.after_fork, after_in_child=_after_fork)
