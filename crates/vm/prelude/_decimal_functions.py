"""The methods of `Decimal` that need a series, and those too rare to be native.

A series is summed in integers that stand for numbers with a fixed count of decimal places, well past the precision.
"""

from __future__ import annotations

import math
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, getcontext

from _decimal import signal

_INVALID = 1
_GUARD_DIGITS = 25


class DecimalTuple(tuple):
    @property
    def sign(self) -> int:
        return self[0]

    @property
    def digits(self) -> tuple[int, ...]:
        return self[1]

    @property
    def exponent(self) -> int | str:
        return self[2]

    def __repr__(self) -> str:
        return f"DecimalTuple(sign={self[0]}, digits={self[1]}, exponent={self[2]!r})"


def to_tuple(sign: int, coefficient: int, exponent: int | str) -> DecimalTuple:
    digits = "" if exponent in ("n", "N") and not coefficient else str(coefficient)
    return DecimalTuple((sign, tuple([int(digit) for digit in digits]), exponent))


def from_tuple(parts: tuple) -> Decimal:
    if len(parts) != 3:
        raise ValueError("argument must be a sequence of length 3")
    sign, digits, exponent = parts
    if sign not in (0, 1):
        raise ValueError("sign must be an integer with the value 0 or 1")
    if not all(isinstance(digit, int) and 0 <= digit <= 9 for digit in digits):
        raise ValueError("coefficient must be a tuple of digits")
    text = "".join([str(digit) for digit in digits])
    special = {"F": "Infinity", "n": f"NaN{text}", "N": f"sNaN{text}"}
    return Decimal("-" * sign + special.get(exponent, f"0{text}E{exponent}"))


def _split(number: Decimal) -> tuple[int, int]:
    """The signed coefficient and the exponent."""
    sign, digits, exponent = number.as_tuple()
    return int(Decimal((sign, digits, 0))), exponent


def _invalid() -> Decimal:
    signal(_INVALID)
    return Decimal("NaN")


def _inexact(coefficient: int, exponent: int, half_even: bool = True) -> Decimal:
    """Rounds a number that goes on past these digits."""
    context = getcontext()
    number = Decimal(f"{coefficient}1E{exponent - 1}")
    rounding = context.rounding
    context.rounding = ROUND_HALF_EVEN if half_even else rounding
    try:
        return +number
    finally:
        context.rounding = rounding


def _ln_near_one(top: int, bottom: int, unit: int) -> int:
    """Twice the inverse hyperbolic tangent of `(x - 1) / (x + 1)`."""
    term = abs(top - bottom) * unit // (top + bottom)
    square, total, odd = term * term // unit, 0, 1
    while term:
        total, term, odd = total + term // odd, term * square // unit, odd + 2
    return 2 * total if top >= bottom else -2 * total


def _ln_ten(unit: int) -> int:
    return 3 * _ln_near_one(2, 1, unit) + _ln_near_one(5, 4, unit)


def _ln(number: Decimal, places: int) -> tuple[int, int]:
    """The logarithm, and its count of places: more than was asked, since one near zero needs them."""
    coefficient, exponent = _split(number)
    places += number.adjusted() - exponent + 20
    unit, twos = 10**places, coefficient.bit_length()
    fraction = _ln_near_one(coefficient, 1 << twos, unit)
    return fraction + twos * _ln_near_one(2, 1, unit) + exponent * _ln_ten(unit), places


def _exp(power: int, places: int) -> tuple[int, int]:
    """The coefficient and exponent of e to a power."""
    unit = 10**places
    tens, rest = divmod(power, _ln_ten(unit))
    total, term, count = 0, unit, 0
    while term:
        count += 1
        total, term = total + term, term * rest // (unit * count)
    return total, min(max(tens, -(10**17)), 10**17) - places


def _times(number: Decimal, fixed: int) -> int:
    """A product in the places of `fixed`. One too large or too small to matter is cut short."""
    coefficient, exponent = _split(number)
    product = coefficient * fixed
    if exponent >= 0:
        return product * 10 ** min(exponent, product.bit_length() + getcontext().prec + 100)
    return product // 10 ** min(-exponent, product.bit_length() + 1)


def decimal_exp(number: Decimal) -> Decimal:
    if not number.is_finite():
        return Decimal(0) if number.is_infinite() and number < 0 else +number
    if not number:
        return Decimal(1)
    places = getcontext().prec + _GUARD_DIGITS + 20
    return _inexact(*_exp(_times(number, 10**places), places))


