"""`collections.Counter`."""

from __future__ import annotations

from _containers import count_into

__all__ = []

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class Counter(dict):
    """A dict of counts, in which a missing key counts zero."""

    def __init__(self, iterable: object = None, /, **kwargs: int) -> None:
        self.update(iterable, **kwargs)

    def __missing__(self, key: object) -> int:
        return 0

    def __delitem__(self, key: object) -> None:
        self.pop(key, None)

    def __repr__(self) -> str:
        if not self:
            return f"{type(self).__name__}()"
        try:
            pairs = self.most_common()
        except TypeError:
            pairs = self.items()
        return f"{type(self).__name__}({dict(pairs)!r})"

    def update(self, iterable: object = None, /, **kwargs: int) -> None:
        if hasattr(iterable, "items"):
            if self:
                for key, count in iterable.items():
                    self[key] = count + self.get(key, 0)
            else:
                dict.update(self, iterable)
        elif iterable is not None:
            # A subclass may have its own `get` or `__setitem__`.
            for key in count_into(self, iterable) if type(self) is Counter else iterable:
                self[key] = self.get(key, 0) + 1
        if kwargs:
            self.update(kwargs)

    def subtract(self, iterable: object = None, /, **kwargs: int) -> None:
        for counts in (Counter(iterable), kwargs):
            for key, count in counts.items():
                self[key] = self.get(key, 0) - count

    def most_common(self, n: int | None = None) -> list:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self) -> Iterator:
        return (key for key, count in self.items() for _ in range(count))

    def total(self) -> int:
        return sum(self.values())

    def copy(self) -> Counter:
        return type(self)(self)

    @classmethod
    def fromkeys(cls, iterable: object, v: object = None) -> Counter:
        raise NotImplementedError("Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")

    def _combined(self, other: object, combine: Callable) -> Counter:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = [(key, combine(self[key], other[key])) for key in {**self, **other}]
        return Counter({key: count for key, count in counts if count > 0})

    def _combine(self, other: dict, combine: Callable) -> Counter:
        for key, count in list(other.items()):
            self[key] = combine(self[key], count)
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def _everywhere(self, other: object, holds: Callable) -> bool:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(holds(self[key], other[key]) for key in {**self, **other})

    def __add__(self, other: Counter) -> Counter:
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other: Counter) -> Counter:
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other: Counter) -> Counter:
        return self._combined(other, max) if isinstance(other, Counter) else dict.__or__(self, other)

    def __and__(self, other: Counter) -> Counter:
        return self._combined(other, min)

    def __iadd__(self, other: Counter) -> Counter:
        return self._combine(other, lambda a, b: a + b)

    def __isub__(self, other: Counter) -> Counter:
        return self._combine(other, lambda a, b: a - b)

    def __ior__(self, other: Counter) -> Counter:
        return self._combine(other, max)

    def __iand__(self, other: Counter) -> Counter:
        return self._combine({key: other[key] for key in self}, min)

    def __pos__(self) -> Counter:
        return self + Counter()

    def __neg__(self) -> Counter:
        return Counter() - self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, dict) and not isinstance(other, Counter):
            return dict.copy(self) == other
        return self._everywhere(other, lambda a, b: a == b)

    def __le__(self, other: Counter) -> bool:
        return self._everywhere(other, lambda a, b: a <= b)

    def __ge__(self, other: Counter) -> bool:
        return self._everywhere(other, lambda a, b: a >= b)

    def __lt__(self, other: Counter) -> bool:
        return self <= other and not self == other

    def __gt__(self, other: Counter) -> bool:
        return self >= other and not self == other
