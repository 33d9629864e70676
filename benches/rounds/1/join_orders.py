# Join orders to customers with named tuples, and rank the regions.
from collections import namedtuple
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

Customer = namedtuple("Customer", "id name region")


class Order(NamedTuple):
    id: int
    customer: int
    cents: int
    status: str = "paid"


customers = {c.id: c for c in (Customer(i, f"c{i}", f"region-{i % 17}") for i in range(3000))}
orders = [Order(i, i * 7919 % 3100, i * 31 % 9973) if i % 6 else Order(i, i % 3100, 0, status="void") for i in range(70_000)]
joined = []
for order in sorted(orders, key=attrgetter("customer", "id")):
    if order.status == "paid" and (customer := customers.get(order.customer)):
        joined.append({"region": customer.region, "name": customer.name, "cents": order.cents})
joined.sort(key=itemgetter("region"))
totals = [(region, sum(map(itemgetter("cents"), rows))) for region, rows in groupby(joined, key=itemgetter("region"))]
print(max(totals, key=itemgetter(1)), len(joined), sum(cents for _, _, cents, _ in orders), orders[5]._replace(cents=1))
