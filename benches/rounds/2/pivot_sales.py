# Pivot sales by region and month, and write the table as CSV.
import csv
import io
from collections import defaultdict
from datetime import date, timedelta

source = io.StringIO()
writer = csv.writer(source)
writer.writerow(["day", "region", "product", "amount"])
writer.writerows((date(2024, 1, 1) + timedelta(days=i % 700), f" Region {i % 9} ", f'Widget "{i % 40}"', f"${i * 37 % 4000:,}.50") for i in range(45_000))
table = defaultdict(lambda: defaultdict(float))
rows = csv.reader(source.getvalue().splitlines())
next(rows)
for day, region, _, amount in rows:
    table[region.strip().lower()][date.fromisoformat(day).strftime("%Y-%m")] += float(amount.lstrip("$").replace(",", ""))
months = sorted({month for cells in table.values() for month in cells})
out = io.StringIO()
csv.writer(out, delimiter=";").writerows([region, *(f"{cells[month]:.2f}" for month in months)] for region, cells in sorted(table.items()))
print(len(out.getvalue()), out.getvalue()[:60])
