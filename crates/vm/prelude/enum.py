"""Enumerations."""

from __future__ import annotations

__all__ = [
    "Enum",
    "Flag",
    "IntEnum",
    "IntFlag",
    "ReprEnum",
    "StrEnum",
    "auto",
    "member",
    "nonmember",
    "unique",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class auto:
    """A value that is chosen when the class is complete."""

    def __init__(self) -> None:
        self.parts = ()

    def __or__(self, other: object) -> auto:
        union = auto()
        union.parts = (self, other)
        return union

    __ror__ = __or__


class member:
    """Makes a member of what would not be one, such as a function."""

    def __init__(self, value: object) -> None:
        self.value = value


class nonmember(member):
    """Keeps a value a plain attribute of the class."""


# The wrapper's name is also a natural one for a variable.
_Marked = member
_HASHABLE = (str, int)
_SETTINGS = (
    "_generate_next_value_",
    "_missing_",
    "_ignore_",
    "_order_",
    "_name_",
    "_value_",
    "_numeric_repr_",
)


def _resolved(cls: type, name: str, value: object, earlier: list) -> object:
    if type(value) is tuple and any(isinstance(part, auto) for part in value):
        firsts = [last[0] if type(last) is tuple else last for last in earlier]
        return tuple([_resolved(cls, name, part, firsts) for part in value])
    if not isinstance(value, auto):
        return value
    if value.parts:
        return _resolved(cls, name, value.parts[0], earlier) | _resolved(cls, name, value.parts[1], earlier)
    if not hasattr(value, "value"):
        value.value = cls._generate_next_value_(name, 1, len(earlier), earlier)
    return value.value


def _is_member(cls: type, name: str, value: object) -> bool:
    if name.startswith(("__", f"_{cls.__name__.lstrip('_')}__", "_repr_")) or name in _SETTINGS:
        return False
    if len(name) > 2 and name[0] == name[-1] == "_":
        raise ValueError(f"_sunder_ names, such as {name!r}, are reserved for future Enum use")
    return not isinstance(value, (type(_is_member), property, classmethod, staticmethod))


def _declared(cls: type, body: dict) -> list:
    """The name and the value of each member in a class's body."""
    ignored, pairs = body.get("_ignore_", ()), []
    ignored = ignored.replace(",", " ").split() if isinstance(ignored, str) else ignored
    for name, value in body.items():
        if name in ignored:
            delattr(cls, name)
        elif isinstance(value, nonmember):
            setattr(cls, name, value.value)
        elif _is_member(cls, name, value):
            if name in ("mro", ""):
                raise ValueError(f"invalid enum member name(s) {name!r}")
            pairs.append((name, value.value if isinstance(value, _Marked) else value))
    return pairs


def _data_type(cls: type) -> type:
    return next((base for base in (str, int, float, tuple, bytes) if base in cls.__mro__), object)


def _new_member(cls: type, name: str | None, value: object) -> Enum:
    arguments = value if isinstance(value, tuple) else (value,)
    base = _data_type(cls)
    if cls._make_ is not None:
        member = cls._make_(cls, *arguments)
        value = getattr(member, "_value_", value)
    elif base is object:
        member = object.__new__(cls)
    else:
        if len(arguments) == 1 and issubclass(cls, StrEnum) and not isinstance(arguments[0], str):
            raise TypeError(f"{arguments[0]!r} is not a string")
        value = value if base is tuple else base(*arguments)
        member = base.__new__(cls, value)
    member._name_, member._value_ = name, value
    if cls._prepare_ is not None:
        cls._prepare_(member, *arguments)
    object.__setattr__(member, "name", name)
    object.__setattr__(member, "value", member._value_)
    return member


def _find(cls: type, value: object) -> Enum | None:
    try:
        return cls._value2member_map_.get(value)
    except TypeError:
        return next((member for member in cls._members_ if member._value_ == value), None)


def _add_members(cls: type, pairs: list) -> None:
    cls.__members__ = cls._member_map_ = {}
    cls._value2member_map_ = {}
    cls._members_ = []
    earlier = []
    for name, given in pairs:
        earlier.append(_resolved(cls, name, given, earlier))
        member = _new_member(cls, name, earlier[-1])
        first = _find(cls, member._value_)
        if first is None:
            first = member
            if not isinstance(member, Flag) or member._value_.bit_count() == 1:
                cls._members_.append(member)
            try:
                cls._value2member_map_[member._value_] = member
            except TypeError:
                pass
        cls.__members__[name] = first
        setattr(cls, name, first)
    cls._member_names_ = [member._name_ for member in cls._members_]


def _look_up(cls: type, value: object, *more: object, **options: object) -> object:
    if type(value) in _HASHABLE and not (more or options):
        member = cls._value2member_map_.get(value)
        if member is not None:
            return member
    if more and cls._member_map_:
        value = (value, *more)
    elif more or options:
        return _define(cls, value, *more, **options)
    if type(value) is cls:
        return value
    member = _find(cls, value)
    if member is None:
        member = cls._missing_(value)
        if not (member is None or isinstance(member, cls)):
            raise TypeError(
                f"error in {cls.__name__}._missing_: returned {member!r} instead of None or a valid member"
            )
    if member is None:
        raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
    return member


def _define(
    base: type, name: str, names: object, *, start: int = 1, module: str = "__main__", **options: type
) -> type:
    mixin = options.pop("type", None)
    if options.keys() - {"qualname"}:
        raise TypeError(f"unexpected keyword arguments: {', '.join(options)}")
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    values = {}
    for entry in names.items() if isinstance(names, dict) else names:
        if isinstance(entry, str):
            entry = entry, base._generate_next_value_(entry, start, len(values), list(values.values()))
        if entry[0] in values:
            raise TypeError(f"{entry[0]!r} already defined as {values[entry[0]]!r}")
        values[entry[0]] = entry[1]
    values |= {"__module__": module, "__qualname__": options.get("qualname", name)}
    return type(name, (base,) if mixin is None else (mixin, base), values)


class Enum:
    """A fixed set of named values."""

    # Calling an enumeration finds a member, so a subclass's own `__new__` and `__init__` are moved here.
    _make_ = _prepare_ = None
    __members__ = _member_map_ = {}
    __new__ = _look_up

    def __init_subclass__(cls) -> None:
        if cls.__members__:
            raise TypeError(f"<enum {cls.__name__!r}> cannot extend an enumeration that has members")
        body = dict(vars(cls))
        if "__new__" in body:
            cls._make_ = cls.__new__
        for base in cls.__mro__[::-1]:
            if "__init__" in vars(base) and (base is cls or not issubclass(base, Enum)):
                cls._prepare_ = vars(base)["__init__"]
            elif vars(base).get("_prepare_") is not None:
                cls._prepare_ = base._prepare_
        cls.__new__ = _look_up
        cls.__init__ = object.__init__
        # A data type that is listed first, as in `class Color(str, Enum)`, must not decide the text.
        for method in ("__repr__", "__str__", "__format__"):
            for base in cls.__mro__:
                if base not in (str, int, float, tuple, bytes) and method in vars(base):
                    setattr(cls, method, vars(base)[method])
                    break
        _add_members(cls, _declared(cls, body))
        order = body.get("_order_", cls._member_names_)
        order = order.replace(",", " ").split() if isinstance(order, str) else order
        if [name for name in order if name in cls._member_names_ or name not in body] != cls._member_names_:
            raise TypeError("member order does not match _order_")

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> object:
        return max(last_values) + 1 if last_values else start

    @classmethod
    def _missing_(cls, value: object) -> Enum | None:
        return None

    @classmethod
    def __class_getitem__(cls, name: str) -> Enum:
        return cls.__members__[name]

    @classmethod
    def __class_iter__(cls) -> Iterator:
        return iter(cls._members_)

    @classmethod
    def __class_len__(cls) -> int:
        return len(cls._members_)

    @classmethod
    def __class_contains__(cls, value: object) -> bool:
        return isinstance(value, cls) or _find(cls, value) is not None

    @classmethod
    def __class_repr__(cls) -> str:
        return f"<{'flag' if issubclass(cls, Flag) else 'enum'} {cls.__name__!r}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("name", "value"):
            raise AttributeError(f"<enum 'Enum'> cannot set attribute {name!r}")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __copy__(self) -> Enum:
        return self

    def __deepcopy__(self, memo: dict) -> Enum:
        return self


def _value_text(self: Enum) -> str:
    return str(self._value_)


def _value_format(self: Enum, spec: str) -> str:
    return format(self._value_, spec) if spec else str(self)


class ReprEnum(Enum):
    """Members whose text is that of their values."""

    __str__, __format__ = _value_text, _value_format


class Flag(Enum):
    """Members that are bits, and combine with `|`, `&`, `^` and `~`."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> int:
        return 1 << max(last_values).bit_length() if last_values else start

    @classmethod
    def _missing_(cls, value: object) -> Flag | None:
        if not isinstance(value, int):
            return None
        known = 0
        for member in cls._member_map_.values():
            known |= member._value_
        if value < 0:
            return cls(value & known)
        unknown = value & ~known
        if unknown and not issubclass(cls, int):
            return None
        names = [member._name_ for member in cls._members_ if member._value_ & value]
        if names and unknown:
            names.append(str(unknown))
        member = cls._value2member_map_[value] = _new_member(cls, "|".join(names) or None, value)
        return member

    def _bits(self, other: object) -> int | None:
        if isinstance(other, type(self)):
            return other._value_
        return other if isinstance(self, int) and isinstance(other, int) else None

    def __or__(self, other: Flag) -> Flag:
        bits = self._bits(other)
        return NotImplemented if bits is None else type(self)(self._value_ | bits)

    def __and__(self, other: Flag) -> Flag:
        bits = self._bits(other)
        return NotImplemented if bits is None else type(self)(self._value_ & bits)

    def __xor__(self, other: Flag) -> Flag:
        bits = self._bits(other)
        return NotImplemented if bits is None else type(self)(self._value_ ^ bits)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__

    def __invert__(self) -> Flag:
        return type(self)(~self._value_)

    def __contains__(self, other: Flag) -> bool:
        if not isinstance(other, type(self)):
            raise TypeError(
                f"unsupported operand type(s) for 'in': {type(other).__name__!r} and {type(self).__name__!r}"
            )
        return other._value_ & self._value_ == other._value_

    def __iter__(self) -> Iterator:
        return iter([member for member in self._members_ if member._value_ & self._value_])

    def __len__(self) -> int:
        return self._value_.bit_count()

    def __bool__(self) -> bool:
        return self._value_ != 0

    def __repr__(self) -> str:
        return Enum.__repr__(self) if self._name_ else f"<{type(self).__name__}: {self._value_}>"

    def __str__(self) -> str:
        return Enum.__str__(self) if self._name_ else f"{type(self).__name__}({self._value_})"


class IntEnum(int, Enum):
    """Members that are also integers."""

    __str__, __format__ = _value_text, _value_format


class IntFlag(Flag, int):
    """Flags that are also integers."""

    __str__, __format__ = _value_text, _value_format


class StrEnum(str, Enum):
    """Members that are also strings."""

    __str__, __format__ = _value_text, _value_format

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list) -> str:
        return name.lower()


def unique(enumeration: type) -> type:
    """Refuses an enumeration in which two names have one value."""
    aliases = [f"{name} -> {m._name_}" for name, m in enumeration.__members__.items() if name != m._name_]
    if aliases:
        raise ValueError(f"duplicate values found in {enumeration.__class_repr__()}: {', '.join(aliases)}")
    return enumeration
