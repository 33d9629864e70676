"""Locks, events and queues for tasks. Each serves its waiters in the order of their arrival."""

from __future__ import annotations

from _event_loop import CancelledError, Future, wake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class _Line:
    """Tasks that wait their turn."""

    def __init__(self) -> None:
        self._places = {}

    async def join(self, pass_on: Callable) -> None:
        """Wait for a turn. One that comes too late, for a cancelled task, is given to `pass_on`."""
        place = Future()
        self._places[place] = None
        try:
            await place
        except CancelledError:
            self._places.pop(place, None)
            if place.done() and not place.cancelled():
                pass_on()
            raise

    def serve(self) -> bool:
        """Give a turn to the first in line, and say whether anyone was."""
        while self._places:
            place = next(iter(self._places))
            del self._places[place]
            if not place.done():
                place.set_result(None)
                return True
        return False

    def serve_all(self) -> None:
        for place in self._places:
            wake(place)
        self._places = {}


class Semaphore:
    def __init__(self, value: int = 1) -> None:
        if value < 0:
            raise ValueError("Semaphore initial value must be >= 0")
        self._value = value
        self._line = _Line()

    def locked(self) -> bool:
        return self._value == 0

    async def acquire(self) -> bool:
        if self._value > 0:
            self._value -= 1
        else:
            await self._line.join(self._free)
        return True

    def release(self) -> None:
        self._free()

    def _free(self) -> None:
        if not self._line.serve():
            self._value += 1

    async def __aenter__(self) -> None:
        await self.acquire()

    async def __aexit__(self, *exception: Any) -> None:
        self.release()


class BoundedSemaphore(Semaphore):
    def __init__(self, value: int = 1) -> None:
        super().__init__(value)
        self._bound = value

    def release(self) -> None:
        if self._value >= self._bound:
            raise ValueError("BoundedSemaphore released too many times")
        self._free()


class Lock(Semaphore):
    def __init__(self) -> None:
        super().__init__(1)

    def release(self) -> None:
        if not self.locked():
            raise RuntimeError("Lock is not acquired.")
        self._free()


class Event:
    def __init__(self) -> None:
        self._set = False
        self._line = _Line()

    def is_set(self) -> bool:
        return self._set

    def set(self) -> None:
        self._set = True
        self._line.serve_all()

    def clear(self) -> None:
        self._set = False

    async def wait(self) -> bool:
        if not self._set:
            await self._line.join(self.is_set)
        return True


class Condition:
    def __init__(self, lock: Lock | None = None) -> None:
        self._lock = Lock() if lock is None else lock
        self._line = _Line()
        self.acquire = self._lock.acquire
        self.release = self._lock.release
        self.locked = self._lock.locked

    async def __aenter__(self) -> None:
        await self.acquire()

    async def __aexit__(self, *exception: Any) -> None:
        self.release()

    async def wait(self) -> bool:
        self._check_held("wait")
        self.release()
        try:
            await self._line.join(self._line.serve)
        finally:
            await self.acquire()
        return True

    async def wait_for(self, predicate: Callable) -> Any:
        while not (result := predicate()):
            await self.wait()
        return result

    def notify(self, n: int = 1) -> None:
        self._check_held("notify")
        for _ in range(n):
            if not self._line.serve():
                break

    def notify_all(self) -> None:
        self._check_held("notify")
        self._line.serve_all()

    def _check_held(self, action: str) -> None:
        if not self.locked():
            raise RuntimeError(f"cannot {action} on un-acquired lock")


class QueueEmpty(Exception):
    pass


class QueueFull(Exception):
    pass


class Queue:
    def __init__(self, maxsize: int = 0) -> None:
        self.maxsize = maxsize
        self._items = self._container()
        self._getters = _Line()
        self._putters = _Line()
        self._unfinished = 0
        self._joiners = _Line()

    def __class_getitem__(cls, item: Any) -> type:
        return cls

    def _container(self) -> Any:
        from collections import deque

        return deque()

    def _store(self, item: Any) -> None:
        self._items.append(item)

    def _take(self) -> Any:
        return self._items.popleft()

    def qsize(self) -> int:
        return len(self._items)

    def empty(self) -> bool:
        return not self._items

    def full(self) -> bool:
        return 0 < self.maxsize <= len(self._items)

    def put_nowait(self, item: Any) -> None:
        if self.full():
            raise QueueFull
        self._store(item)
        self._unfinished += 1
        self._getters.serve()

    def get_nowait(self) -> Any:
        if self.empty():
            raise QueueEmpty
        self._putters.serve()
        return self._take()

    async def put(self, item: Any) -> None:
        while self.full():
            await self._putters.join(self._putters.serve)
        self.put_nowait(item)

    async def get(self) -> Any:
        while self.empty():
            await self._getters.join(self._getters.serve)
        return self.get_nowait()

    def task_done(self) -> None:
        if self._unfinished == 0:
            raise ValueError("task_done() called too many times")
        self._unfinished -= 1
        if self._unfinished == 0:
            self._joiners.serve_all()

    async def join(self) -> None:
        if self._unfinished:
            await self._joiners.join(self.empty)


class LifoQueue(Queue):
    def _take(self) -> Any:
        return self._items.pop()


class PriorityQueue(Queue):
    def _container(self) -> list:
        return []

    def _store(self, item: Any) -> None:
        import heapq

        heapq.heappush(self._items, item)

    def _take(self) -> Any:
        import heapq

        return heapq.heappop(self._items)
