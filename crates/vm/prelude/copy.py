"""Shallow and deep copies."""

from __future__ import annotations

from _containers import blank_instance, copy_tree
from _objects import allocate, bind

__all__ = ["Error", "copy", "deepcopy", "replace"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ATOMS = frozenset([str, int, float, bool, bytes, type(None)])


class Error(Exception):
    pass


def copy(x: object) -> object:
    """A new object that holds the same items and attributes."""
    kind = type(x)
    if kind is dict or kind is list or kind is set:
        return x.copy()
    if kind in _ATOMS or kind is tuple or kind is frozenset or isinstance(x, type):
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
        twin = copy_tree(x, _ATOMS)
        if twin is not _ATOMS:
            return twin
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
    elif kind.__name__ == "method" and hasattr(x, "__func__"):
        twin = memo[identity] = bind(x.__func__, deepcopy(x.__self__, memo))
    else:
        twin = _rebuilt(x, lambda part: deepcopy(part, memo), memo)
    return twin


def _rebuilt(original: object, convert: Callable, memo: dict) -> object:
    kind = type(original)
    if hasattr(kind, "__reduce__") or hasattr(kind, "__reduce_ex__"):
        return _from_recipe(original, convert, memo)
    if isinstance(original, (tuple, frozenset)):
        base = tuple if isinstance(original, tuple) else frozenset
        parts = [convert(item) for item in original]
        is_same = kind is base and all(part is item for part, item in zip(parts, original))
        if is_same or id(original) in memo:
            return memo.get(id(original), original)
        twin = allocate(kind, base(parts))
    elif isinstance(original, BaseException):
        twin = allocate(kind, convert(original.args))
        for name in ("errno", "strerror", "filename") if isinstance(original, OSError) else ():
            if getattr(original, name) is not None:
                setattr(twin, name, getattr(original, name))
    else:
        twin = bytearray(original) if kind is bytearray else blank_instance(original)
    if twin is None:
        return original
    memo[id(original)] = twin
    state = (
        original.__getstate__() if hasattr(kind, "__getstate__") else dict(getattr(original, "__dict__", ()))
    )
    _restore(twin, state, convert)
    if isinstance(original, dict):
        dict.update(twin, [(convert(key), convert(value)) for key, value in dict.items(original)])
    elif isinstance(original, set):
        set.update(twin, [convert(item) for item in original])
    elif isinstance(original, list):
        list.extend(twin, [convert(item) for item in list.copy(original)])
    elif hasattr(original, "maxlen") and hasattr(original, "appendleft"):
        twin.extend([convert(item) for item in original])
    return twin


def _restore(twin: object, state: object, convert: Callable) -> None:
    if state is not None and hasattr(type(twin), "__setstate__"):
        twin.__setstate__(convert(state))
    else:
        for name, value in (state or {}).items():
            object.__setattr__(twin, name, convert(value))


def _from_recipe(original: object, convert: Callable, memo: dict) -> object:
    recipe = original.__reduce_ex__(4) if hasattr(original, "__reduce_ex__") else original.__reduce__()
    if isinstance(recipe, str):
        return original
    make, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
    twin = memo[id(original)] = make(*[convert(argument) for argument in arguments])
    _restore(twin, state, convert)
    for item in items or ():
        twin.append(convert(item))
    for key, value in pairs or ():
        twin[convert(key)] = convert(value)
    return twin


def replace(obj: object, /, **changes: object) -> object:
    """A copy with some fields changed."""
    if hasattr(type(obj), "__replace__"):
        return obj.__replace__(**changes)
    if any(base.__module__ == "datetime" for base in type(obj).__mro__):
        return obj.replace(**changes)
    if hasattr(obj, "_replace"):
        return obj._replace(**changes)
    if not hasattr(type(obj), "__replace__"):
        raise TypeError("replace() should be called on dataclass instances")
    return obj.__replace__(**changes)
