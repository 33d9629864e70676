# Plays a year of orders against the stock of three warehouses.
from dataclasses import dataclass, field
from enum import Enum


class Outcome(Enum):
    SHIPPED = "shipped"
    SPLIT = "split"
    SHORT = "short"


class OutOfStock(Exception):
    pass


@dataclass
class Warehouse:
    name: str
    stock: dict = field(default_factory=dict)

    def __contains__(self, sku):
        return self.stock.get(sku, 0) > 0

    def take(self, sku, wanted):
        taken = min(wanted, self.stock[sku])
        self.stock[sku] -= taken
        return taken


def fulfil(sku, quantity):
    holders = sorted((w for w in warehouses if sku in w), key=lambda w: -w.stock[sku])
    if sum(w.stock[sku] for w in holders) < quantity:
        raise OutOfStock(sku)
    for used, warehouse in enumerate(holders):
        quantity -= warehouse.take(sku, quantity)
        if not quantity:
            return Outcome.SPLIT if used else Outcome.SHIPPED


skus = [f"SKU-{i:04}" for i in range(300)]
warehouses = [Warehouse(name, {sku: 20 + i % 17 for i, sku in enumerate(skus)}) for name in ("north", "south", "west")]
tally = {outcome: 0 for outcome in Outcome}
for order in range(80_000):
    sku = skus[order * 31 % 293]
    try:
        tally[fulfil(sku, 1 + order % 9)] += 1
    except OutOfStock as error:
        tally[Outcome.SHORT] += 1
        for warehouse in warehouses:
            warehouse.stock[error.args[0]] += 25
print({outcome.value: count for outcome, count in tally.items()})
