"""Tasks that overlap their tool calls. There are no threads, sockets or subprocesses in it."""

from __future__ import annotations

from builtins import TimeoutError

import _host
from _event_loop import (
    CancelledError,
    Future,
    InvalidStateError,
    Task,
    all_tasks,
    create_task,
    current_task,
    ensure_future,
    get_event_loop,
    get_running_loop,
    iscoroutine,
    run,
    sleep,
    to_thread,
)
from _task_sharing import (
    BoundedSemaphore,
    Condition,
    Event,
    LifoQueue,
    Lock,
    PriorityQueue,
    Queue,
    QueueEmpty,
    QueueFull,
    Semaphore,
)
from _task_waiting import (
    ALL_COMPLETED,
    FIRST_COMPLETED,
    FIRST_EXCEPTION,
    TaskGroup,
    Timeout,
    as_completed,
    gather,
    shield,
    timeout,
    timeout_at,
    wait,
    wait_for,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "ALL_COMPLETED",
    "BoundedSemaphore",
    "CancelledError",
    "Condition",
    "Event",
    "FIRST_COMPLETED",
    "FIRST_EXCEPTION",
    "Future",
    "InvalidStateError",
    "LifoQueue",
    "Lock",
    "PriorityQueue",
    "Queue",
    "QueueEmpty",
    "QueueFull",
    "Semaphore",
    "Task",
    "TaskGroup",
    "Timeout",
    "TimeoutError",
    "all_tasks",
    "as_completed",
    "create_task",
    "current_task",
    "ensure_future",
    "gather",
    "get_event_loop",
    "get_running_loop",
    "iscoroutine",
    "iscoroutinefunction",
    "isfuture",
    "new_event_loop",
    "run",
    "set_event_loop",
    "shield",
    "sleep",
    "timeout",
    "timeout_at",
    "to_thread",
    "wait",
    "wait_for",
]

new_event_loop = get_event_loop


def set_event_loop(loop: Any) -> None:
    if loop is not None and loop is not get_event_loop():
        raise TypeError("there is one event loop, which asyncio.get_event_loop() gives")


def isfuture(value: Any) -> bool:
    return isinstance(value, Future)


def iscoroutinefunction(function: Any) -> bool:
    return _host.is_coroutine_function(function)
