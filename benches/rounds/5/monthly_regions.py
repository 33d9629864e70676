# Combine monthly CSV exports whose columns differ into a region-by-month table, and report the growth.
import calendar
import csv
import io
import random
from collections import defaultdict

rng = random.Random(112)
REGIONS = ["North", "South", "East", "West", "Central", "Islands", "Overseas, EU", "Overseas, other"]


def export(month):
    columns = ["Order", "Region", "Amount", "Status"]
    rng.shuffle(columns)
    out = io.StringIO()
    writer = csv.DictWriter(out, fieldnames=columns)
    writer.writeheader()
    for i in range(3500):
        region = rng.choice(REGIONS)
        writer.writerow({
            "Order": f"{month:02d}-{i:05d}",
            "Region": f" {region.upper()} " if i % 17 == 0 else region,
            "Amount": "" if i % 101 == 0 else f"{rng.uniform(5, 1500 + 40 * month):,.2f}",
            "Status": "refunded" if rng.random() < 0.04 else "paid",
        })
    return out.getvalue()


files = {f"2024-{month:02d}.csv": export(month) for month in range(1, 13)}

pivot = defaultdict(lambda: defaultdict(float))
months, blank = [], 0
for name, text in sorted(files.items()):
    label = calendar.month_abbr[int(name.removesuffix(".csv").split("-")[1])]
    months.append(label)
    for row in csv.DictReader(io.StringIO(text)):
        row = {key.lower(): value.strip() for key, value in row.items()}
        if not row["amount"]:
            blank += 1
            continue
        amount = float(row["amount"].replace(",", ""))
        pivot[row["region"].title()][label] += -amount if row["status"] == "refunded" else amount

totals = [sum(by_month[m] for by_month in pivot.values()) for m in months]
for region in sorted(pivot)[:4]:
    print(f"{region:<14}" + "".join(f"{pivot[region][m]:12,.0f}" for m in months[-3:]))
growth = {m: cur / prev - 1 for m, prev, cur in zip(months[1:], totals, totals[1:])}
best = max(growth, key=growth.get)
print(f"total {sum(totals):,.0f}; best month {best} ({growth[best]:+.1%}); {blank} blank amounts")
