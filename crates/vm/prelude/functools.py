"""Functions that work on functions."""

from __future__ import annotations

from _containers import steps
from _objects import call_partial, set_memo

__all__ = [
    "cache",
    "cached_property",
    "cmp_to_key",
    "lru_cache",
    "partial",
    "partialmethod",
    "reduce",
    "singledispatch",
    "singledispatchmethod",
    "total_ordering",
    "update_wrapper",
    "wraps",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_ABSENT = object()
_CacheInfo = None
_COPIED = ("__module__", "__name__", "__qualname__", "__doc__")


def reduce(function: Callable, iterable: Iterable, /, initial: object = _ABSENT) -> object:
    """Folds the items into one value, from the left."""
    items = steps(iterable)
    result = next(items, _ABSENT) if initial is _ABSENT else initial
    if result is _ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    for item in items:
        result = function(result, item)
    return result


def update_wrapper(
    wrapper: Callable, wrapped: Callable, assigned: tuple = _COPIED, updated: tuple = ("__dict__",)
) -> Callable:
    """Makes a wrapper look like the function that it wraps."""
    carried = {name: getattr(wrapped, name) for name in assigned if hasattr(wrapped, name)}
    if updated and not isinstance(wrapped, type):
        carried.update(getattr(wrapped, "__dict__", ()))
    carried["__wrapped__"] = wrapped
    for name, value in carried.items():
        setattr(wrapper, name, value)
    return wrapper


def wraps(wrapped: Callable, assigned: tuple = _COPIED, updated: tuple = ("__dict__",)) -> Callable:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


class partial:
    """A function with some of its arguments already given."""

    def __init__(self, func: Callable, /, *args: object, **keywords: object) -> None:
        if not callable(func):
            raise TypeError("the first argument must be callable")
        if type(func) is partial:
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func = func
        self.args = args
        self.keywords = keywords

    def __class_getitem__(cls, parameter: object) -> type:
        return cls

    __call__ = call_partial

    def __repr__(self) -> str:
        shown = [repr(value) for value in (self.func, *self.args)]
        shown += [f"{name}={value!r}" for name, value in self.keywords.items()]
        return f"{type(self).__module__}.{type(self).__qualname__}({', '.join(shown)})"


def partialmethod(func: Callable, /, *first: object, **preset: object) -> Callable:
    return lambda self, *args, **keywords: func(self, *first, *args, **(preset | keywords))


def lru_cache(maxsize: int | Callable | None = 128, typed: bool = False) -> Callable:
    """Remembers a function's most recently used results."""
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    if maxsize is not None and not isinstance(maxsize, int):
        raise TypeError("Expected first argument to be an integer, a callable, or None")
    return lambda function: _cached(function, maxsize and max(maxsize, 0), typed)


def cache(user_function: Callable, /) -> Callable:
    """Remembers all of a function's results."""
    return _cached(user_function, None, False)


def _cached(function: Callable, maxsize: int | None, typed: bool) -> Callable:
    # A hit is taken out and put back, so the first key is the one used longest ago.
    results = {}
    # The hits and the misses.
    counts = [0, 0]

    def key_of(args: tuple, keywords: dict) -> object:
        if len(args) == 1 and not (keywords or typed) and type(args[0]) in (int, str):
            return args[0]
        key = (_ABSENT, args, tuple(keywords.items())) if keywords else args
        return (key, tuple([type(value) for value in (*args, *keywords.values())])) if typed else key

    def unbounded(*args: object, **keywords: object) -> object:
        key = key_of(args, keywords) if len(args) == 1 or keywords or typed else args
        result = results.get(key, _ABSENT)
        if result is _ABSENT:
            counts[1] += 1
            result = results[key] = function(*args, **keywords)
        else:
            counts[0] += 1
        return result

    def bounded(*args: object, **keywords: object) -> object:
        key = key_of(args, keywords) if len(args) == 1 or keywords or typed else args
        result = results.pop(key, _ABSENT)
        if result is _ABSENT:
            counts[1] += 1
            result = function(*args, **keywords)
        else:
            counts[0] += 1
        results[key] = result
        if len(results) > maxsize:
            del results[next(iter(results))]
        return result

    def cache_info() -> tuple:
        return _info_class()(*counts, maxsize, len(results))

    def cache_clear() -> None:
        counts[:] = 0, 0
        results.clear()

    wrapper = update_wrapper(unbounded if maxsize is None else bounded, function)
    wrapper.cache_info = cache_info
    wrapper.cache_clear = cache_clear
    wrapper.cache_parameters = lambda: {"maxsize": maxsize, "typed": typed}
    if not typed:
        # The interpreter then does the common cases itself, in `quick/memo.rs`.
        set_memo(wrapper, function, results, counts, maxsize is not None)
    return wrapper


def _remember(results: dict, key: object, result: object) -> object:
    results[key] = result
    return result


def _info_class() -> type:
    global _CacheInfo
    if _CacheInfo is None:
        from collections import namedtuple

        _CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize")
    return _CacheInfo


def cached_property(func: Callable) -> property:
    """A property that is computed once for each instance."""
    from _containers import forget_field, store_fields

    # Once the instance has an attribute of this name, it is found before the property.
    def write(self: object, value: object) -> object:
        store_fields(self, ((func.__name__, 0),), (value,))
        return value

    return property(
        lambda self: write(self, func(self)), write, lambda self: forget_field(self, func.__name__)
    )


class _ComparisonKey:
    def __init__(self, compare: Callable, obj: object) -> None:
        self.compare = compare
        self.obj = obj

    def __lt__(self, other: _ComparisonKey) -> bool:
        return self.compare(self.obj, other.obj) < 0

    def __le__(self, other: _ComparisonKey) -> bool:
        return self.compare(self.obj, other.obj) <= 0

    def __gt__(self, other: _ComparisonKey) -> bool:
        return self.compare(self.obj, other.obj) > 0

    def __eq__(self, other: _ComparisonKey) -> bool:
        return self.compare(self.obj, other.obj) == 0


def cmp_to_key(mycmp: Callable) -> Callable:
    """Turns a function that compares two values into a sort key."""
    return lambda obj: _ComparisonKey(mycmp, obj)


def total_ordering(cls: type) -> type:
    """Derives a class's other comparisons from `__eq__` and one that it defines."""
    names = ("__lt__", "__le__", "__gt__", "__ge__")
    defined = [name for name in names if any(name in vars(base) for base in cls.__mro__[:-1])]
    if not defined:
        raise ValueError("must define at least one ordering operation: < > <= >=")
    for name in names:
        if name not in defined:
            setattr(cls, name, _derived_comparison(defined[0], name))
    return cls


def _derived_comparison(known: str, wanted: str) -> Callable:
    same_direction = known[2] == wanted[2]
    holds_when_equal = wanted[3] == "e"
    complementary = not same_direction and known[3] != wanted[3]

    def compare(self: object, other: object) -> bool:
        answer = getattr(self, known)(other)
        if answer is NotImplemented:
            return answer
        if not complementary and self == other:
            return holds_when_equal
        return bool(answer) == same_direction

    return compare


def singledispatch(func: Callable) -> Callable:
    """A function whose implementation is chosen by the class of its first argument."""
    registry = {object: func}

    def dispatch(cls: type) -> Callable:
        if cls in registry:
            return registry[cls]
        fitting = [base for base in registry if issubclass(cls, base)]
        nearest = [
            base
            for base in fitting
            if not any(other is not base and issubclass(other, base) for other in fitting)
        ]
        for base in cls.__mro__:
            if base in nearest:
                return registry[base]
        if len(nearest) > 1:
            raise RuntimeError(f"Ambiguous dispatch: {nearest[0]} or {nearest[1]}")
        return registry[nearest[0]]

    def register(cls: type | tuple, implementation: Callable | None = None) -> Callable:
        if not isinstance(cls, (type, tuple)):
            raise TypeError("annotations are not evaluated: name the class, as in @function.register(int)")
        if implementation is None:
            return lambda implementation: register(cls, implementation)
        registry.update(dict.fromkeys(cls if isinstance(cls, tuple) else [cls], implementation))
        return implementation

    def wrapper(first: object, /, *args: object, **keywords: object) -> object:
        return dispatch(type(first))(first, *args, **keywords)

    wrapper.register = register
    wrapper.dispatch = dispatch
    wrapper.registry = registry
    return update_wrapper(wrapper, func)


def singledispatchmethod(func: Callable) -> Callable:
    """As `singledispatch`, by the argument after `self`."""
    if isinstance(func, (classmethod, staticmethod)):
        raise TypeError("singledispatchmethod takes a plain method")
    chooser = singledispatch(func)

    def method(self: object, first: object, /, *args: object, **keywords: object) -> object:
        return chooser.dispatch(type(first))(self, first, *args, **keywords)

    method.register = chooser.register
    return update_wrapper(method, func)
