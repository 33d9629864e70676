"""The operators as functions."""

from __future__ import annotations

__all__ = [
    "abs",
    "add",
    "and_",
    "attrgetter",
    "call",
    "concat",
    "contains",
    "countOf",
    "delitem",
    "eq",
    "floordiv",
    "ge",
    "getitem",
    "gt",
    "iadd",
    "iand",
    "iconcat",
    "ifloordiv",
    "ilshift",
    "imatmul",
    "imod",
    "imul",
    "index",
    "indexOf",
    "inv",
    "invert",
    "ior",
    "ipow",
    "irshift",
    "is_",
    "is_not",
    "isub",
    "itemgetter",
    "itruediv",
    "ixor",
    "le",
    "length_hint",
    "lshift",
    "lt",
    "matmul",
    "methodcaller",
    "mod",
    "mul",
    "ne",
    "neg",
    "not_",
    "or_",
    "pos",
    "pow",
    "rshift",
    "setitem",
    "sub",
    "truediv",
    "truth",
    "xor",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_absolute = abs


def abs(a: object, /) -> object:
    return _absolute(a)


def itemgetter(item: object, /, *more: object) -> Callable:
    """A function that reads an item, or a tuple of several."""
    if not more:
        return lambda source: source[item]
    if len(more) == 1:
        second = more[0]
        return lambda source: (source[item], source[second])
    keys = (item, *more)
    return lambda source: tuple([source[key] for key in keys])


def attrgetter(attr: str, /, *more: str) -> Callable:
    """A function that reads an attribute, or a tuple of several. A name may be dotted."""
    if more:
        readers = [attrgetter(name) for name in (attr, *more)]
        return lambda source: tuple([read(source) for read in readers])
    if not isinstance(attr, str):
        raise TypeError("attribute name must be a string")
    first, dot, rest = attr.partition(".")
    if not dot:
        return lambda source: getattr(source, attr)
    read_rest = attrgetter(rest)
    return lambda source: read_rest(getattr(source, first))


def methodcaller(name: str, /, *args: object, **kwargs: object) -> Callable:
    """A function that calls a method of its argument."""
    if not isinstance(name, str):
        raise TypeError("method name must be a string")
    return lambda source: getattr(source, name)(*args, **kwargs)


def call(obj: Callable, /, *args: object, **kwargs: object) -> object:
    return obj(*args, **kwargs)


def index(a: object, /) -> int:
    if isinstance(a, int):
        return int(a)
    if not hasattr(a, "__index__"):
        raise TypeError(f"'{type(a).__name__}' object cannot be interpreted as an integer")
    if not isinstance(number := a.__index__(), int):
        raise TypeError(f"__index__ returned non-int (type {type(number).__name__})")
    return number


def setitem(a: object, b: object, c: object, /) -> None:
    a[b] = c


def delitem(a: object, b: object, /) -> None:
    del a[b]


def neg(a: object, /) -> object:
    return -a


def pos(a: object, /) -> object:
    return +a


def invert(a: object, /) -> object:
    return ~a


def not_(a: object, /) -> object:
    return not a


def truth(a: object, /) -> object:
    return bool(a)


def lt(a: object, b: object, /) -> object:
    return a < b


def le(a: object, b: object, /) -> object:
    return a <= b


def eq(a: object, b: object, /) -> object:
    return a == b


def ne(a: object, b: object, /) -> object:
    return a != b


def ge(a: object, b: object, /) -> object:
    return a >= b


def gt(a: object, b: object, /) -> object:
    return a > b


def is_(a: object, b: object, /) -> object:
    return a is b


def is_not(a: object, b: object, /) -> object:
    return a is not b


def add(a: object, b: object, /) -> object:
    return a + b


def sub(a: object, b: object, /) -> object:
    return a - b


def mul(a: object, b: object, /) -> object:
    return a * b


def matmul(a: object, b: object, /) -> object:
    return a @ b


def truediv(a: object, b: object, /) -> object:
    return a / b


def floordiv(a: object, b: object, /) -> object:
    return a // b


def mod(a: object, b: object, /) -> object:
    return a % b


def pow(a: object, b: object, /) -> object:
    return a**b


def lshift(a: object, b: object, /) -> object:
    return a << b


def rshift(a: object, b: object, /) -> object:
    return a >> b


def and_(a: object, b: object, /) -> object:
    return a & b


def or_(a: object, b: object, /) -> object:
    return a | b


def xor(a: object, b: object, /) -> object:
    return a ^ b


def _require_sequence(a: object) -> None:
    if not hasattr(a, "__getitem__") or isinstance(a, dict):
        raise TypeError(f"'{type(a).__name__}' object can't be concatenated")


def concat(a: object, b: object, /) -> object:
    _require_sequence(a)
    return a + b


def contains(a: object, b: object, /) -> object:
    return b in a


def getitem(a: object, b: object, /) -> object:
    return a[b]


def countOf(a: object, b: object, /) -> object:
    return list(a).count(b)


def indexOf(a: object, b: object, /) -> object:
    for position, item in enumerate(a):
        if item is b or item == b:
            return position
    raise ValueError("sequence.index(x): x not in sequence")


def iadd(a: object, b: object, /) -> object:
    a += b
    return a


def isub(a: object, b: object, /) -> object:
    a -= b
    return a


def imul(a: object, b: object, /) -> object:
    a *= b
    return a


def itruediv(a: object, b: object, /) -> object:
    a /= b
    return a


def ifloordiv(a: object, b: object, /) -> object:
    a //= b
    return a


def imod(a: object, b: object, /) -> object:
    a %= b
    return a


def iand(a: object, b: object, /) -> object:
    a &= b
    return a


def ior(a: object, b: object, /) -> object:
    a |= b
    return a


def ixor(a: object, b: object, /) -> object:
    a ^= b
    return a


def iconcat(a: object, b: object, /) -> object:
    _require_sequence(a)
    a += b
    return a


def ipow(a: object, b: object, /) -> object:
    a **= b
    return a


def ilshift(a: object, b: object, /) -> object:
    a <<= b
    return a


def irshift(a: object, b: object, /) -> object:
    a >>= b
    return a


def imatmul(a: object, b: object, /) -> object:
    a @= b
    return a


def length_hint(obj: object, default: int = 0, /) -> int:
    if hasattr(obj, "__len__"):
        return len(obj)
    return obj.__length_hint__() if hasattr(obj, "__length_hint__") else default


inv = invert
