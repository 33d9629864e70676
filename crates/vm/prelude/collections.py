"""Specialised containers. The larger ones are compiled when they are first named."""

from __future__ import annotations

__all__ = [
    "ChainMap",
    "Counter",
    "OrderedDict",
    "UserDict",
    "UserList",
    "defaultdict",
    "namedtuple",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from _counter import Counter
    from _mappings import ChainMap, OrderedDict, UserDict, UserList
    from _named_tuple import namedtuple


def __getattr__(name: str) -> object:
    if name == "Counter":
        import _counter as home
    elif name == "namedtuple":
        import _named_tuple as home
    else:
        import _mappings as home
    return getattr(home, name)


class defaultdict(dict):
    """A dict that makes the value of a missing key."""

    def __init__(self, default_factory: Callable | None = None, /, *args: object, **kwargs: object) -> None:
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        self.default_factory = default_factory
        if args or kwargs:
            dict.update(self, *args, **kwargs)

    def __missing__(self, key: object) -> object:
        factory = self.default_factory
        if factory is None:
            raise KeyError(key)
        value = self[key] = factory()
        return value

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.default_factory!r}, {dict.copy(self)!r})"

    def copy(self) -> defaultdict:
        return type(self)(self.default_factory, self)

    def __or__(self, other: dict) -> defaultdict:
        if not isinstance(other, dict):
            return NotImplemented
        return type(self)(self.default_factory, {**self, **other})

    def __ror__(self, other: dict) -> defaultdict:
        if not isinstance(other, dict):
            return NotImplemented
        return type(self)(self.default_factory, {**other, **self})
