# expect: stop
from decimal import Decimal, getcontext

getcontext().prec = 300_000
print(Decimal(2).ln().exp())
