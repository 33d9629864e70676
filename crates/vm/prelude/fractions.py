"""Exact rational numbers."""

from __future__ import annotations

import math
from decimal import Decimal

__all__ = ["Fraction"]

_HASH_MODULUS = 2**61 - 1


def _parse(text: str) -> tuple[int, int]:
    top, slash, bottom = text.strip().partition("/")
    try:
        if slash:
            top, bottom = top.rstrip(), bottom.lstrip()
            if top[-1:].isdigit() and bottom[:1].isdigit():
                return int(top), int(bottom)
        elif top[-1:] in "0123456789.":
            float(top)
            return Decimal(top).as_integer_ratio()
    except ValueError:
        pass
    raise ValueError(f"Invalid literal for Fraction: {text!r}")


def _exact(value: object) -> bool:
    return isinstance(value, (int, Fraction))


class Fraction:
    """A ratio of two integers, kept in lowest terms with a positive denominator."""

    def __init__(self, numerator: object = 0, denominator: object = None) -> None:
        if type(numerator) is int and type(denominator) is int:
            top, bottom = numerator, denominator
        elif denominator is not None:
            if not (_exact(numerator) and _exact(denominator)):
                raise TypeError("both arguments should be Rational instances")
            top = numerator.numerator * denominator.denominator
            bottom = numerator.denominator * denominator.numerator
        elif isinstance(numerator, str):
            top, bottom = _parse(numerator)
        elif isinstance(numerator, (int, float, Fraction, Decimal)):
            top, bottom = numerator.as_integer_ratio()
        else:
            raise TypeError("argument should be a string or a Rational instance")
        if bottom == 0:
            raise ZeroDivisionError(f"Fraction({top}, 0)")
        common = math.gcd(top, bottom) if bottom > 0 else -math.gcd(top, bottom)
        self._top = top // common
        self._bottom = bottom // common

    @classmethod
    def from_float(cls, f: float) -> Fraction:
        if not isinstance(f, (int, float)):
            raise TypeError(f"Fraction.from_float() only takes floats, not {f!r} ({type(f).__name__})")
        return cls(f)

    @classmethod
    def from_decimal(cls, dec: Decimal) -> Fraction:
        if not isinstance(dec, (int, Decimal)):
            raise TypeError(
                f"Fraction.from_decimal() only takes Decimals, not {dec!r} ({type(dec).__name__})"
            )
        return cls(dec)

    @property
    def numerator(self) -> int:
        return self._top

    @property
    def denominator(self) -> int:
        return self._bottom

    @property
    def real(self) -> Fraction:
        return self

    @property
    def imag(self) -> int:
        return 0

    def conjugate(self) -> Fraction:
        return self

    def as_integer_ratio(self) -> tuple[int, int]:
        return self._top, self._bottom

    def is_integer(self) -> bool:
        return self._bottom == 1

    def limit_denominator(self, max_denominator: int = 1000000) -> Fraction:
        """The nearest fraction whose denominator is no greater than the one given."""
        if max_denominator < 1:
            raise ValueError("max_denominator should be at least 1")
        if self._bottom <= max_denominator:
            return self
        # Walk the continued fraction. The answer is its last convergent that fits, or a part of the next step.
        older, newer = (0, 1), (1, 0)
        rest, divisor = self._top, self._bottom
        while older[1] + rest // divisor * newer[1] <= max_denominator:
            term, remainder = divmod(rest, divisor)
            older, newer = newer, (older[0] + term * newer[0], older[1] + term * newer[1])
            rest, divisor = divisor, remainder
        term = (max_denominator - older[1]) // newer[1]
        convergent = Fraction(*newer)
        partial = Fraction(older[0] + term * newer[0], older[1] + term * newer[1])
        return partial if abs(partial - self) < abs(convergent - self) else convergent

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._top}, {self._bottom})"

    def __str__(self) -> str:
        return str(self._top) if self._bottom == 1 else f"{self._top}/{self._bottom}"

    def __format__(self, spec: str) -> str:
        from _fraction_format import formatted

        return formatted(self, spec) if spec else str(self)

    def __add__(self, other: object) -> object:
        if _exact(other):
            top, bottom = other.as_integer_ratio()
            return Fraction(self._top * bottom + top * self._bottom, self._bottom * bottom)
        return float(self) + other if isinstance(other, float) else NotImplemented

    def __radd__(self, other: object) -> object:
        return self.__add__(other)

    def __sub__(self, other: object) -> object:
        return self + -other if isinstance(other, (int, float, Fraction)) else NotImplemented

    def __rsub__(self, other: object) -> object:
        return (-self).__add__(other)

    def __mul__(self, other: object) -> object:
        if _exact(other):
            top, bottom = other.as_integer_ratio()
            return Fraction(self._top * top, self._bottom * bottom)
        return float(self) * other if isinstance(other, float) else NotImplemented

    def __rmul__(self, other: object) -> object:
        return self.__mul__(other)

    def __truediv__(self, other: object) -> object:
        if _exact(other):
            top, bottom = other.as_integer_ratio()
            if top == 0:
                raise ZeroDivisionError(f"Fraction({(self._top > 0) - (self._top < 0)}, 0)")
            return Fraction(self._top * bottom, self._bottom * top)
        return float(self) / other if isinstance(other, float) else NotImplemented

    def __rtruediv__(self, other: object) -> object:
        if _exact(other):
            return Fraction(other) / self
        return other / float(self) if isinstance(other, float) else NotImplemented

    def __divmod__(self, other: object) -> object:
        if _exact(other):
            top, bottom = other.as_integer_ratio()
            whole, rest = divmod(self._top * bottom, self._bottom * top)
            return whole, Fraction(rest, self._bottom * bottom)
        return divmod(float(self), other) if isinstance(other, float) else NotImplemented

    def __rdivmod__(self, other: object) -> object:
        if _exact(other):
            return divmod(Fraction(other), self)
        return divmod(other, float(self)) if isinstance(other, float) else NotImplemented

    def __floordiv__(self, other: object) -> object:
        return divmod(self, other)[0] if isinstance(other, (int, float, Fraction)) else NotImplemented

    def __rfloordiv__(self, other: object) -> object:
        return divmod(other, self)[0] if isinstance(other, (int, float)) else NotImplemented

    def __mod__(self, other: object) -> object:
        return divmod(self, other)[1] if isinstance(other, (int, float, Fraction)) else NotImplemented

    def __rmod__(self, other: object) -> object:
        return divmod(other, self)[1] if isinstance(other, (int, float)) else NotImplemented

    def __pow__(self, other: object) -> object:
        if _exact(other) and other.denominator == 1:
            power = other.numerator
            if power < 0:
                return Fraction(self._bottom**-power, self._top**-power)
            return Fraction(self._top**power, self._bottom**power)
        return float(self) ** float(other) if isinstance(other, (float, Fraction)) else NotImplemented

    def __rpow__(self, other: object) -> object:
        if not isinstance(other, (int, float)):
            return NotImplemented
        if self._bottom != 1:
            return other ** float(self)
        return Fraction(other) ** self if _exact(other) and self._top < 0 else other**self._top

    def __neg__(self) -> Fraction:
        return Fraction(-self._top, self._bottom)

    def __pos__(self) -> Fraction:
        return self

    def __abs__(self) -> Fraction:
        return -self if self._top < 0 else self

    def __bool__(self) -> bool:
        return self._top != 0

    def __float__(self) -> float:
        return self._top / self._bottom

    def __floor__(self) -> int:
        return self._top // self._bottom

    def __ceil__(self) -> int:
        return -(-self._top // self._bottom)

    def __trunc__(self) -> int:
        return self.__ceil__() if self._top < 0 else self.__floor__()

    def __int__(self) -> int:
        return self.__trunc__()

    def __round__(self, ndigits: int | None = None) -> object:
        if ndigits is not None:
            scale = Fraction(10) ** ndigits
            return round(self * scale) / scale
        nearest, rest = divmod(2 * self._top + self._bottom, 2 * self._bottom)
        return nearest - nearest % 2 if rest == 0 else nearest

    def __hash__(self) -> int:
        """The residue modulo the prime that every kind of number hashes by, so equal numbers hash alike."""
        if self._bottom % _HASH_MODULUS == 0:
            return hash(math.inf if self._top > 0 else -math.inf)
        return hash(self._top * pow(self._bottom, -1, _HASH_MODULUS))

    def _excess(self, other: object) -> object:
        """A number with the sign of `self - other`, or None if the two can't be compared."""
        if isinstance(other, float) and not math.isfinite(other):
            return -other
        if isinstance(other, Decimal) and not other.is_finite():
            return -float(other)
        if not isinstance(other, (int, float, Fraction, Decimal)):
            return None
        top, bottom = other.as_integer_ratio()
        return self._top * bottom - top * self._bottom

    def __eq__(self, other: object) -> object:
        excess = self._excess(other)
        return NotImplemented if excess is None else excess == 0

    def __lt__(self, other: object) -> object:
        excess = self._excess(other)
        return NotImplemented if excess is None else excess < 0

    def __le__(self, other: object) -> object:
        excess = self._excess(other)
        return NotImplemented if excess is None else excess <= 0

    def __gt__(self, other: object) -> object:
        excess = self._excess(other)
        return NotImplemented if excess is None else excess > 0

    def __ge__(self, other: object) -> object:
        excess = self._excess(other)
        return NotImplemented if excess is None else excess >= 0
