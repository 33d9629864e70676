"""Packing numbers and bytes into binary records. The native layout is that of 64-bit little-endian Linux."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

__all__ = ["Struct", "calcsize", "error", "iter_unpack", "pack", "pack_into", "unpack", "unpack_from"]

_SIZES = {
    code: size for size, codes in ((1, "xcbB?s"), (2, "hHe"), (4, "iIlLf"), (8, "qQd")) for code in codes
}
_FRACTION_BITS = {"e": 10, "f": 23, "d": 52}


class error(Exception):
    """A format, a value or a buffer that doesn't fit."""


def _float_bits(value: float, code: str) -> int:
    width, fraction = _SIZES[code] * 8, _FRACTION_BITS[code]
    top = (1 << width - fraction - 1) - 1
    sign = (math.copysign(1, value) < 0) << width - 1
    if not math.isfinite(value):
        return sign | top << fraction | math.isnan(value) << fraction - 1
    exponent = max(math.frexp(value)[1] - 1 + top // 2, 1) if value else 1
    bits = (exponent - 1 << fraction) + round(math.ldexp(abs(value), fraction + top // 2 - exponent))
    if bits >> fraction >= top:
        raise OverflowError(f"float too large to pack with {code} format")
    return sign | bits


def _float_from(bits: int, code: str) -> float:
    width, fraction = _SIZES[code] * 8, _FRACTION_BITS[code]
    top = (1 << width - fraction - 1) - 1
    exponent, digits = bits >> fraction & top, bits % (1 << fraction)
    if exponent == top:
        size = math.nan if digits else math.inf
    else:
        size = math.ldexp(digits + (bool(exponent) << fraction), max(exponent, 1) - top // 2 - fraction)
    return -size if bits >> width - 1 else size


class Struct:
    def __init__(self, format: str) -> None:
        self.format, self.size, self._fields = format, 0, []
        order = re.match("[@=<>!]?", format)[0]
        self._order, is_native = "big" if order in (">", "!") else "little", order in ("", "@")
        for count, code in re.findall(r"(\d*)(\S)", format[len(order) :]):
            if code not in _SIZES:
                raise error("bad char in struct format")
            size, count = 8 if is_native and code in "lL" else _SIZES[code], int(count or 1)
            self.size += -self.size % size if is_native else 0
            if code == "s":
                self._fields.append((code, self.size, count))
            elif code != "x":
                self._fields += [(code, self.size + index * size, size) for index in range(count)]
            self.size += size * count

    def _packed(self, code: str, size: int, value: Any) -> bytes:
        if code in "sc":
            if not isinstance(value, (bytes, bytearray)) or code == "c" and len(value) != 1:
                raise error(f"argument for '{code}' must be a bytes object")
            return value[:size].ljust(size, b"\0")
        if code in _FRACTION_BITS:
            if not isinstance(value, (int, float)):
                raise error("required argument is not a float")
            return _float_bits(float(value), code).to_bytes(size, self._order)
        value = bool(value) if code == "?" else value
        if not isinstance(value, int):
            raise error("required argument is not an integer")
        low = -(256**size // 2) if code.islower() else 0
        if not low <= value < low + 256**size:
            raise error(f"'{code}' format requires {low} <= number <= {low + 256**size - 1}")
        return (value % 256**size).to_bytes(size, self._order)

    def _unpacked(self, code: str, data: bytes) -> Any:
        if code in "sc":
            return data
        number = int.from_bytes(data, self._order, signed=code in "bhilq")
        return (
            _float_from(number, code) if code in _FRACTION_BITS else bool(number) if code == "?" else number
        )

    def pack(self, *values: Any) -> bytes:
        if len(values) != len(self._fields):
            raise error(f"pack expected {len(self._fields)} items for packing (got {len(values)})")
        record = bytearray(self.size)
        for (code, at, size), value in zip(self._fields, values):
            record[at : at + size] = self._packed(code, size, value)
        return bytes(record)

    def pack_into(self, buffer: bytearray, offset: int, *values: Any) -> None:
        offset = self._place("pack_into", "packing", buffer, offset)
        buffer[offset : offset + self.size] = self.pack(*values)

    def _place(self, name: str, doing: str, buffer: bytes, offset: int) -> int:
        offset += len(buffer) if offset < 0 else 0
        if not 0 <= offset <= len(buffer) - self.size:
            raise error(
                f"{name} requires a buffer of at least {offset + self.size} bytes for {doing} {self.size} bytes "
                f"at offset {offset} (actual buffer size is {len(buffer)})"
            )
        return offset

    def unpack_from(self, buffer: bytes, offset: int = 0) -> tuple:
        offset = self._place("unpack_from", "unpacking", buffer, offset)
        record = bytes(buffer[offset : offset + self.size])
        return tuple([self._unpacked(code, record[at : at + size]) for code, at, size in self._fields])

    def unpack(self, buffer: bytes) -> tuple:
        if len(buffer) != self.size:
            raise error(f"unpack requires a buffer of {self.size} bytes")
        return self.unpack_from(buffer)

    def iter_unpack(self, buffer: bytes) -> Iterator[tuple]:
        if not self.size or len(buffer) % self.size:
            raise error(f"iterative unpacking requires a buffer of a multiple of {self.size} bytes")
        return (self.unpack_from(buffer, at) for at in range(0, len(buffer), self.size))


_compiled = lru_cache(100)(Struct)


def calcsize(format: str) -> int:
    return _compiled(format).size


def pack(format: str, *values: Any) -> bytes:
    return _compiled(format).pack(*values)


def pack_into(format: str, buffer: bytearray, offset: int, *values: Any) -> None:
    _compiled(format).pack_into(buffer, offset, *values)


def unpack(format: str, buffer: bytes) -> tuple:
    return _compiled(format).unpack(buffer)


def unpack_from(format: str, buffer: bytes, offset: int = 0) -> tuple:
    return _compiled(format).unpack_from(buffer, offset)


def iter_unpack(format: str, buffer: bytes) -> Iterator[tuple]:
    return _compiled(format).iter_unpack(buffer)
