"""The interfaces of containers: for `isinstance`, and as bases that fill in the derived methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque

__all__ = [
    "AsyncGenerator",
    "AsyncIterable",
    "AsyncIterator",
    "Awaitable",
    "Callable",
    "Collection",
    "Container",
    "Coroutine",
    "Generator",
    "Hashable",
    "ItemsView",
    "Iterable",
    "Iterator",
    "KeysView",
    "Mapping",
    "MappingView",
    "MutableMapping",
    "MutableSequence",
    "MutableSet",
    "Reversible",
    "Sequence",
    "Set",
    "Sized",
    "ValuesView",
]

_ABSENT = object()
_UNHASHABLE = (list, dict, set, deque, bytearray, type({}.keys()), type({}.items()))


class _Interface(ABC):
    """Any class with the methods named in an interface's own `_methods` implements it."""

    @classmethod
    def __class_getitem__(cls, parameters: object) -> type:
        return cls

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        methods = vars(cls).get("_methods")
        has_all = methods is not None and all(getattr(other, name, None) is not None for name in methods)
        return has_all or NotImplemented


class Hashable(_Interface):
    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        if cls is not Hashable:
            return NotImplemented
        for base in other.__mro__:
            if base in _UNHASHABLE or "__hash__" in vars(base):
                return vars(base).get("__hash__") is not None
        return True

    @abstractmethod
    def __hash__(self) -> int: ...


class Callable(_Interface):
    _methods = ("__call__",)

    @abstractmethod
    def __call__(self, *args: object, **kwargs: object) -> object: ...

    @classmethod
    def __class_instancecheck__(cls, instance: object) -> bool:
        return callable(instance) if cls is Callable else cls in type(instance).__mro__


class Awaitable(_Interface):
    _methods = ("__await__",)

    @abstractmethod
    def __await__(self) -> Iterator: ...


class Coroutine(Awaitable):
    _methods = ("__await__", "send", "throw")


class AsyncIterable(_Interface):
    _methods = ("__aiter__",)

    @abstractmethod
    def __aiter__(self) -> AsyncIterator: ...


class AsyncIterator(AsyncIterable):
    _methods = ("__aiter__", "__anext__")

    @abstractmethod
    def __anext__(self) -> Awaitable: ...

    def __aiter__(self) -> AsyncIterator:
        return self


class AsyncGenerator(AsyncIterator):
    _methods = ("__anext__", "asend")


class Sized(_Interface):
    _methods = ("__len__",)

    @abstractmethod
    def __len__(self) -> int: ...


class Container(_Interface):
    _methods = ("__contains__",)

    @abstractmethod
    def __contains__(self, item: object) -> bool: ...


class Iterable(_Interface):
    _methods = ("__iter__",)

    @abstractmethod
    def __iter__(self) -> Iterator: ...


class Reversible(Iterable):
    _methods = ("__reversed__", "__iter__")

    @abstractmethod
    def __reversed__(self) -> Iterator: ...


class Iterator(Iterable):
    _methods = ("__iter__", "__next__")

    @abstractmethod
    def __next__(self) -> object: ...

    def __iter__(self) -> Iterator:
        return self


class Generator(Iterator):
    _methods = ("__iter__", "__next__", "send", "throw", "close")

    @abstractmethod
    def send(self, value: object) -> object: ...

    @abstractmethod
    def throw(self, error: BaseException) -> object: ...

    def __next__(self) -> object:
        return self.send(None)

    def close(self) -> None:
        try:
            self.throw(GeneratorExit)
        except (GeneratorExit, StopIteration):
            return
        raise RuntimeError("generator ignored GeneratorExit")


class Collection(Sized, Iterable, Container):
    _methods = ("__len__", "__iter__", "__contains__")


class Sequence(Collection, Reversible):
    @abstractmethod
    def __getitem__(self, index: int) -> object: ...

    def __iter__(self) -> Iterator:
        index = 0
        while True:
            try:
                item = self[index]
            except IndexError:
                return
            yield item
            index += 1

    def __reversed__(self) -> Iterator:
        return (self[index] for index in range(len(self) - 1, -1, -1))

    def __contains__(self, value: object) -> bool:
        return value in list(self)

    def index(self, value: object, *bounds: int) -> int:
        return list(self).index(value, *bounds)

    def count(self, value: object) -> int:
        return list(self).count(value)


class MutableSequence(Sequence):
    @abstractmethod
    def __setitem__(self, index: int, value: object) -> None: ...

    @abstractmethod
    def __delitem__(self, index: int) -> None: ...

    @abstractmethod
    def insert(self, index: int, value: object) -> None: ...

    def append(self, value: object) -> None:
        self.insert(len(self), value)

    def extend(self, values: Iterable) -> None:
        for value in list(values):
            self.append(value)

    def pop(self, index: int = -1) -> object:
        value = self[index]
        del self[index]
        return value

    def remove(self, value: object) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        for _ in range(len(self)):
            self.pop()

    def reverse(self) -> None:
        for index, value in enumerate(list(self)[::-1]):
            self[index] = value

    def __iadd__(self, values: Iterable) -> MutableSequence:
        self.extend(values)
        return self


