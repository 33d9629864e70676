"""Priority queues kept in lists. Pushing and popping are native."""

from __future__ import annotations

from _containers import settle

__all__ = ["heapify", "merge", "nlargest", "nsmallest"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator


def heapify(heap: list, /) -> None:
    """Rearranges a list into a heap."""
    if not isinstance(heap, list):
        raise TypeError(f"heapify() argument must be list, not {type(heap).__name__}")
    for position in range(len(heap) // 2 - 1, -1, -1):
        settle(heap, position)


def nsmallest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


class _Descending:
    def __init__(self, rank: object) -> None:
        self.rank = rank

    def __lt__(self, other: _Descending) -> bool:
        return other.rank < self.rank

    def __eq__(self, other: _Descending) -> bool:
        return other.rank == self.rank


def merge(*iterables: Iterable, key: Callable | None = None, reverse: bool = False) -> Iterator:
    """Merges sorted iterables, lazily. Ties go to the earlier iterable."""
    from heapq import heappop, heappush

    sources = [iter(iterable) for iterable in iterables]
    heads = []

    def refill(number: int) -> bool:
        item = next(sources[number], heads)
        if item is heads:
            return False
        rank = item if key is None else key(item)
        heappush(heads, (_Descending(rank) if reverse else rank, number, item))
        return True

    # Tested here, and not only in `refill`, so that an empty result has the labels of its sources.
    if not sum([refill(number) for number in range(len(sources))]):
        return
    while heads:
        _, number, item = heappop(heads)
        yield item
        refill(number)
