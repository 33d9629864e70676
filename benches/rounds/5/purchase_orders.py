# Forecast each product's demand from its daily sales and draft one purchase order per supplier.
import math
import random
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, median, pstdev

rng = random.Random(65)


@dataclass
class Product:
    sku: str
    supplier: str
    lead_days: int
    on_hand: int
    pack: int
    cost: float
    sales: list[int] = field(default_factory=list)


def make_product(i):
    level = rng.choice([0, 2, 5, 12, 40])
    sales = [max(0, round(rng.gauss(level, level / 3))) for _ in range(56)]
    return Product(f"SKU-{i:05d}", f"supplier-{rng.randint(1, 25):02d}", rng.randint(2, 21),
                   rng.randint(0, 400), rng.choice([1, 6, 12, 24]), round(rng.uniform(0.5, 60), 2), sales)


def forecast(sales, alpha=0.2):
    level = fmean(sales[:7])
    for sold in sales[7:]:
        level = alpha * sold + (1 - alpha) * level
    return level


products = [make_product(i) for i in range(2500)]
orders = defaultdict(list)
cover = []
for p in products:
    if not any(p.sales):
        continue
    demand = forecast(p.sales)
    reorder_point = math.ceil(demand * p.lead_days + 1.65 * pstdev(p.sales) * math.sqrt(p.lead_days))
    cover.append(p.on_hand / demand)
    if p.on_hand <= reorder_point:
        qty = math.ceil((reorder_point + 14 * demand - p.on_hand) / p.pack) * p.pack
        orders[p.supplier].append({"sku": p.sku, "qty": qty, "cost": round(qty * p.cost, 2)})

totals = {supplier: sum(line["cost"] for line in lines) for supplier, lines in orders.items()}
print(f"{sum(map(len, orders.values()))} of {len(products)} products need reordering")
print(f"median cover: {median(cover):.1f} days")
for supplier in sorted(totals, key=totals.get, reverse=True)[:3]:
    biggest = max(orders[supplier], key=lambda line: line["cost"])
    print(f"{supplier}: ${totals[supplier]:,.2f}, largest {biggest['sku']} x{biggest['qty']}")
