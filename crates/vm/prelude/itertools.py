"""Building blocks for lazy iteration. All but `tee` are native."""

from __future__ import annotations

from _containers import steps

__all__ = ["tee"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_SPENT = object()


def tee(iterable: Iterable, n: int = 2, /) -> tuple:
    from collections import deque

    if n < 0:
        raise ValueError("n must be >= 0")
    items = steps(iterable)
    backlogs = [deque() for _ in range(n)]

    def branch(own: deque) -> Iterator:
        while True:
            if not own:
                item = next(items, _SPENT)
                if item is _SPENT:
                    return
                for backlog in backlogs:
                    backlog.append(item)
            yield own.popleft()

    return tuple([branch(backlog) for backlog in backlogs])
