"""Type hints. Annotations are never evaluated, so these matter only where they are used as values."""

from __future__ import annotations

from _annotations import head, own_annotations

# ruff: noqa: F822 - the plain forms come from `__getattr__`.
__all__ = [
    "AbstractSet",
    "Annotated",
    "Any",
    "AnyStr",
    "AsyncContextManager",
    "AsyncGenerator",
    "AsyncIterable",
    "AsyncIterator",
    "Awaitable",
    "BinaryIO",
    "Callable",
    "ChainMap",
    "ClassVar",
    "Collection",
    "Concatenate",
    "Container",
    "ContextManager",
    "Coroutine",
    "Counter",
    "DefaultDict",
    "Deque",
    "Dict",
    "Final",
    "FrozenSet",
    "Generator",
    "Generic",
    "Hashable",
    "IO",
    "ItemsView",
    "Iterable",
    "Iterator",
    "KeysView",
    "List",
    "Literal",
    "LiteralString",
    "Mapping",
    "Match",
    "MutableMapping",
    "MutableSequence",
    "MutableSet",
    "NamedTuple",
    "Never",
    "NewType",
    "NoReturn",
    "NotRequired",
    "Optional",
    "OrderedDict",
    "ParamSpec",
    "Pattern",
    "Protocol",
    "ReadOnly",
    "Required",
    "Reversible",
    "Self",
    "Sequence",
    "Set",
    "Sized",
    "SupportsFloat",
    "SupportsIndex",
    "SupportsInt",
    "TYPE_CHECKING",
    "Text",
    "TextIO",
    "Tuple",
    "Type",
    "TypeAlias",
    "TypeGuard",
    "TypeIs",
    "TypeVar",
    "TypeVarTuple",
    "TypedDict",
    "Union",
    "Unpack",
    "ValuesView",
    "assert_never",
    "assert_type",
    "cast",
    "final",
    "get_args",
    "get_origin",
    "get_type_hints",
    "is_typeddict",
    "no_type_check",
    "overload",
    "override",
    "runtime_checkable",
]

TYPE_CHECKING = False

_BUILTINS = {"Dict": dict, "FrozenSet": frozenset, "List": list, "Set": set, "Tuple": tuple, "Type": type}
_forms = {"Text": str}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'typing' has no attribute {name!r}")
    return _forms.setdefault(name, _Form(name, ()))


def _text(argument: object) -> str:
    return argument.__name__ if isinstance(argument, type) else repr(argument)


