"""Binary search in sorted sequences."""

from __future__ import annotations

__all__ = ["bisect", "bisect_left", "bisect_right", "insort", "insort_left", "insort_right"]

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


def bisect_left(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> int:
    return _boundary(a, x, lo, hi, key, False)


def bisect_right(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> int:
    return _boundary(a, x, lo, hi, key, True)


def insort_left(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> None:
    a.insert(_boundary(a, x if key is None else key(x), lo, hi, key, False), x)


def insort_right(
    a: list, x: object, lo: int = 0, hi: int | None = None, *, key: Callable | None = None
) -> None:
    a.insert(_boundary(a, x if key is None else key(x), lo, hi, key, True), x)


bisect = bisect_right
insort = insort_right
