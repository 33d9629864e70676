"""Small general-purpose classes, and names for builtin ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

__all__ = ["FunctionType", "GeneratorType", "LambdaType", "MappingProxyType", "NoneType", "SimpleNamespace"]

NoneType = type(None)
FunctionType = LambdaType = type(lambda: None)
GeneratorType = type(item for item in ())


class SimpleNamespace:
    """An object whose attributes are given as keywords."""

    def __init__(self, entries: object = (), /, **attributes: object) -> None:
        for name, value in dict(entries, **attributes).items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        name = "namespace" if type(self) is SimpleNamespace else type(self).__name__
        return f"{name}({', '.join([f'{key}={value!r}' for key, value in vars(self).items()])})"

    def __replace__(self, /, **changes: object) -> SimpleNamespace:
        return type(self)(**(vars(self) | changes))

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, SimpleNamespace) else NotImplemented


class mappingproxy(Mapping):
    """A read-only view of a mapping."""

    def __init__(self, mapping: Mapping) -> None:
        if not isinstance(mapping, Mapping):
            raise TypeError(f"mappingproxy() argument must be a mapping, not {type(mapping).__name__}")
        self._mapping = mapping

    def __getitem__(self, key: object) -> object:
        return self._mapping[key]

    def __contains__(self, key: object) -> bool:
        return key in self._mapping

    def __iter__(self) -> Iterator:
        return iter(self._mapping)

    def __reversed__(self) -> Iterator:
        return reversed(self._mapping)

    def get(self, key: object, default: object = None) -> object:
        return self._mapping.get(key, default)

    def __len__(self) -> int:
        return len(self._mapping)

    def __or__(self, other: Mapping) -> dict:
        return {**self._mapping, **other}

    def __ror__(self, other: Mapping) -> dict:
        return {**other, **self._mapping}

    def __str__(self) -> str:
        return str(self._mapping)

    def __repr__(self) -> str:
        return f"mappingproxy({self._mapping!r})"

    def keys(self) -> object:
        return self._mapping.keys()

    def values(self) -> object:
        return self._mapping.values()

    def items(self) -> object:
        return self._mapping.items()

    def copy(self) -> Mapping:
        return self._mapping.copy()


MappingProxyType = mappingproxy
