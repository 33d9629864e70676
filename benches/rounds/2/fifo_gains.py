# Gains on sold shares, first in and first out.
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True)
class Lot:
    bought: datetime
    shares: int
    price: Decimal


lots, gains = defaultdict(deque), defaultdict(Decimal)
for i in range(24_000):
    when = datetime.strptime(f"{i % 28 + 1:02d}/{i // 2000 + 1:02d}/2024 10:30", "%d/%m/%Y %H:%M")
    symbol, shares, price = f"S{i % 11}", i % 9 + 1, Decimal(i * 31 % 9000 + 100) / 100
    if i % 3:
        lots[symbol].append(Lot(when, shares, price))
        continue
    while shares and lots[symbol]:
        lot = lots[symbol].popleft()
        sold = min(shares, lot.shares)
        gains[symbol, (when - lot.bought).days > 90] += (price - lot.price) * sold
        shares -= sold
        if sold < lot.shares:
            lots[symbol].appendleft(replace(lot, shares=lot.shares - sold))
print(f"{sum(gains.values()):,.2f}", len(gains), sum(lot.shares * lot.price for held in lots.values() for lot in held))
