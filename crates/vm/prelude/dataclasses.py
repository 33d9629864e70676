"""Classes whose methods follow from their annotated fields."""

from __future__ import annotations

from _annotations import head, own_annotations
from _containers import initialiser, set_record, store_fields
from _fields import MOST_FIELDS, taking_fields

__all__ = [
    "KW_ONLY",
    "MISSING",
    "Field",
    "FrozenInstanceError",
    "InitVar",
    "asdict",
    "astuple",
    "dataclass",
    "field",
    "fields",
    "is_dataclass",
    "make_dataclass",
    "replace",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class _MISSING_TYPE:
    """The class of `MISSING`, which stands for a default that was not given."""


MISSING = _MISSING_TYPE()
_ATOMS = frozenset([str, int, float, bool, type(None)])


class KW_ONLY:
    """Marks the fields after it as keyword-only."""


# The instances whose text is being built, so that one that holds itself is shown as `...`.
_being_shown = set()


class FrozenInstanceError(AttributeError):
    """A field of a frozen instance was assigned or deleted."""


class InitVar:
    """Marks a parameter of `__init__` that goes to `__post_init__` and is not stored."""

    @classmethod
    def __class_getitem__(cls, parameter: object) -> type:
        return cls


class Field:
    """The description of one field."""

    def __init__(
        self,
        *,
        default: object = MISSING,
        default_factory: Callable = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: bool | None = None,
        compare: bool = True,
        metadata: dict | None = None,
        kw_only: bool = MISSING,
    ) -> None:
        if default is not MISSING and default_factory is not MISSING:
            raise ValueError("cannot specify both default and default_factory")
        self.name = self.type = None
        self.default = default
        self.default_factory = default_factory
        self.init = init
        self.repr = repr
        self.hash = hash
        self.compare = compare
        self.metadata = dict(metadata or ())
        self.kw_only = kw_only
        self._stored = True

    def __class_getitem__(cls, parameter: object) -> type:
        return cls

    def __repr__(self) -> str:
        shown = [f"{name}={value!r}" for name, value in vars(self).items() if name != "_stored"]
        return f"Field({','.join(shown)})"


field = Field


def _is_unhashable(value: object) -> bool:
    is_mutable = isinstance(value, (list, dict, set, bytearray)) or type(value).__name__ == "deque"
    own = next((vars(base) for base in type(value).__mro__[:-1] if "__hash__" in vars(base)), None)
    return is_mutable if own is None else own["__hash__"] is None


def _declared_fields(cls: type, kw_only: bool) -> dict:
    """A class variable is given as None, since it hides a base's field of that name."""
    declared, has_marker = {}, False
    for name, annotation in own_annotations(cls).items():
        marker = head(annotation)
        if marker == "KW_ONLY":
            if has_marker:
                raise TypeError(f"{name!r} is KW_ONLY, but KW_ONLY has already been specified")
            kw_only = has_marker = True
            continue
        entry = getattr(cls, name, MISSING)
        if marker in ("ClassVar", "InitVar") and getattr(entry, "default_factory", MISSING) is not MISSING:
            if isinstance(entry, Field):
                raise TypeError(f"field {name} cannot have a default factory")
        if not isinstance(entry, Field):
            entry = Field(default=entry)
        elif entry.default is MISSING:
            delattr(cls, name)
        else:
            setattr(cls, name, entry.default)
        entry.name, entry.type, entry._stored = name, annotation, marker != "InitVar"
        if entry.kw_only is MISSING:
            entry.kw_only = kw_only
        if marker == "ClassVar":
            entry = None
        elif entry._stored and entry.default is not MISSING and _is_unhashable(entry.default):
            raise ValueError(
                f"mutable default {type(entry.default)} for field {name} is not allowed: use default_factory"
            )
        declared[name] = entry
    for name, value in vars(cls).items():
        if isinstance(value, Field):
            raise TypeError(f"{name!r} is a field but has no type annotation")
    return declared


def _is_optional(entry: Field) -> bool:
    return entry.default is not MISSING or entry.default_factory is not MISSING


def _initialiser(cls: type, entries: list, frozen: bool, slots: bool) -> Callable:
    positional = [entry for entry in entries if entry.init and not entry.kw_only]
    for before, entry in zip(positional, positional[1:]):
        if _is_optional(before) and not _is_optional(entry):
            raise TypeError(f"non-default argument {entry.name!r} follows default argument")
    parameters = positional + [entry for entry in entries if entry.init and entry.kw_only]
    names = tuple([entry.name for entry in parameters])
    defaults = {entry.name: entry.default for entry in parameters if _is_optional(entry)}
    signature = (f"{cls.__qualname__}.__init__", names, len(positional), defaults)
    finishes = hasattr(cls, "__post_init__")
    only_stores = entries == parameters and all(entry._stored for entry in entries)
    if only_stores and not frozen and len(names) <= MOST_FIELDS:
        factories = {e.name: e.default_factory for e in entries if e.default_factory is not MISSING}
        return initialiser(*signature, factories, _post_init if finishes else None)

    # Values are gathered in this order: the parameters, then the fields that only have a default. The class
    # itself holds a plain default, unless it has slots.
    extras = [entry for entry in entries if not entry.init and _is_optional(entry)]
    extras = [entry for entry in extras if slots or entry.default is MISSING]
    places = {entry.name: place for place, entry in enumerate(parameters + extras)}
    extra_defaults = [entry.default for entry in extras]
    made = [(places[e.name], e.default_factory) for e in entries if e.default_factory is not MISSING]
    stored = tuple([(e.name, places[e.name]) for e in entries if e._stored and e.name in places])
    passed_on = [places[entry.name] for entry in entries if not entry._stored]
    watched = not frozen and any(
        "__setattr__" in vars(base) or any(isinstance(vars(base).get(name), property) for name in places)
        for base in cls.__mro__[:-1]
    )

    def store(self: object, values: tuple) -> None:
        if made or extras:
            values = [*values, *extra_defaults]
            for place, factory in made:
                if values[place] is MISSING:
                    values[place] = factory()
        if watched:
            for name, place in stored:
                setattr(self, name, values[place])
        else:
            store_fields(self, stored, values)
        if finishes:
            self.__post_init__(*[values[place] for place in passed_on])

    return taking_fields(signature, store)


def _post_init(self: object, values: tuple) -> None:
    self.__post_init__()


def _recover() -> None:
    _being_shown.clear()


def _representer(names: list) -> Callable:
    def __repr__(self: object) -> str:
        if id(self) in _being_shown:
            return "..."
        _being_shown.add(id(self))
        try:
            shown = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
        finally:
            _being_shown.discard(id(self))
        return f"{type(self).__qualname__}({shown})"

    __repr__.shown_fields = names
    return __repr__


def _freeze(cls: type) -> None:
    def check(self: object, name: str, action: str) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot {action} field {name!r}")

    def __setattr__(self: object, name: str, value: object) -> None:
        check(self, name, "assign to")
        object.__setattr__(self, name, value)

    def __delattr__(self: object, name: str) -> None:
        check(self, name, "delete")
        object.__delattr__(self, name)

    cls.__setattr__ = __setattr__
    cls.__delattr__ = __delattr__


def _check_options(cls: type, own: dict, order: bool, unsafe_hash: bool, frozen: bool, slots: bool) -> None:
    """Refuses options that would replace what the class itself defines, or that don't suit its bases."""
    replaced = ["__lt__", "__le__", "__gt__", "__ge__"] * bool(order) + ["__slots__"] * bool(slots)
    replaced += ["__setattr__", "__delattr__"] * bool(frozen) + ["__hash__"] * bool(unsafe_hash)
    for name in replaced:
        if own.get(name) is not None:
            raise TypeError(f"Cannot overwrite attribute {name} in class {cls.__name__}")
    for base in cls.__mro__[1:-1]:
        if "__dataclass_params__" in vars(base) and base.__dataclass_params__.frozen != bool(frozen):
            kinds = ("frozen", "non-frozen") if frozen else ("non-frozen", "frozen")
            raise TypeError("cannot inherit {} dataclass from a {} one".format(*kinds))


class _Options:
    def __init__(
        self, init: bool, repr: bool, eq: bool, order: bool, unsafe_hash: bool, frozen: bool
    ) -> None:
        self.init, self.repr, self.eq, self.order = init, repr, eq, order
        self.unsafe_hash, self.frozen = unsafe_hash, bool(frozen)


def dataclass(
    cls: type | None = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> type:
    """Gives a class `__init__`, `__repr__` and comparisons, from its annotations."""
    if order and not eq:
        raise ValueError("eq must be true if order is true")

    def decorate(cls: type) -> type:
        known = {}
        for base in cls.__mro__[:0:-1]:
            known.update(vars(base).get("__dataclass_fields__", ()))
        known.update(_declared_fields(cls, kw_only))
        known = {name: entry for name, entry in known.items() if entry is not None}
        own = vars(cls)
        _check_options(cls, own, order, unsafe_hash, frozen, slots)
        cls.__dataclass_fields__ = known
        cls.__dataclass_params__ = _Options(init, repr, eq, order, unsafe_hash, frozen)
        stored = fields(cls)
        if init and "__init__" not in own:
            cls.__init__ = _initialiser(cls, list(known.values()), frozen, slots)
        if repr and "__repr__" not in own:
            cls.__repr__ = _representer([entry.name for entry in stored if entry.repr])
        if "__replace__" not in own:
            cls.__replace__ = replace
        if match_args and "__match_args__" not in own:
            cls.__match_args__ = tuple([name for name, e in known.items() if e.init and not e.kw_only])
        if slots:
            cls.__slots__ = tuple([entry.name for entry in stored])
        if frozen:
            _freeze(cls)
        compared = tuple([entry.name for entry in stored if entry.compare])
        hashed = tuple([e.name for e in stored if (e.compare if e.hash is None else e.hash)])
        hashable = unsafe_hash or (eq and frozen)
        if eq:
            set_record(cls, compared, order, hashable)
        inherits_hash = any("__hash__" in vars(base) for base in cls.__mro__[1:-1])
        if own.get("__hash__") is not None:
            return cls
        if eq and not hashable:
            cls.__hash__ = None
        elif hashable and (hashed != compared or not eq or "__eq__" in own or inherits_hash):
            cls.__hash__ = lambda self: hash(tuple([getattr(self, name) for name in hashed]))
        return cls

    return decorate if cls is None else decorate(cls)


def make_dataclass(
    cls_name: str,
    fields: Iterable,
    *,
    bases: tuple = (),
    namespace: dict | None = None,
    module: str = "__main__",
    **options: bool,
) -> type:
    """Makes a dataclass from names, `(name, type)` pairs or `(name, type, field)` triples."""
    from keyword import iskeyword

    entries = [(entry, "typing.Any") if isinstance(entry, str) else entry for entry in fields]
    annotations = {}
    for entry in entries:
        if len(entry) not in (2, 3):
            raise TypeError(f"Invalid field: {entry!r}")
        name = entry[0]
        if not (isinstance(name, str) and name.isidentifier()):
            raise TypeError(f"Field names must be valid identifiers: {name!r}")
        if iskeyword(name):
            raise TypeError(f"Field names must not be keywords: {name!r}")
        if name in annotations:
            raise TypeError(f"Field name duplicated: {name!r}")
        annotations[name] = entry[1]
    body = dict(namespace or (), __annotations__=annotations, __module__=module)
    body.update([(entry[0], entry[2]) for entry in entries if len(entry) > 2])
    return dataclass(type(cls_name, bases, body), **options)


def is_dataclass(obj: object) -> bool:
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


def fields(class_or_instance: object) -> tuple:
    if not is_dataclass(class_or_instance):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([entry for entry in class_or_instance.__dataclass_fields__.values() if entry._stored])


def _require_instance(obj: object, caller: str) -> None:
    if not hasattr(type(obj), "__dataclass_fields__"):
        raise TypeError(f"{caller}() should be called on dataclass instances")


def _plain(value: object, build: Callable) -> object:
    kind = type(value)
    if kind in _ATOMS:
        return value
    if hasattr(kind, "__dataclass_fields__"):
        entries = value.__dataclass_fields__.values()
        return build([(e.name, _plain(getattr(value, e.name), build)) for e in entries if e._stored])
    if hasattr(kind, "_member_map_"):
        return value
    if isinstance(value, (list, tuple)):
        items = [_plain(item, build) for item in value]
        return kind(*items) if hasattr(value, "_fields") else kind(items)
    if isinstance(value, dict):
        items = {_plain(key, build): _plain(item, build) for key, item in value.items()}
        return kind(value.default_factory, items) if hasattr(value, "default_factory") else kind(items)
    import copy

    return copy.deepcopy(value)


def asdict(obj: object, *, dict_factory: Callable = dict) -> dict:
    _require_instance(obj, "asdict")
    return _plain(obj, dict_factory)


def astuple(obj: object, *, tuple_factory: Callable = tuple) -> tuple:
    _require_instance(obj, "astuple")
    return _plain(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def replace(obj: object, /, **changes: object) -> object:
    _require_instance(obj, "replace")
    for name, entry in obj.__dataclass_fields__.items():
        if name not in changes:
            if entry.init and entry._stored:
                changes[name] = getattr(obj, name)
        elif not entry.init:
            raise ValueError(f"field {name} is declared with init=False, it cannot be specified with replace()")
    return type(obj)(**changes)
