# Turns pages of nested API results into one CSV file.
import csv
import io
import json


def page(number):
    items = [
        {
            "id": number * 100 + i,
            "owner": {"name": f"Owner {i % 37}", "team": {"id": i % 5, "name": f"team, {i % 5}"}},
            "labels": [f"l{j}" for j in range(i % 4)],
            "cost": {"amount": round(i * 1.37, 2), "currency": "EUR"},
            "closed": None if i % 3 else True,
        }
        for i in range(100)
    ]
    return json.dumps({"items": items, "next": number + 1 if number < 119 else None})


def flatten(value, prefix=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flatten(inner, f"{prefix}{key}.")
    elif isinstance(value, list):
        yield prefix[:-1], ";".join(value)
    else:
        yield prefix[:-1], value


def items():
    cursor = 0
    while cursor is not None:
        body = json.loads(page(cursor))
        yield from body["items"]
        cursor = body["next"]


rows = [dict(flatten(item)) for item in items()]
out = io.StringIO()
writer = csv.DictWriter(out, fieldnames=sorted({key for row in rows for key in row}))
writer.writeheader()
writer.writerows(rows)
print(len(rows), len(out.getvalue()), out.getvalue().splitlines()[7])
