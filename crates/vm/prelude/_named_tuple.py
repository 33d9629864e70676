"""`collections.namedtuple`."""

from __future__ import annotations

from _fields import taking_fields
from _objects import allocate, item_property

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_KEYWORDS = (
    "False None True and as assert async await break class continue def del elif else except finally for "
    "from global if import in is lambda nonlocal not or pass raise return try while with yield"
).split()


class NamedTupleBase(tuple):
    """A tuple whose items also have names. `shape` gives a subclass its fields."""

    @classmethod
    def _make(cls, iterable: Iterable) -> NamedTupleBase:
        values = tuple(iterable)
        if len(values) != len(cls._fields):
            raise TypeError(f"Expected {len(cls._fields)} arguments, got {len(values)}")
        return allocate(cls, values)

    def _asdict(self) -> dict:
        return dict(zip(self._fields, self))

    def _replace(self, /, **changes: object) -> NamedTupleBase:
        values, names = list(self), self._fields
        for name in changes:
            if name not in names:
                raise ValueError(f"Got unexpected field names: {[one for one in changes if one not in names]}")
            values[names.index(name)] = changes[name]
        return self._make(values)

    def __repr__(self) -> str:
        shown = ", ".join([f"{name}={value!r}" for name, value in zip(self._fields, self)])
        return f"{type(self).__name__}({shown})"


def shape(cls: type, names: tuple, defaults: dict) -> type:
    cls._fields = cls.__match_args__ = names
    cls._field_defaults = defaults
    cls.__new__ = taking_fields((f"{cls.__name__}.__new__", names, len(names), defaults), allocate)
    for index, name in enumerate(names):
        setattr(cls, name, item_property(index))
    return cls


def _fault(name: str, earlier: list) -> str | None:
    if not name.isidentifier():
        return "Type names and field names must be valid identifiers"
    if name in _KEYWORDS:
        return "Type names and field names cannot be a keyword"
    if name.startswith("_"):
        return "Field names cannot start with an underscore"
    return "Encountered duplicate field name" if name in earlier else None


def namedtuple(
    typename: str,
    field_names: str | Iterable,
    *,
    rename: bool = False,
    defaults: Iterable | None = None,
    module: str | None = None,
) -> type:
    """Makes a tuple class with named fields."""
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    if not str(typename).isidentifier() or typename in _KEYWORDS:
        raise ValueError(f"{_fault(str(typename), [])}: {typename!r}")
    names = []
    for given in field_names:
        fault = _fault(str(given), names)
        if fault and not rename:
            raise ValueError(f"{fault}: {str(given)!r}")
        names.append(f"_{len(names)}" if fault else str(given))
    defaults = [] if defaults is None else list(defaults)
    if len(defaults) > len(names):
        raise TypeError("Got more default values than field names")
    namespace = {"__doc__": f"{typename}({', '.join(names)})", "__module__": module or "__main__"}
    cls = type(typename, (NamedTupleBase,), namespace)
    return shape(cls, tuple(names), dict(zip(names[len(names) - len(defaults) :], defaults)))
