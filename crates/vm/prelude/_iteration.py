"""The iteration builtins, where they have to call script code."""

from __future__ import annotations

from _containers import sort_by, steps

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator


def map(function: Callable, /, *iterables: Iterable) -> Iterator:
    """Applies a function to the items of the iterables, lazily."""
    if len(iterables) == 1:
        return _map_one(function, steps(iterables[0]))
    if not iterables:
        raise TypeError("map() must have at least two arguments.")
    return _map_many(function, zip(*iterables))


def _map_one(function: Callable, items: Iterator) -> Iterator:
    try:
        for item in items:
            yield function(item)
    except StopIteration:
        return


def _map_many(function: Callable, rows: Iterator) -> Iterator:
    for row in rows:
        yield function(*row)


def filter(function: Callable | None, iterable: Iterable, /) -> Iterator:
    """Keeps the items that the function accepts, lazily."""
    if function is None:
        return (item for item in iterable if item)
    return (item for item in iterable if function(item))


def enumerate_(iterable: Iterable, start: int = 0) -> Iterator:
    return _numbered(steps(iterable), start)


def _numbered(items: Iterator, number: int) -> Iterator:
    for item in items:
        yield number, item
        number += 1


def zip_(iterables: tuple, strict: bool = False) -> Iterator:
    sources = [steps(iterable) for iterable in iterables]
    return _paired(*sources) if len(sources) == 2 and not strict else _zipped(sources, strict)


def _paired(firsts: Iterator, seconds: Iterator) -> Iterator:
    for first in firsts:
        second = next(seconds, _paired)
        if second is _paired:
            return
        yield first, second


def _zipped(sources: list, strict: bool) -> Iterator:
    while sources:
        row = []
        for source in sources:
            item = next(source, sources)
            if item is sources:
                if strict:
                    _require_all_spent(sources, len(row))
                return
            row.append(item)
        yield tuple(row)


def _require_all_spent(sources: list, spent: int) -> None:
    position, how = spent, "shorter"
    if spent == 0:
        how = "longer"
        for position in range(1, len(sources)):
            if next(sources[position], sources) is not sources:
                break
        else:
            return
    earlier = "argument 1" if position == 1 else f"arguments 1-{position}"
    raise ValueError(f"zip() argument {position + 1} is {how} than {earlier}")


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
