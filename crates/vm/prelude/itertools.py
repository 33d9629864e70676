"""Building blocks for lazy iteration."""

from __future__ import annotations

from _containers import steps

__all__ = [
    "accumulate",
    "batched",
    "chain",
    "combinations",
    "combinations_with_replacement",
    "compress",
    "count",
    "cycle",
    "dropwhile",
    "filterfalse",
    "groupby",
    "islice",
    "pairwise",
    "permutations",
    "product",
    "repeat",
    "starmap",
    "takewhile",
    "tee",
    "zip_longest",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

_SPENT = object()


def count(start: float = 0, step: float = 1) -> Iterator:
    while True:
        yield start
        start = start + step


def cycle(iterable: Iterable, /) -> Iterator:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(object: object, times: int | None = None) -> Iterator:
    while times is None:
        yield object
    for _ in range(times):
        yield object


def accumulate(iterable: Iterable, func: Callable | None = None, *, initial: object = None) -> Iterator:
    items = steps(iterable)
    total = next(items, _SPENT) if initial is None else initial
    if total is not _SPENT:
        yield total
        for item in items:
            total = total + item if func is None else func(total, item)
            yield total


def _flatten(iterables: Iterable, /) -> Iterator:
    return (item for iterable in iterables for item in iterable)


def chain(*iterables: Iterable) -> Iterator:
    return _flatten(iterables)


chain.from_iterable = _flatten


def compress(data: Iterable, selectors: Iterable) -> Iterator:
    return (item for item, wanted in zip(data, selectors) if wanted)


def dropwhile(predicate: Callable, iterable: Iterable, /) -> Iterator:
    dropping = True
    for item in iterable:
        dropping = dropping and predicate(item)
        if not dropping:
            yield item


def takewhile(predicate: Callable, iterable: Iterable, /) -> Iterator:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def filterfalse(predicate: Callable | None, iterable: Iterable, /) -> Iterator:
    test = bool if predicate is None else predicate
    return (item for item in iterable if not test(item))


def starmap(function: Callable, iterable: Iterable, /) -> Iterator:
    return (function(*row) for row in iterable)


def groupby(iterable: Iterable, key: Callable | None = None) -> Iterator:
    items = steps(iterable)
    # The item that has been read and not yet given out, its key, and the number of the live group.
    held = rank = _SPENT
    live = 0

    def advance() -> bool:
        nonlocal held, rank
        held = next(items, _SPENT)
        if held is _SPENT:
            return False
        rank = held if key is None else key(held)
        return True

    def members(number: int, wanted: object) -> Iterator:
        nonlocal held
        while number == live and (held is not _SPENT or advance()) and (rank is wanted or rank == wanted):
            item, held = held, _SPENT
            yield item

    wanted = _SPENT
    while held is not _SPENT or advance():
        if wanted is not _SPENT and (rank is wanted or rank == wanted):
            held = _SPENT
        else:
            wanted = rank
            yield wanted, members(live, wanted)
            live += 1


def _is_bound(value: object) -> bool:
    return value is None or (isinstance(value, int) and value >= 0)


def islice(iterable: Iterable, /, *bounds: int | None) -> Iterator:
    window = slice(*bounds)
    if not _is_bound(window.stop) and (len(bounds) == 1 or window.stop == -1):
        raise ValueError("Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if not (_is_bound(window.start) and _is_bound(window.stop)):
        raise ValueError("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if window.step == 0 or not _is_bound(window.step):
        raise ValueError("Step for islice() must be a positive integer or None.")
    return _sliced(steps(iterable), window.start or 0, window.stop, window.step or 1)


def _sliced(items: Iterator, wanted: int, stop: int | None, step: int) -> Iterator:
    end = -1 if stop is None else max(wanted, stop)
    position = 0
    if end == 0:
        return
    for item in items:
        if position == wanted:
            yield item
            wanted += step
        position += 1
        if position == end:
            return


def pairwise(iterable: Iterable, /) -> Iterator:
    previous = _SPENT
    for item in iterable:
        if previous is not _SPENT:
            yield previous, item
        previous = item


def batched(iterable: Iterable, n: int, *, strict: bool = False) -> Iterator:
    if n < 1:
        raise ValueError("n must be at least one")
    return _batches(steps(iterable), n, strict)


def _batches(items: Iterator, size: int, strict: bool) -> Iterator:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield tuple(batch)
            batch = []
    if batch:
        if strict:
            raise ValueError("batched(): incomplete batch")
        yield tuple(batch)


def tee(iterable: Iterable, n: int = 2, /) -> tuple:
    from collections import deque

    if n < 0:
        raise ValueError("n must be >= 0")
    items = steps(iterable)
    backlogs = [deque() for _ in range(n)]

    def branch(own: deque) -> Iterator:
        while True:
            if not own:
                item = next(items, _SPENT)
                if item is _SPENT:
                    return
                for backlog in backlogs:
                    backlog.append(item)
            yield own.popleft()

    return tuple([branch(backlog) for backlog in backlogs])


def zip_longest(*iterables: Iterable, fillvalue: object = None) -> Iterator:
    sources = [steps(iterable) for iterable in iterables]
    while True:
        row = [next(source, _SPENT) for source in sources]
        if not [item for item in row if item is not _SPENT]:
            return
        yield tuple([fillvalue if item is _SPENT else item for item in row])


def product(*iterables: Iterable, repeat: int = 1) -> Iterator:
    if repeat < 0:
        raise ValueError("repeat argument cannot be negative")
    pools = [tuple(iterable) for iterable in iterables] * repeat
    return _selections(len(pools), lambda chosen: range(len(pools[len(chosen)])), pools)


def permutations(iterable: Iterable, r: int | None = None) -> Iterator:
    pool = tuple(iterable)
    size = len(pool) if r is None else r

    def options(chosen: list) -> list:
        return [index for index in range(len(pool)) if index not in chosen] if size <= len(pool) else []

    return _from_pool(pool, size, options)


def combinations(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    spare = len(pool) - r + 1
    return _from_pool(pool, r, lambda chosen: range(chosen[-1] + 1 if chosen else 0, spare + len(chosen)))


def combinations_with_replacement(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    return _from_pool(pool, r, lambda chosen: range(chosen[-1] if chosen else 0, len(pool)))


def _from_pool(pool: tuple, size: int, options: Callable) -> Iterator:
    if size < 0:
        raise ValueError("r must be non-negative")
    return _selections(size, options, [pool] * size)


def _selections(size: int, options: Callable, pools: list) -> Iterator:
    """Walks a tree of choices depth first. `options` gives the indices that may follow those chosen."""
    if size == 0:
        yield ()
        return
    if not all(pools):
        return
    chosen = []
    pending = [iter(options(chosen))]
    prefixes = [()]
    while pending:
        prefix = prefixes[-1]
        pool = pools[len(chosen)]
        if len(pending) == size:
            for index in pending[-1]:
                yield prefix + (pool[index],)
        index = next(pending[-1], None)
        if index is None:
            del pending[-1], prefixes[-1], chosen[-1:]
        else:
            chosen.append(index)
            prefixes.append(prefix + (pool[index],))
            pending.append(iter(options(chosen)))
