# Matches a bank's statement to the books, and lists what differs.
import csv
import io
import json
from datetime import date
from decimal import Decimal

statement = "date;reference;amount\n" + "\n".join(f"2025-{i % 12 + 1:02}-{i % 28 + 1:02};INV {i:06};{i * 37 % 9000},{i % 100:02}" for i in range(40_000))
books = json.dumps([{"ref": f"inv-{i:06}", "cents": i * 37 % 9000 * 100 + i % 100 + (i % 211 == 0), "paid": i % 13 != 0} for i in range(500, 40_500)])
expected = {entry["ref"]: entry for entry in json.loads(books)}
problems, months = [], {}
rows = csv.reader(io.StringIO(statement), delimiter=";")
next(rows)
for day, reference, amount in rows:
    key, value = reference.lower().replace(" ", "-"), Decimal(amount.replace(",", "."))
    month = date.fromisoformat(day).month
    months[month] = months.get(month, 0) + value
    if (entry := expected.pop(key, None)) is None:
        problems.append({"ref": key, "why": "unknown"})
    elif entry["cents"] != int(value * 100) or not entry["paid"]:
        problems.append({**entry, "why": "differs", "bank": str(value)})
out = io.StringIO()
writer = csv.DictWriter(out, ["ref", "why", "cents", "bank"], extrasaction="ignore")
writer.writerows(problems)
print(len(problems), len(expected), months[3], len(out.getvalue()))
