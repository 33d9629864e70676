"""The kinds of number, for `isinstance` and annotations. Each is a tuple of types, so none can be a base."""

from decimal import Decimal
from fractions import Fraction

__all__ = ["Complex", "Integral", "Number", "Rational", "Real"]

Integral = (int,)
Rational = (int, Fraction)
Real = (int, Fraction, float)
Complex = Real
Number = (int, Fraction, float, Decimal)