def _unusual_logarithm(number: Decimal) -> Decimal | None:
    if number.is_nan() or (number.is_infinite() and number > 0):
        return +number
    if number <= 0:
        return _invalid() if number else Decimal("-Infinity")
    return Decimal(0) if number == 1 else None


def decimal_ln(number: Decimal) -> Decimal:
    if (unusual := _unusual_logarithm(number)) is not None:
        return unusual
    logarithm, places = _ln(number, getcontext().prec + _GUARD_DIGITS)
    return _inexact(logarithm, -places)


def decimal_log10(number: Decimal) -> Decimal:
    if (unusual := _unusual_logarithm(number)) is not None:
        return unusual
    if sum(number.as_tuple().digits) == 1:
        return +Decimal(number.adjusted())
    logarithm, places = _ln(number, getcontext().prec + _GUARD_DIGITS)
    return _inexact(logarithm * 10**places // _ln_ten(10**places), -places)


def power(base: Decimal | int, exponent: Decimal | int) -> Decimal:
    """A power that can't be worked out exactly. A negative base has a whole exponent."""
    base, exponent = Decimal(base), Decimal(exponent)
    digits = getcontext().prec + _GUARD_DIGITS
    if base.copy_abs() == 1:
        coefficient, tens = 10**digits, -digits
    else:
        logarithm, places = _ln(base.copy_abs(), digits + min(max(exponent.adjusted(), 0), 1000))
        coefficient, tens = _exp(_times(exponent, logarithm), places)
        # The series may fall just short of a power that is in fact a round number.
        noise = places - digits
        coefficient, tens = round(coefficient, -noise) // 10**noise, tens + noise
    is_odd = base < 0 and _split(exponent)[1] <= 0 and int(exponent) % 2
    return _inexact(-coefficient if is_odd else coefficient, tens, half_even=False)


def root_of_ratio(top: int, bottom: int) -> Decimal:
    """The square root of an exact ratio, rounded once."""
    if Context(prec=2 * getcontext().prec).divide(top, bottom) * bottom == top:
        return (Decimal(top) / bottom).sqrt()
    places = getcontext().prec + _GUARD_DIGITS + bottom.bit_length() // 6
    return _inexact(math.isqrt(top * 100**places // bottom), -places)


def decimal_compare(a: Decimal, b: Decimal | int) -> Decimal:
    return a + b if a.is_nan() or Decimal(b).is_nan() else Decimal((a > b) - (a < b))


def _extreme(choose: object, a: Decimal, b: Decimal) -> Decimal:
    numbers = [number for number in (a, b) if not number.is_nan()]
    if not numbers or a.is_snan() or b.is_snan():
        return a + b

    def rank(number: Decimal) -> tuple:
        sign = -1 if number.is_signed() else 1
        return number, sign, sign * _split(number)[1] if number.is_finite() else 0

    return choose(numbers, key=rank) * 1


def decimal_max(a: Decimal, b: Decimal | int) -> Decimal:
    return _extreme(max, a, Decimal(b))


def decimal_min(a: Decimal, b: Decimal | int) -> Decimal:
    return _extreme(min, a, Decimal(b))


def decimal_is_normal(number: Decimal) -> bool:
    return number.is_finite() and bool(number) and number.adjusted() >= getcontext().Emin


def decimal_same_quantum(a: Decimal, b: Decimal | int) -> bool:
    b = Decimal(b)
    return (a.is_nan() and b.is_nan()) or a.as_tuple().exponent == b.as_tuple().exponent


def decimal_scaleb(number: Decimal, places: Decimal | int) -> Decimal:
    places, context = Decimal(places), getcontext()
    if number.is_nan() or places.is_nan():
        return number + places
    if places.as_tuple().exponent != 0 or places.copy_abs() > 2 * (context.Emax + context.prec):
        return _invalid()
    return number * Decimal((0, (1,), int(places)))


def decimal_remainder_near(a: Decimal, b: Decimal | int) -> Decimal:
    size = Decimal(b).copy_abs()
    if not size.is_finite() or not Context(getcontext().prec, traps=()).divide_int(a, b).is_finite():
        return a % b
    exact = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)
    whole, rest = exact.divmod(a, b)
    twice = exact.multiply(rest.copy_abs(), 2)
    if twice > size or (twice == size and int(whole) % 2):
        rest = exact.subtract(rest, size.copy_sign(rest))
    return rest * 1