class Set(Collection):
    @classmethod
    def _from_iterable(cls, items: Iterable) -> Set:
        return cls(items)

    def __le__(self, other: Set) -> bool:
        return all(item in other for item in self) if isinstance(other, Set) else NotImplemented

    def __ge__(self, other: Set) -> bool:
        return all(item in self for item in other) if isinstance(other, Set) else NotImplemented

    def __lt__(self, other: Set) -> bool:
        return len(self) < len(other) and self <= other if isinstance(other, Set) else NotImplemented

    def __gt__(self, other: Set) -> bool:
        return len(self) > len(other) and self >= other if isinstance(other, Set) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return len(self) == len(other) and self <= other if isinstance(other, Set) else NotImplemented

    def __and__(self, other: Iterable) -> Set:
        return self._from_iterable([item for item in other if item in self])

    def __or__(self, other: Iterable) -> Set:
        return self._from_iterable([*self, *other])

    def __sub__(self, other: Iterable) -> Set:
        other = list(other)
        return self._from_iterable([item for item in self if item not in other])

    def __rsub__(self, other: Iterable) -> Set:
        return self._from_iterable([item for item in other if item not in self])

    def __xor__(self, other: Iterable) -> Set:
        return (self - other) | self.__rsub__(other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def _hash(self) -> int:
        return hash(frozenset(self))

    def isdisjoint(self, other: Iterable) -> bool:
        return not any(item in self for item in other)


class MutableSet(Set):
    @abstractmethod
    def add(self, value: object) -> None: ...

    @abstractmethod
    def discard(self, value: object) -> None: ...

    def remove(self, value: object) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self) -> object:
        for value in self:
            self.discard(value)
            return value
        raise KeyError

    def clear(self) -> None:
        for value in list(self):
            self.discard(value)

    def __ior__(self, other: Iterable) -> MutableSet:
        for value in other:
            self.add(value)
        return self

    def __iand__(self, other: Iterable) -> MutableSet:
        return self.__isub__(self - other)

    def __ixor__(self, other: Iterable) -> MutableSet:
        for value in list(other if isinstance(other, Set) else self._from_iterable(other)):
            (self.discard if value in self else self.add)(value)
        return self

    def __isub__(self, other: Iterable) -> MutableSet:
        for value in list(other):
            self.discard(value)
        return self


class MappingView(Sized):
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping

    def __len__(self) -> int:
        return len(self._mapping)

    def __contains__(self, item: object) -> bool:
        return item in list(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._mapping!r})"

    @classmethod
    def _from_iterable(cls, items: Iterable) -> set:
        return set(items)


class KeysView(MappingView, Set):
    def __iter__(self) -> Iterator:
        return iter(self._mapping)

    def __contains__(self, key: object) -> bool:
        return key in self._mapping


class ItemsView(MappingView, Set):
    def __iter__(self) -> Iterator:
        return ((key, self._mapping[key]) for key in self._mapping)


class ValuesView(MappingView, Collection):
    def __iter__(self) -> Iterator:
        return (self._mapping[key] for key in self._mapping)


class Mapping(Collection):
    @abstractmethod
    def __getitem__(self, key: object) -> object: ...

    @abstractmethod
    def __iter__(self) -> Iterator: ...

    def get(self, key: object, default: object = None) -> object:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: object) -> bool:
        return Mapping.get(self, key, _ABSENT) is not _ABSENT

    def keys(self) -> KeysView:
        return KeysView(self)

    def items(self) -> ItemsView:
        return ItemsView(self)

    def values(self) -> ValuesView:
        return ValuesView(self)

    def __eq__(self, other: object) -> bool:
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented

    __reversed__ = None


class MutableMapping(Mapping):
    @abstractmethod
    def __setitem__(self, key: object, value: object) -> None: ...

    @abstractmethod
    def __delitem__(self, key: object) -> None: ...

    def pop(self, key: object, default: object = _ABSENT) -> object:
        try:
            value = self[key]
        except KeyError:
            if default is _ABSENT:
                raise
            return default
        del self[key]
        return value

    def popitem(self) -> tuple:
        for key in self:
            return key, self.pop(key)
        raise KeyError

    def clear(self) -> None:
        for key in list(self):
            del self[key]

    def update(self, other: object = (), /, **kwargs: object) -> None:
        pairs = [(key, other[key]) for key in other.keys()] if hasattr(other, "keys") else other
        for key, value in [*pairs, *kwargs.items()]:
            self[key] = value

    def setdefault(self, key: object, default: object = None) -> object:
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default

    def __ior__(self, other: object) -> MutableMapping:
        self.update(other)
        return self


for _interface, _builtins in (
    (Sequence, (tuple, str, bytes, range)),
    (MutableSequence, (list, deque, bytearray)),
    (Set, (frozenset,)),
    (MutableSet, (set,)),
    (MutableMapping, (dict,)),
    (Reversible, (dict, type({}.keys()), type({}.items()), type({}.values()))),
    (KeysView, (type({}.keys()),)),
    (ItemsView, (type({}.items()),)),
    (ValuesView, (type({}.values()),)),
    (Generator, (type(item for item in ()),)),
    (Iterator, (type(iter([])), type(enumerate([])), type(zip()), type(reversed([])))),
):
    for _builtin in _builtins:
        _interface.register(_builtin)
