"""The queues that the workers of a `ThreadPoolExecutor` share."""

from __future__ import annotations

from collections import deque

from _workers import notify, wait_until

__all__ = ["Empty", "Full", "LifoQueue", "PriorityQueue", "Queue", "SimpleQueue"]


class Empty(Exception):
    pass


class Full(Exception):
    pass


def _patience(block: bool, timeout: float | None) -> float | None:
    if block and timeout is not None and timeout < 0:
        raise ValueError("'timeout' must be a non-negative number")
    return timeout if block else 0


class Queue:
    _store = deque

    def __init__(self, maxsize: int = 0) -> None:
        self.maxsize, self.queue, self.unfinished_tasks = maxsize, self._store(), 0

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def _put(self, item: object) -> None:
        self.queue.append(item)

    def _get(self) -> object:
        return self.queue.popleft()

    def qsize(self) -> int:
        return len(self.queue)

    def empty(self) -> bool:
        return not self.queue

    def full(self) -> bool:
        return 0 < self.maxsize <= len(self.queue)

    def put(self, item: object, block: bool = True, timeout: float | None = None) -> None:
        if not wait_until(lambda: not self.full(), _patience(block, timeout)):
            raise Full
        self._put(item)
        self.unfinished_tasks += 1
        notify()

    def get(self, block: bool = True, timeout: float | None = None) -> object:
        if not wait_until(self.qsize, _patience(block, timeout)):
            raise Empty
        notify()
        return self._get()

    def put_nowait(self, item: object) -> None:
        self.put(item, False)

    def get_nowait(self) -> object:
        return self.get(False)

    def task_done(self) -> None:
        if not self.unfinished_tasks:
            raise ValueError("task_done() called too many times")
        self.unfinished_tasks -= 1
        notify()

    def join(self) -> None:
        wait_until(lambda: not self.unfinished_tasks)


class SimpleQueue(Queue):
    pass


class LifoQueue(Queue):
    _store = list

    def _get(self) -> object:
        return self.queue.pop()


class PriorityQueue(Queue):
    _store = list

    def _put(self, item: object) -> None:
        from heapq import heappush

        heappush(self.queue, item)

    def _get(self) -> object:
        from heapq import heappop

        return heappop(self.queue)
