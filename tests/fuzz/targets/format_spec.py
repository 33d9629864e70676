from datetime import datetime
from decimal import Decimal

for value in ("größe", -65, 2**70, 1234.5, -1e-300, float("nan"), Decimal("-1234.50"), datetime(2024, 2, 29)):
    for attempt in (
        lambda value: format(value, first),
        lambda value: second % value,
        lambda value: second % {"a": value},
        lambda value: second.encode() % (7, value),
        lambda value: second.format(value, 7, a=[value]),
    ):
        try:
            attempt(value)
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
            continue
