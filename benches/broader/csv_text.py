import csv
import io
def main():
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(["id", "name", "amount"])
    for i in range(80_000):
        writer.writerow([i, f"name, {i % 97}", i * 37 % 1000 / 4])
    totals = {}
    for row in csv.DictReader(io.StringIO(buffer.getvalue())):
        totals[row["name"]] = totals.get(row["name"], 0) + float(row["amount"])
    print(len(totals), max(totals.values()))
main()
