"""The less common classes of `collections`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence

from _containers import move_last_to_front, move_to_end

__all__ = []


def _move_to_end(self: dict, key: object, last: bool) -> None:
    value = dict.pop(self, key)
    if last:
        dict.__setitem__(self, key, value)
    else:
        dict.__setitem__(self, key, value)
        move_last_to_front(self)


class OrderedDict(dict):
    """A dict whose order can be changed, and counts in comparisons."""

    # Unlike a dict, it stores through a subclass's `__setitem__`.

    def __init__(self, other: object = (), /, **kwargs: object) -> None:
        OrderedDict.update(self, other, **kwargs)

    def update(self, other: object = (), /, **kwargs: object) -> None:
        (dict.update if type(self) is OrderedDict else MutableMapping.update)(self, other, **kwargs)

    def setdefault(self, key: object, default: object = None) -> object:
        if key in self:
            return self[key]
        self[key] = default
        return default

    def __ior__(self, other: object) -> OrderedDict:
        self.update(other)
        return self

    def __ror__(self, other: dict) -> OrderedDict:
        return type(self)({**other, **self}) if isinstance(other, dict) else NotImplemented

    move_to_end = move_to_end

    def popitem(self, last: bool = True) -> tuple:
        if not self:
            raise KeyError("dictionary is empty")
        if last:
            return dict.popitem(self)
        key = next(iter(self))
        return key, dict.pop(self, key)

    def copy(self) -> OrderedDict:
        return type(self)(self)

    def __or__(self, other: dict) -> OrderedDict:
        return type(self)({**self, **other}) if isinstance(other, dict) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if isinstance(other, dict) and dict.__len__(self) != dict.__len__(other):
            return False
        if isinstance(other, OrderedDict):
            return list(self.items()) == list(other.items())
        return dict.copy(self) == other

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items()) or ''})"


class ChainMap(MutableMapping):
    """Several mappings read as one. Changes go to the first."""

    def __init__(self, *maps: dict) -> None:
        self.maps = list(maps) or [{}]

    def __missing__(self, key: object) -> object:
        raise KeyError(key)

    def __getitem__(self, key: object) -> object:
        for layer in self.maps:
            try:
                return layer[key]
            except KeyError:
                continue
        return self.__missing__(key)

    def __setitem__(self, key: object, value: object) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def __contains__(self, key: object) -> bool:
        return any(key in layer for layer in self.maps)

    def __iter__(self) -> Iterator:
        return iter({key: None for layer in self.maps[::-1] for key in layer})

    def __len__(self) -> int:
        return len(set(self))

    def __bool__(self) -> bool:
        return any(self.maps)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({repr(self.maps)[1:-1]})"

    def __or__(self, other: dict) -> ChainMap:
        if not hasattr(other, "keys"):
            return NotImplemented
        merged = self.copy()
        merged |= other
        return merged

    def __ror__(self, other: dict) -> ChainMap:
        return type(self)({**other, **self}) if hasattr(other, "keys") else NotImplemented

    @classmethod
    def fromkeys(cls, iterable: Iterable, value: object = None, /) -> ChainMap:
        return cls(dict.fromkeys(iterable, value))

    def __ior__(self, other: dict) -> ChainMap:
        self.maps[0].update(other)
        return self

    def get(self, key: object, default: object = None) -> object:
        return self[key] if key in self else default

    def pop(self, key: object, *default: object) -> object:
        if not default and key not in self.maps[0]:
            raise KeyError(f"Key not found in the first mapping: {key!r}")
        return self.maps[0].pop(key, *default)

    def popitem(self) -> tuple:
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    def copy(self) -> ChainMap:
        return (
            self.parents.new_child(self.maps[0].copy()) if self.maps[1:] else type(self)(self.maps[0].copy())
        )

    __copy__ = copy

    def new_child(self, m: dict | None = None, **kwargs: object) -> ChainMap:
        front = {} if m is None else m
        if kwargs:
            front.update(kwargs)
        return type(self)(front, *self.maps)

    @property
    def parents(self) -> ChainMap:
        return type(self)(*self.maps[1:])


class _Wrapper:
    """What `UserDict` and `UserList` share: they pass everything on to `data`."""

    def __len__(self) -> int:
        return len(self.data)

    def __contains__(self, item: object) -> bool:
        return item in self.data

    def __setitem__(self, key: object, value: object) -> None:
        self.data[key] = value

    def __delitem__(self, key: object) -> None:
        del self.data[key]

    def __repr__(self) -> str:
        return repr(self.data)

    def copy(self) -> _Wrapper:
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            setattr(twin, name, value)
        twin.data = self.data.copy()
        return twin

    __copy__ = copy


def _inner(value: object) -> object:
    return value.data if isinstance(value, _Wrapper) else value


def _passed_on(name: str) -> object:
    return lambda self, *args, **options: getattr(self.data, name)(*args, **options)


def _emptied(entries: dict) -> dict:
    """An emptied copy keeps the labels of `entries`, which adding no items would not."""
    copy = entries.copy()
    copy.clear()
    return copy


class UserDict(_Wrapper, MutableMapping):
    """A base for mappings that keep their items in `data`."""

    def __init__(self, initial: object = None, /, **kwargs: object) -> None:
        entries = dict(() if initial is None else initial, **kwargs)
        self.data = _emptied(entries)
        self.update(entries)

    def __getitem__(self, key: object) -> object:
        if key not in self.data and hasattr(self, "__missing__"):
            return self.__missing__(key)
        return self.data[key]

    def __iter__(self) -> Iterator:
        return iter(self.data)

    def get(self, key: object, default: object = None) -> object:
        return self[key] if key in self else default

    @classmethod
    def fromkeys(cls, iterable: Iterable, value: object = None) -> UserDict:
        made, entries = cls(), dict.fromkeys(iterable, value)
        made.data.update(_emptied(entries))
        made.update(entries)
        return made

    def __or__(self, other: dict) -> UserDict:
        return (
            type(self)(self.data | _inner(other)) if isinstance(other, (dict, UserDict)) else NotImplemented
        )

    def __ror__(self, other: dict) -> UserDict:
        return type(self)(other | self.data) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: dict) -> UserDict:
        self.data.update(other)
        return self


class UserList(_Wrapper, MutableSequence):
    """A base for sequences that keep their items in `data`."""

    def __init__(self, initlist: Iterable | None = None) -> None:
        self.data = [] if initlist is None else list(_inner(initlist))

    def __getitem__(self, index: int | slice) -> object:
        return type(self)(self.data[index]) if isinstance(index, slice) else self.data[index]

    def __add__(self, other: Iterable) -> UserList:
        return type(self)([*self.data, *_inner(other)])

    def __radd__(self, other: Iterable) -> UserList:
        return type(self)([*other, *self.data])

    def __iadd__(self, other: Iterable) -> UserList:
        self.data += _inner(other)
        return self

    def __mul__(self, times: int) -> UserList:
        return type(self)(self.data * times)

    __rmul__ = __mul__

    def __imul__(self, times: int) -> UserList:
        self.data *= times
        return self

    def __eq__(self, other: object) -> bool:
        return self.data == _inner(other)

    def __lt__(self, other: object) -> bool:
        return self.data < _inner(other)

    def __le__(self, other: object) -> bool:
        return self.data <= _inner(other)

    def __gt__(self, other: object) -> bool:
        return self.data > _inner(other)

    def __ge__(self, other: object) -> bool:
        return self.data >= _inner(other)

    def extend(self, other: Iterable) -> None:
        self.data.extend(_inner(other))

    append = _passed_on("append")
    clear = _passed_on("clear")
    count = _passed_on("count")
    index = _passed_on("index")
    insert = _passed_on("insert")
    pop = _passed_on("pop")
    remove = _passed_on("remove")
    reverse = _passed_on("reverse")
    sort = _passed_on("sort")
