"""`format(fraction, spec)`. The digits are exact, and a tie is rounded to the even one."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fractions import Fraction

__all__ = []

_SPEC = r"(?s)(?:(.)?([<>=^]))?([-+ ]?)(z?)(#?)(0(?=\d))?(0|[1-9]\d*)?([,_]?)(?:\.(0|[1-9]\d*))?([eEfFgG%]?)"


def _figures(size: Fraction, count: int) -> tuple[str, int]:
    """This many significant digits, and the power of ten of the first."""
    if not size:
        return "0" * count, 0
    ten = type(size)(10)
    power = len(str(size.numerator)) - len(str(size.denominator))
    power -= size < ten**power
    digits = str(round(size * ten ** (count - 1 - power)))
    return digits[:count], power + len(digits) - count


def _decimal(size: Fraction, kind: str, precision: int, keeps_point: bool) -> tuple[str, str, str]:
    """The digits before the point, those after it, and what follows them."""
    suffix = "%" if kind == "%" else ""
    if kind in "fF%":
        digits, places = str(round(size * 10 ** (precision + 2 * len(suffix)))), precision
    else:
        count = precision + 1 if kind in "eE" else max(precision, 1)
        digits, power = _figures(size, count)
        places = count - 1 - power
        if kind in "eE" or not -4 <= power < count:
            places, suffix = count - 1, f"{'E' if kind.isupper() else 'e'}{power:+03}"
    digits = digits.rjust(places + 1, "0")
    whole, rest = digits[: len(digits) - places], digits[len(digits) - places :]
    return whole, rest.rstrip("0") if kind in "gG" and not keeps_point else rest, suffix


def formatted(value: Fraction, spec: str) -> str:
    found = re.fullmatch(_SPEC, spec)
    fill, align, sign, no_minus_zero, alternate, zeros, width, mark, precision, kind = (
        found.groups("") if found else [""] * 10
    )
    if not found or (align and zeros) or (not kind and (no_minus_zero or zeros or precision)):
        raise ValueError(f"Invalid format specifier {spec!r} for object of type {type(value).__name__!r}")
    width, is_negative = int(width or 0), value < 0
    if kind:
        whole, rest, suffix = _decimal(abs(value), kind, int(precision or 6), bool(alternate))
        is_negative = is_negative and not (no_minus_zero and not (whole + rest).strip("0"))
        tail = "." * bool(rest or alternate) + rest + suffix
    else:
        whole, tail = (
            abs(value.numerator),
            f"/{value.denominator:{mark}}" * bool(value.denominator > 1 or alternate),
        )
    sign = "-" if is_negative else sign.strip("-")
    padding = f"0{max(width - len(sign + tail), 1)}" if zeros else ""
    body, fill = f"{int(whole):{padding}{mark}}{tail}", fill or " "
    if align == "=":
        return sign + body.rjust(width - len(sign), fill)
    return f"{sign + body:{fill}{align or '>'}{width or ''}}"