class _Form:
    """A hint such as `Optional`, or `Optional[int]`."""

    def __init__(self, name: str, arguments: tuple) -> None:
        self.__name__ = name
        self.__args__ = arguments

    def __getitem__(self, arguments: object) -> _Form:
        return _Form(self.__name__, arguments if isinstance(arguments, tuple) else (arguments,))

    def __or__(self, other: object) -> _Form:
        return _Form("Union", (self, other))

    def __ror__(self, other: object) -> _Form:
        return _Form("Union", (other, self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Form) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        arguments = ", ".join([_text(argument) for argument in self.__args__])
        return f"typing.{self.__name__}[{arguments}]" if arguments else f"typing.{self.__name__}"

    def __instancecheck__(self, instance: object) -> bool:
        if self.__name__ in ("Optional", "Union"):
            return any(
                instance is kind if kind is None else isinstance(instance, kind) for kind in get_args(self)
            )
        if self.__args__:
            raise TypeError("Subscripted generics cannot be used with class and instance checks")
        origin = get_origin(self)
        if not isinstance(origin, type):
            raise TypeError(f"{self!r} cannot be used with isinstance()")
        return isinstance(instance, origin)


class TypeVar(_Form):
    """A type parameter."""

    def __init__(
        self,
        name: str,
        *constraints: object,
        bound: object = None,
        covariant: bool = False,
        contravariant: bool = False,
        infer_variance: bool = False,
        default: object = None,
    ) -> None:
        super().__init__(name, ())
        self.__constraints__ = constraints
        self.__bound__, self.__default__ = bound, default
        self._sign = "+" if covariant else "-" if contravariant else "~"

    def __repr__(self) -> str:
        return self._sign + self.__name__


ParamSpec = TypeVarTuple = TypeVar


class Generic:
    """A base for classes that take type parameters."""

    @classmethod
    def __class_getitem__(cls, parameters: object) -> type:
        return cls


class Protocol(Generic):
    """A base for interfaces that a class meets by having their members."""

    @classmethod
    def __class_instancecheck__(cls, instance: object) -> bool:
        if cls in type(instance).__mro__:
            return True
        if Protocol not in cls.__bases__:
            return False
        if "_required_members" not in vars(cls):
            raise TypeError("Instance and class checks can only be used with @runtime_checkable protocols")
        return all(hasattr(instance, name) for name in cls._required_members)

    @classmethod
    def __class_subclasscheck__(cls, other: type) -> bool:
        return cls in other.__mro__ or (cls is not Protocol and cls.__class_instancecheck__(other))


def runtime_checkable(cls: type) -> type:
    members = []
    for base in cls.__mro__:
        if Protocol in base.__bases__:
            members += own_annotations(base)
            members += [name for name, value in vars(base).items() if callable(value) or name[0] != "_"]
    cls._required_members = members
    return cls


class NamedTuple(tuple):
    """A base for tuples whose annotated names are their fields."""

    def __new__(cls, typename: str, fields: list, /) -> type:
        from _named_tuple import namedtuple

        return namedtuple(typename, [name for name, _ in fields])

    def __init_subclass__(cls) -> None:
        from _named_tuple import NamedTupleBase, shape

        if NamedTuple not in cls.__bases__:
            return
        body = dict(vars(cls))
        names = tuple(own_annotations(cls))
        for before, name in zip(names, names[1:]):
            if before in body and name not in body:
                raise TypeError(f"Non-default namedtuple field {name} cannot follow default field {before}")
        for name in ("__new__", "__init__", "_fields", "_make", "_asdict", "_replace", "_field_defaults"):
            if name in body:
                raise AttributeError(f"Cannot overwrite NamedTuple attribute {name}")
        if hidden := [name for name in names if name.startswith("_")]:
            raise ValueError(f"Field names cannot start with an underscore: {hidden[0]!r}")
        for name in ("__repr__", "_make", "_asdict", "_replace"):
            if name not in body:
                setattr(cls, name, vars(NamedTupleBase)[name])
        shape(cls, names, {name: body[name] for name in names if name in body})


class TypedDict:
    """A base that describes the keys of a dict. Calling a subclass gives a plain dict."""

    __required_keys__ = __optional_keys__ = frozenset()

    def __new__(cls, /, *args: object, **kwargs: object) -> object:
        if cls is not TypedDict:
            return dict(*args, **kwargs)
        name, keys = args
        return type(name, (TypedDict,), {"__annotations__": dict(keys)})._describe(**kwargs)

    def __init_subclass__(cls, total: bool = True) -> None:
        cls._describe(total)

    @classmethod
    def _describe(cls, total: bool = True) -> type:
        own = own_annotations(cls)
        exceptions = {
            key for key, hint in own.items() if head(hint) == ("NotRequired" if total else "Required")
        }
        optional = exceptions if total else own.keys() - exceptions
        cls.__total__ = total
        cls.__annotations__ = get_type_hints(cls)
        cls.__optional_keys__ = frozenset(optional).union(*[base.__optional_keys__ for base in cls.__bases__])
        cls.__required_keys__ = frozenset(cls.__annotations__) - cls.__optional_keys__
        return cls


def is_typeddict(tp: object) -> bool:
    return isinstance(tp, type) and tp is not TypedDict and issubclass(tp, TypedDict)


def get_type_hints(obj: type) -> dict:
    """A class's annotations. Any but a plain builtin class is given as its source text."""
    if not isinstance(obj, type):
        raise TypeError("only a class keeps its annotations: pass a class to get_type_hints()")
    return {name: hint for base in obj.__mro__[-2::-1] for name, hint in own_annotations(base).items()}


def get_args(tp: object) -> tuple:
    if isinstance(tp, _Form) and tp.__name__ == "Optional":
        return (*tp.__args__, type(None))
    return getattr(tp, "__args__", ())


def get_origin(tp: object) -> object:
    if not isinstance(tp, _Form):
        return getattr(tp, "__origin__", None)
    from collections import abc

    name = "Union" if tp.__name__ == "Optional" else tp.__name__
    return _BUILTINS.get(name) or getattr(abc, name, None) or (__getattr__(name) if tp.__args__ else None)


def NewType(name: str, tp: type) -> object:
    def convert(value: object, /) -> object:
        return value

    convert.__name__ = name
    convert.__supertype__ = tp
    return convert


def cast(typ: object, val: object) -> object:
    return val


def assert_type(val: object, typ: object, /) -> object:
    return val


def assert_never(arg: object, /) -> None:
    raise AssertionError(f"Expected code to be unreachable, but got: {arg!r}")


def final(decorated: object, /) -> object:
    return decorated


no_type_check = overload = override = final
