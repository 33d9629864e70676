"""What the natives of numbers hand over: operands that are objects, and conversions that are rarely used."""

from __future__ import annotations

import math
from collections.abc import Iterable


def divmod_objects(a: object, b: object) -> object:
    for receiver, name, other in ((a, "__divmod__", b), (b, "__rdivmod__", a)):
        method = getattr(type(receiver), name, None)
        result = NotImplemented if method is None else method(receiver, other)
        if result is not NotImplemented:
            return result
    raise TypeError(
        f"unsupported operand type(s) for divmod(): '{type(a).__name__}' and '{type(b).__name__}'"
    )


def power(base: object, exponent: object) -> object:
    return base**exponent


def modular_power(base: object, exponent: object, modulus: object) -> object:
    if isinstance(base, (int, float)) or not hasattr(base, "__pow__"):
        raise TypeError("pow() 3rd argument not allowed unless all arguments are integers")
    return base.__pow__(exponent, modulus)


def product(items: Iterable, start: object) -> object:
    for item in items:
        start = start * item
    return start


def sum_as_floats(items: Iterable) -> float:
    # Unlike `float`, `ldexp` refuses strings.
    return math.fsum([math.ldexp(item, 0) for item in items])


def distance(p: Iterable, q: Iterable) -> float:
    p, q = list(p), list(q)
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return math.hypot(*[math.ldexp(a, 0) - math.ldexp(b, 0) for a, b in zip(p, q)])


def int_from_items(items: Iterable, byteorder: str, signed: bool) -> int:
    if isinstance(items, (int, str)):
        raise TypeError(f"cannot convert '{type(items).__name__}' object to bytes")
    return int.from_bytes(bytes(items), byteorder, signed=signed)


def float_from_hex(text: str) -> float:
    import re

    pattern = r"([+-]?)(?:(inf|infinity|nan)|(?:0x)?(?=\.?[0-9a-f])([0-9a-f]*)\.?([0-9a-f]*)(?:p([+-]?\d+))?)"
    found = re.fullmatch(pattern, str.strip(text).lower())
    if not found:
        raise ValueError("invalid hexadecimal floating-point string")
    sign, special, whole, fraction, exponent = found.groups()
    if special:
        return float(sign + special)
    digits = int(whole + fraction, 16)
    scale = min(max(int(exponent or 0) - 4 * len(fraction), -1100 - digits.bit_length()), 1100)
    try:
        size = (digits << max(scale, 0)) / (1 << max(-scale, 0))
    except OverflowError:
        raise OverflowError("hexadecimal value too large to represent as a float") from None
    return -size if sign == "-" else size
