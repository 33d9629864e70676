# Find the free slots that pairs of people share.
from datetime import date, datetime, time, timedelta
from itertools import combinations, pairwise, product


def merged(spans):
    out = []
    for start, end in sorted(spans):
        if out and start <= out[-1][1]:
            out[-1] = (out[-1][0], max(out[-1][1], end))
        else:
            out.append((start, end))
    return out


days = [date(2025, 3, 3) + timedelta(days=n) for n in range(40)]
busy = {}
for person, day in product(range(28), days):
    starts = [datetime.combine(day, time(9)) + timedelta(minutes=15 * ((person * 5 + day.day * k) % 30)) for k in range(1, 5)]
    busy[person, day] = [(start, start + timedelta(minutes=45)) for start in starts]
free = timedelta()
for a, b in combinations(range(28), 2):
    for day in days:
        if day.weekday() < 5:
            for (_, end), (start, _) in pairwise(merged(busy[a, day] + busy[b, day])):
                if start - end >= timedelta(minutes=30):
                    free += start - end
print(free)
