"""`math.sumprod`."""

from __future__ import annotations

import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

__all__ = []


def sumprod(p: Iterable, q: Iterable) -> object:
    p, q = list(p), list(q)
    if len(p) != len(q):
        raise ValueError("Inputs are not the same length")
    products = [a * b for a, b in zip(p, q)]
    total = sum(products)
    if type(total) is not float or not math.isfinite(total):
        return total
    # Each product of floats is added with what its rounding lost.
    return math.fsum(
        products + [math.fma(a, b, -ab) for a, b, ab in zip(p, q, products) if type(ab) is float]
    )
