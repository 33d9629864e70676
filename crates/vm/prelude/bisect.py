"""Binary search in sorted sequences. The natives come to `_boundary` for whatever takes script code."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

__all__ = ["insort", "insort_left", "insort_right"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _boundary(
    items: list, wanted: object, low: int, high: int | None, key: Callable | None, after: bool
) -> int:
    if low < 0:
        raise ValueError("lo must be non-negative")
    if high is None:
        high = len(items)
    while low < high:
        probe = (low + high) >> 1
        rank = items[probe] if key is None else key(items[probe])
        if not wanted < rank if after else rank < wanted:
            low = probe + 1
        else:
            high = probe
    return low


def insort_left(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


insort = insort_right
