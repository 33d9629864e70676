"""The parts of the object model that call script code."""

from __future__ import annotations

from _objects import allocate, make_class, native_base, prime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator

__all__ = []

_MISSING = []


def finish_class(cls: type, /, **keywords: object) -> None:
    """Tell a new class's bases about it."""
    super(cls, cls).__init_subclass__(**keywords)


def define_class(name: str, bases: tuple, namespace: dict) -> type:
    """Do what `type(name, bases, namespace)` does."""
    cls = make_class(name, bases, {"__module__": "__main__", "__qualname__": name, **namespace})
    finish_class(cls)
    return cls


def construct(cls: type, /, *args: object, **kwargs: object) -> object:
    """Call a class that has a `__new__`, or that derives from a builtin type."""
    instance = cls.__new__(cls, *args, **kwargs)
    if isinstance(instance, cls) and type(instance).__init__ is not object.__init__:
        instance.__init__(*args, **kwargs)
    return instance


def new_builtin(cls: type, /, *args: object, **kwargs: object) -> object:
    """Serve as the `__new__` of every builtin type. A mutable one is filled by its `__init__`."""
    base = native_base(cls)
    if base is object or issubclass(base, BaseException):
        return allocate(cls, args)
    return allocate(cls, base(*args, **kwargs) if base.__init__ is object.__init__ else base())


def union(left: object, right: object) -> tuple:
    """Give `left | right` for types, as the tuple that `isinstance` takes."""
    sides = [side if isinstance(side, tuple) else (side,) for side in (left, right)]
    return tuple(type(None) if member is None else member for side in sides for member in side)


def value_error(before: str, subject: object, after: str) -> ValueError:
    return ValueError(f"{before}{subject!r}{after}")


def add_note(exception: BaseException, note: str) -> None:
    exception.__notes__ = [*getattr(exception, "__notes__", ()), note]


def print_to(file: object, values: tuple, sep: str | None, end: str | None, flush: object) -> None:
    for position, value in enumerate(values):
        if position:
            file.write(" " if sep is None else sep)
        file.write(str(value))
    file.write("\n" if end is None else end)
    if flush:
        file.flush()


def write_to(file: object, line: str) -> None:
    file.write(line)


def drain(iterable: Iterable, earlier: list | None = None) -> list:
    items = [item for item in iterable]  # noqa: C416 - list() would come back here
    return earlier + items if earlier else items


def indexes(items: Iterable) -> list:
    """The integers that the items stand for."""
    return [range(item).stop for item in items]


def length_of(result: object) -> int:
    """The length that a `__len__` means by a result that is not a plain one."""
    length = range(result).stop
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    return length


def own_bytes(value: object) -> bytes:
    result = value.__bytes__()
    if not isinstance(result, bytes):
        raise TypeError(f"__bytes__ returned non-bytes (type {type(result).__name__})")
    return b"".join([result, b""])


def drive(iterator: Iterator) -> Generator:
    """Let `yield from` step an object that has a `__next__`."""
    while True:
        try:
            item = iterator.__next__()
        except StopIteration as stop:
            return stop.value
        yield item


def by_index(sequence: object) -> Generator:
    """Iterate over an object that has only a `__getitem__`."""
    position = 0
    while True:
        try:
            item = sequence[position]
        except IndexError:
            return
        yield item
        position += 1


def until(produce: Callable, sentinel: object) -> Generator:
    while (item := produce()) != sentinel:
        yield item


def next_or(iterator: Iterator, default: object) -> object:
    try:
        return next(iterator)
    except StopIteration:
        return default


def close(generator: Generator) -> None:
    try:
        generator.throw(GeneratorExit())
    except (GeneratorExit, StopIteration):
        return
    raise RuntimeError("generator ignored GeneratorExit")


async def step(generator: AsyncIterator, value: object, throw: bool) -> object:
    """Run an asynchronous generator to its next item, which is what awaiting it does."""
    return await prime(generator, value, throw)


async def aclose(generator: AsyncIterator) -> None:
    try:
        await step(generator, GeneratorExit(), True)
    except (GeneratorExit, StopAsyncIteration):
        return
    raise RuntimeError("async generator ignored GeneratorExit")


def aiter(iterable: object, /) -> AsyncIterator:
    return iterable.__aiter__()


async def anext(iterator: AsyncIterator, default: object = _MISSING, /) -> object:
    try:
        return await iterator.__anext__()
    except StopAsyncIteration:
        if default is _MISSING:
            raise
        return default
