"""Arrays of numbers of one C type. They check and pack as CPython's do, and take the room of a list."""

from __future__ import annotations

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

__all__ = ["ArrayType", "array", "typecodes"]

typecodes = "bBhHiIlLqQfd"


class array:
    __hash__ = None

    def __init__(self, typecode: str, initializer: Iterable = (), /) -> None:
        if typecode not in list(typecodes):
            raise ValueError("bad typecode (must be b, B, h, H, i, I, l, L, q, Q, f or d)")
        if isinstance(initializer, str):
            raise TypeError(f"cannot use a str to initialize an array with typecode {typecode!r}")
        self.typecode, self._codec, self._items = typecode, struct.Struct(typecode), []
        self.itemsize = self._codec.size
        self._least = -(256**self.itemsize // 2) if typecode.islower() else 0
        self._beyond = self._least + 256**self.itemsize
        if isinstance(initializer, (bytes, bytearray)):
            self.frombytes(initializer)
        else:
            self.fromlist(list(initializer))

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def _checked(self, value: float) -> float:
        if self.typecode in "fd":
            if isinstance(value, (str, bytes)):
                raise TypeError(f"must be real number, not {type(value).__name__}")
            try:
                return (
                    float(value)
                    if self.typecode == "d"
                    else self._codec.unpack(self._codec.pack(float(value)))[0]
                )
            except OverflowError:
                return float(value) * float("inf")
        if not isinstance(value, int):
            raise TypeError(f"'{type(value).__name__}' object cannot be interpreted as an integer")
        if not self._least <= value < self._beyond:
            raise OverflowError(f"{value} is out of range for an array of type {self.typecode!r}")
        return int(value)

    def _holding(self, items: list) -> array:
        twin = array(self.typecode)
        twin._items = items
        return twin

    def _items_of(self, other: array) -> list:
        if not isinstance(other, array) or other.typecode != self.typecode:
            raise TypeError("can only combine with an array of the same kind")
        return other._items

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.typecode!r}{f', {self._items}' if self._items else ''})"

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator:
        return iter(self._items)

    def __contains__(self, value: object) -> bool:
        return value in self._items

    def __getitem__(self, index: int | slice) -> object:
        if isinstance(index, slice):
            return self._holding(self._items[index])
        try:
            return self._items[index]
        except IndexError:
            raise IndexError("array index out of range") from None

    def __setitem__(self, index: int | slice, value: object) -> None:
        self._items[index] = self._items_of(value) if isinstance(index, slice) else self._checked(value)

    def __delitem__(self, index: int | slice) -> None:
        del self._items[index]

    def __eq__(self, other: object) -> bool:
        return self._items == other._items if isinstance(other, array) else NotImplemented

    def __lt__(self, other: array) -> bool:
        return self._items < other._items if isinstance(other, array) else NotImplemented

    def __le__(self, other: array) -> bool:
        return self._items <= other._items if isinstance(other, array) else NotImplemented

    def __add__(self, other: array) -> array:
        return self._holding(self._items + self._items_of(other))

    def __iadd__(self, other: array) -> array:
        self._items += self._items_of(other)
        return self

    def __mul__(self, times: int) -> array:
        return self._holding(self._items * times)

    __rmul__ = __mul__

    def __imul__(self, times: int) -> array:
        self._items *= times
        return self

    def __copy__(self) -> array:
        return self[:]

    def __bytes__(self) -> bytes:
        return self.tobytes()

    def append(self, value: float, /) -> None:
        self._items.append(self._checked(value))

    def insert(self, index: int, value: float, /) -> None:
        self._items.insert(index, self._checked(value))

    def extend(self, values: Iterable, /) -> None:
        self.fromlist(self._items_of(values) if isinstance(values, array) else list(values))

    def pop(self, index: int = -1, /) -> float:
        return self._items.pop(index)

    def remove(self, value: float, /) -> None:
        self._items.remove(value)

    def index(self, value: float, /, *bounds: int) -> int:
        return self._items.index(value, *bounds)

    def count(self, value: float, /) -> int:
        return self._items.count(value)

    def reverse(self) -> None:
        self._items.reverse()

    def clear(self) -> None:
        self._items.clear()

    def tolist(self) -> list:
        return self._items.copy()

    def fromlist(self, values: list, /) -> None:
        self._items += [self._checked(value) for value in values]

    def tobytes(self) -> bytes:
        return b"".join([self._codec.pack(value) for value in self._items])

    def frombytes(self, data: bytes, /) -> None:
        if len(data) % self.itemsize:
            raise ValueError("bytes length not a multiple of item size")
        self._items += [value for (value,) in self._codec.iter_unpack(data)]

    def tofile(self, file: object, /) -> None:
        file.write(self.tobytes())

    def fromfile(self, file: object, count: int, /) -> None:
        data = file.read(count * self.itemsize)
        self.frombytes(data)
        if len(data) < count * self.itemsize:
            raise EOFError("read() didn't return enough bytes")

    def byteswap(self) -> None:
        self._items[:] = array(self.typecode, self.tobytes()[::-1])._items[::-1]


ArrayType = array
