# Join customers with their invoices from CSV text, and rank the biggest spenders in each region.
import csv
import io
import random
from collections import defaultdict
from decimal import Decimal
from itertools import groupby
from operator import itemgetter

rng = random.Random(203)
REGIONS = ["AMER", "APAC", "EMEA", "LATAM"]
RATES = {"USD": Decimal("1"), "EUR": Decimal("1.08"), "GBP": Decimal("1.27")}


def to_csv(header, rows):
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(header)
    writer.writerows(rows)
    return out.getvalue()


customers_csv = to_csv(["id", "name", "region"], (
    (i, f"{rng.choice(['Acme', 'Globex', 'Initech', 'Hooli'])} {i}, Ltd", rng.choice(REGIONS)) for i in range(3000)
))
invoices_csv = to_csv(["number", "customer_id", "amount", "currency", "status"], (
    (f"INV-{i:06d}", rng.randrange(3030), f"{rng.randint(500, 900000) / 100:.2f}", rng.choice(list(RATES)),
     "void" if rng.random() < 0.03 else "paid") for i in range(30000)
))

customers = {row["id"]: row for row in csv.DictReader(io.StringIO(customers_csv))}
amounts = defaultdict(list)
orphans = 0
for invoice in csv.DictReader(io.StringIO(invoices_csv)):
    if invoice["customer_id"] not in customers:
        orphans += 1
    elif invoice["status"] != "void":
        usd = Decimal(invoice["amount"]) * RATES[invoice["currency"]]
        amounts[invoice["customer_id"]].append(usd.quantize(Decimal("0.01")))

rows = [{**customers[key], "spend": sum(values), "invoices": len(values)} for key, values in amounts.items()]
rows.sort(key=lambda row: (row["region"], -row["spend"], row["name"]))
for region, group in groupby(rows, key=itemgetter("region")):
    ranked = list(group)
    share = sum(row["spend"] for row in ranked[:10]) / sum(row["spend"] for row in ranked)
    top = ranked[0]
    print(f"{region:<6}{top['name']:<20}{top['spend']:>12,.2f} in {top['invoices']}; top ten {share:.1%}")
print(orphans, "invoices have no customer")
