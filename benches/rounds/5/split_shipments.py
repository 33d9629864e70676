# For each order, choose the fewest warehouses that can fill it at the lowest shipping cost, and take the stock.
import random
from collections import Counter
from itertools import combinations

rng = random.Random(68)
skus = [f"P{i:03d}" for i in range(60)]
ship_cost = {code: round(rng.uniform(4, 15), 2) for code in ["AMS", "BER", "CPH", "DUB", "LIS", "MAD", "MIL", "WAW"]}
stock = {code: Counter({sku: rng.randint(5, 70) for sku in rng.sample(skus, 28)}) for code in ship_cost}
orders = [
    {"id": 9000 + i, "lines": [{"sku": rng.choice(skus), "qty": rng.randint(1, 4)} for _ in range(rng.randint(1, 6))]}
    for i in range(1200)
]


def can_fill(sites, need):
    return all(sum(stock[code][sku] for code in sites) >= qty for sku, qty in need.items())


def shipping(sites):
    return sum(ship_cost[code] for code in sites)


def choose(need):
    for size in range(1, 5):
        feasible = [sites for sites in combinations(stock, size) if can_fill(sites, need)]
        if feasible:
            return min(feasible, key=shipping)
    return None


parcels, units, backorders, spent = Counter(), Counter(), [], 0.0
for order in orders:
    need = Counter()
    for line in order["lines"]:
        need[line["sku"]] += line["qty"]
    sites = choose(need)
    if sites is None:
        backorders.append(order["id"])
        continue
    for code in sites:
        take = need & stock[code]
        need -= take
        stock[code] -= take
        units[code] += take.total()
    parcels[len(sites)] += 1
    spent += shipping(sites)

print(f"filled {parcels.total()} orders for €{spent:,.2f}")
print("parcels per order:", dict(sorted(parcels.items())))
print("busiest:", ", ".join(f"{code} {n}" for code, n in units.most_common(3)))
print(f"{len(backorders)} backorders, first {backorders[:3]}")
