"""Shallow and deep copies."""

from __future__ import annotations

from _containers import blank_instance

__all__ = ["copy", "deepcopy", "replace"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ATOMS = frozenset([str, int, float, bool, bytes, type(None)])


def copy(x: object) -> object:
    """A new object that holds the same items and attributes."""
    if isinstance(x, type) or type(x) in (tuple, frozenset):
        return x
    if hasattr(x, "__copy__"):
        return x.__copy__()
    return _rebuilt(x, lambda part: part, {})


def deepcopy(x: object, memo: dict | None = None) -> object:
    """A copy of an object and of all that it holds. What was shared stays shared."""
    kind = type(x)
    if kind in _ATOMS or isinstance(x, type):
        return x
    if memo is None:
        memo = {}
    identity = id(x)
    if identity in memo:
        return memo[identity]
    # An original that was collected could pass its identity on to a new object.
    memo.setdefault("originals", []).append(x)
    if kind is dict:
        twin = memo[identity] = {}
        for key, value in x.items():
            twin[key if type(key) is str else deepcopy(key, memo)] = deepcopy(value, memo)
    elif kind is list:
        twin = memo[identity] = []
        for item in x:
            twin.append(deepcopy(item, memo))
    elif hasattr(x, "__deepcopy__"):
        twin = memo[identity] = x.__deepcopy__(memo)
    else:
        twin = _rebuilt(x, lambda part: deepcopy(part, memo), memo)
    return twin


def _rebuilt(original: object, convert: Callable, memo: dict) -> object:
    kind = type(original)
    if isinstance(original, (tuple, frozenset)):
        base = tuple if isinstance(original, tuple) else frozenset
        parts = [convert(item) for item in original]
        return memo.setdefault(id(original), base(parts) if kind is base else base.__new__(kind, parts))
    twin = bytearray(original) if kind is bytearray else blank_instance(original)
    if twin is None:
        return original
    memo[id(original)] = twin
    for name, value in list(getattr(original, "__dict__", {}).items()):
        object.__setattr__(twin, name, convert(value))
    if isinstance(original, dict):
        dict.update(twin, [(convert(key), convert(value)) for key, value in dict.items(original)])
    elif isinstance(original, set):
        set.update(twin, [convert(item) for item in original])
    elif isinstance(original, list):
        list.extend(twin, [convert(item) for item in list.copy(original)])
    elif hasattr(original, "maxlen") and hasattr(original, "appendleft"):
        twin.extend([convert(item) for item in original])
    return twin


def replace(obj: object, /, **changes: object) -> object:
    """A named tuple or dataclass instance with some fields changed."""
    if hasattr(obj, "_replace"):
        return obj._replace(**changes)
    if not hasattr(type(obj), "__replace__"):
        raise TypeError("replace() should be called on dataclass instances")
    return obj.__replace__(**changes)
