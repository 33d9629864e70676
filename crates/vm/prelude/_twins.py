"""What container natives hand over to when they meet a script's `__eq__`, `__hash__` or `__lt__`."""

from __future__ import annotations

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_UNION, _INTERSECTION, _DIFFERENCE, _SYMMETRIC = range(4)


def unchanged(value: object) -> object:
    return value


def merge_sort(items: list, keys: list, reverse: bool) -> list:
    """Sorts by keys whose order is a script's `__lt__`."""
    order = list(range(len(items)))
    if reverse:
        order.reverse()
    order = _merged(order, keys)
    if reverse:
        order.reverse()
    return [items[index] for index in order]


def _merged(order: list, keys: list) -> list:
    if len(order) < 2:
        return order
    half = len(order) // 2
    left = _merged(order[:half], keys)
    right = _merged(order[half:], keys)
    merged = []
    taken = 0
    for index in right:
        while taken < half and not keys[index] < keys[left[taken]]:
            merged.append(left[taken])
            taken += 1
        merged.append(index)
    return merged + left[taken:]


def count_of(items: Iterable, wanted: object) -> int:
    return len([item for item in items if item is wanted or item == wanted])


def _position(items: list, wanted: object, start: int, stop: int) -> int | None:
    for position in range(start, stop):
        item = items[position]
        if item is wanted or item == wanted:
            return position
    return None


def index_of(items: list, wanted: object, start: int, stop: int) -> int:
    position = _position(items, wanted, start, stop)
    # An empty container of the same type raises the right error.
    return type(items)().index(wanted) if position is None else position


def remove_first(items: list, wanted: object) -> None:
    position = _position(items, wanted, 0, len(items))
    if position is None:
        type(items)().remove(wanted)
    del items[position]


def update_dict(target: dict, source: object, named: dict) -> None:
    if hasattr(source, "keys"):
        source = [(key, source[key]) for key in source.keys()]
    for position, pair in enumerate(source):
        if not hasattr(pair, "__iter__") and not hasattr(pair, "__getitem__"):
            raise TypeError(f"cannot convert dictionary update sequence element #{position} to a sequence")
        pair = tuple(pair)
        if len(pair) != 2:
            raise ValueError(
                f"dictionary update sequence element #{position} has length {len(pair)}; 2 is required"
            )
        dict.__setitem__(target, pair[0], pair[1])
    dict.update(target, named)


def absorb(target: dict, source: object, named: dict) -> dict:
    update_dict(target, source, named)
    return target


def from_keys(cls: type, keys: Iterable, value: object) -> dict:
    result = cls()
    for key in keys:
        result[key] = value
    return result


def change_set(result: object, operation: int, target: set, others: tuple) -> object:
    for other in others:
        other = {item for item in other}
        if operation == _INTERSECTION:
            for item in [item for item in target if item not in other]:
                target.discard(item)
            continue
        for item in other:
            if operation == _DIFFERENCE or (operation == _SYMMETRIC and item in target):
                target.discard(item)
            else:
                target.add(item)
    return result


def combine_sets(frozen: bool, operation: int, first: Iterable, others: tuple) -> set:
    result = {item for item in first}
    change_set(None, operation, result, others)
    return frozenset(result) if frozen else result


def leaves_none(operation: int, left: Iterable, right: Iterable) -> bool:
    return not combine_sets(False, operation, left, (right,))
