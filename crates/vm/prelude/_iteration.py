"""The iteration builtins, where they have to call script code."""

from __future__ import annotations

from _containers import sort_by, steps

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator


def add(a: object, b: object) -> object:
    return a + b


def are_equal(a: object, b: object) -> bool:
    return bool(a == b)


def reversed_(sequence: object) -> Iterator:
    if isinstance(sequence, type):
        if hasattr(sequence, "__class_iter__"):
            return reversed(list(sequence))
    elif getattr(sequence, "__reversed__", None) is not None:
        return sequence.__reversed__()
    elif hasattr(sequence, "__getitem__") and hasattr(sequence, "__len__"):
        return (sequence[index] for index in range(len(sequence) - 1, -1, -1))
    raise TypeError(f"'{type(sequence).__name__}' object is not reversible")


def add_up(items: Iterable, total: object) -> object:
    for item in items:
        total = total + item
    return total


def extend(target: list, items: Iterator) -> None:
    """One item at a time, since the generator may look at the list, or raise."""
    for item in items:
        list.append(target, item)
    # The list's length depends on where the generator ended, even if it gave nothing.
    list.extend(target, ())


def any_true(items: Iterable) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_true(items: Iterable) -> bool:
    for item in items:
        if not item:
            return False
    return True


def extreme(items: Iterable, key: Callable | None, largest: bool, default: tuple) -> object:
    """`min` or `max`. `default` is empty or holds the one value."""
    items = steps(items)
    for best in items:
        if key is not None:
            return _extreme_by(items, key, largest, best)
        if largest:
            for item in items:
                if item > best:
                    best = item
        else:
            for item in items:
                if item < best:
                    best = item
        return best
    if default:
        return default[0]
    raise ValueError(f"{'max' if largest else 'min'}() arg is an empty sequence")


def _extreme_by(items: Iterator, key: Callable, largest: bool, best: object) -> object:
    best_rank = key(best)
    for item in items:
        rank = key(item)
        if rank > best_rank if largest else rank < best_rank:
            best = item
            best_rank = rank
    return best


def sorted_by(iterable: Iterable, key: Callable | None, reverse: bool) -> list:
    items = list(iterable)
    return sort_by(items, items if key is None else [key(item) for item in items], reverse)


def sort_in_place(target: list, key: Callable | None, reverse: bool) -> None:
    ordered = sorted_by(target, key, reverse)
    if len(ordered) != len(target):
        raise ValueError("list modified during sort")
    target[:] = ordered
