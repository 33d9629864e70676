# Summarise an access log: statuses, busiest paths and bytes served.
import io
import re
from collections import Counter

log = io.StringIO()
for i in range(30_000):
    log.write(f'10.0.{i % 23}.{i * 7 % 251} - - [03/Mar/2025:10:{i % 60:02d}:07 +0000] "GET /shop/{i % 41}?page={i % 9} HTTP/1.1" {(200, 200, 304, 404, 500)[i % 5]} {i * 37 % 9000 or "-"}\n')
    if i % 500 == 0:
        log.write("garbled\n\n")
log.seek(0)
pat = re.compile(r'(?P<ip>\S+) \S+ \S+ \[(?P<ts>[^\]]+)\] "(?P<method>[A-Z]+) (?P<path>\S+) [^"]*" (?P<status>\d{3}) (?P<size>\d+|-)')
rows, bad = [], 0
for line in log:
    if not line.strip():
        continue
    if m := pat.match(line):
        rows.append(m.groupdict())
    else:
        bad += 1
print(len(rows), bad, len({r["ip"] for r in rows}), sorted(Counter(r["status"] for r in rows).items()))
print(Counter(r["path"].split("?")[0] for r in rows).most_common(3), sum(int(r["size"]) for r in rows if r["size"] != "-"))
