import decimal
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal, Inexact, getcontext, localcontext

CENT = Decimal("0.01")
total = sum(Decimal(price) for price in ("19.99", "5.01", "1234.565"))
print(total, total.quantize(CENT), total.quantize(CENT, rounding=ROUND_HALF_UP), f"{total:>12,.2f}", repr(-total))
print((1 + Decimal("0.05") / 12) ** 360, Decimal(2).sqrt(), Decimal(4) ** Decimal("0.5"), divmod(Decimal(-7), 2))
with localcontext() as context:
    context.prec = 4
    print(Decimal(2) / 3, context.flags[Inexact])
    context.traps[Inexact] = True
    try:
        Decimal(1) / 3
    except Inexact as error:
        print(repr(error))
print(Decimal(2) / 3, getcontext().prec)
short = Context(prec=3, rounding=ROUND_DOWN)
print(short.divide(2, 3), Decimal(2).sqrt(short), short.create_decimal("1.2399"), short)
getcontext().prec = decimal.MAX_PREC
print(Decimal(1) / 8, Decimal("1e40") + 1)
getcontext().prec = 28
for attempt in (lambda: Decimal("$5"), lambda: total / 0, lambda: total + 0.5, lambda: Decimal("NaN") < 1):
    try:
        attempt()
    except (decimal.DecimalException, TypeError) as error:
        print(type(error).__name__, isinstance(error, ZeroDivisionError), error)
