# Summarises each sensor's readings, and flags those that stand out.
import statistics
from collections import namedtuple
from itertools import groupby
from operator import attrgetter

Reading = namedtuple("Reading", "sensor minute value")
readings = [Reading(f"s{i * 7 % 400:03}", i // 400, 20 + i * 7919 % 1013 / 100 + (i % 997 == 0) * 30) for i in range(80_000)]
readings.sort(key=attrgetter("sensor", "minute"))
report = []
for sensor, group in groupby(readings, key=attrgetter("sensor")):
    rows = list(group)
    values = [row.value for row in rows]
    mean, spread = statistics.mean(values), statistics.stdev(values)
    odd = [row._replace(value=round(row.value, 1)) for row in rows if abs(row.value - mean) > 3 * spread]
    report.append((len(odd), sensor, round(statistics.median(values), 2), round(statistics.quantiles(values, n=10)[-1], 2)))
print(max(report), sum(row[0] for row in report))
