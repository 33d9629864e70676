"""What the compiler calls for `match`, `with`, `async for`, `type` and `class`."""

from __future__ import annotations

__all__ = []

# In `case int(n)`, the one positional pattern matches the subject itself.
_MATCH_THEMSELVES = (bool, bytes, dict, float, frozenset, int, list, set, str, tuple)
_SCALARS = (str, bytes, int, float, type(None))
_MISSING = []


def is_sequence(subject: object, length: int, open_ended: bool) -> bool:
    """Tell whether a sequence pattern of this length fits."""
    if not isinstance(subject, (list, tuple, range)) and not _is_other_sequence(type(subject)):
        return False
    return len(subject) >= length if open_ended else len(subject) == length


def _is_other_sequence(kind: type) -> bool:
    known = ("collections.deque", "collections.abc.Sequence", "array.array")
    return kind not in _SCALARS and any(
        f"{base.__module__}.{base.__name__}" in known for base in kind.__mro__
    )


def is_mapping(subject: object) -> bool:
    """Tell whether a mapping pattern applies."""
    if isinstance(subject, dict):
        return True
    return not isinstance(subject, _SCALARS) and hasattr(subject, "keys") and hasattr(subject, "__getitem__")


def other_entries(subject: dict, keys: tuple) -> dict:
    """Give what `**rest` captures."""
    return {key: subject[key] for key in subject.keys() if key not in keys}


def attributes(subject: object, cls: type, names: tuple) -> list | None:
    """Give the values that a class pattern's arguments match, or None if one is missing.

    A positional argument has None for its name.
    """
    order = getattr(cls, "__match_args__", None)
    if order is None:
        order = (None,) if issubclass(cls, _MATCH_THEMSELVES) else ()
    given = names.count(None)
    if given > len(order):
        plural = "" if len(order) == 1 else "s"
        raise TypeError(
            f"{cls.__name__}() accepts {len(order)} positional sub-pattern{plural} ({given} given)"
        )
    values = []
    for name in (*order[:given], *names[given:]):
        value = subject if name is None else getattr(subject, name, _MISSING)
        if value is _MISSING:
            return None
        values.append(value)
    return values


def not_a_manager(value: object, is_async: int) -> TypeError:
    """Make the error for a `with` on something that has no `__enter__`."""
    protocol = "asynchronous context manager" if is_async else "context manager"
    return TypeError(f"'{type(value).__name__}' object does not support the {protocol} protocol")


def async_iterator(source: object) -> object:
    """Start an `async for`."""
    if not hasattr(source, "__aiter__"):
        raise TypeError(f"'async for' requires an object with __aiter__ method, got {type(source).__name__}")
    return source.__aiter__()


def unevaluated_alias(name: str, failure: BaseException | None) -> object:
    """Stand in for a `type` alias that is generic, or whose value can't be worked out yet."""
    from typing import TypeVar

    if failure is not None and not isinstance(failure, (NameError, TypeError, AttributeError)):
        raise failure
    alias = TypeVar(name)
    alias._sign = ""
    return alias


def ignore_parameters(cls: type, parameters: object) -> type:
    """The `__class_getitem__` of `class Name[T]`."""
    return cls


def check_reassigned(cls: type, name: str) -> None:
    """Refuse an enumeration whose body gave `name` two values."""
    if name in vars(cls).get("_member_map_", ()):
        raise TypeError(f"{name!r} already defined")
