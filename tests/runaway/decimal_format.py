# expect: stop
from decimal import Decimal

print(len(f"{Decimal('1e999999999999'):f}"))
