# Percentiles and spread of latency for each route.
import re
import statistics
from collections import defaultdict

by_route = defaultdict(list)
for i in range(90_000):
    record = {"path": f"/v{i % 3}/users/{i * 13 % 977}/r{i % 20}", "ms": (i * 7919 % 4001) / 8}
    by_route[re.sub(r"/\d+(?=/|$)", "/:id", record["path"])].append(record["ms"])
lines = []
for route, xs in sorted(by_route.items(), key=lambda kv: (-statistics.fmean(kv[1]), kv[0])):
    q = statistics.quantiles(xs, n=100, method="inclusive")
    lines.append(f"{route:<20}{len(xs):>5}{statistics.mean(xs):>9.1f}{statistics.median(xs):>9.1f}{q[94]:>9.1f}{statistics.stdev(xs):>9.1f}")
print(len(lines), lines[0], lines[-1], sep="\n")
