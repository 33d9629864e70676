# Assigns deliveries to the nearest depot, and orders each round greedily.
from itertools import groupby
from math import asin, cos, radians, sin, sqrt
from operator import itemgetter
from typing import NamedTuple


class Place(NamedTuple):
    name: str
    lat: float
    lon: float


def kilometres(a, b):
    north, east = radians(b.lat - a.lat), radians(b.lon - a.lon)
    return 12742 * asin(sqrt(sin(north / 2) ** 2 + cos(radians(a.lat)) * cos(radians(b.lat)) * sin(east / 2) ** 2))


depots = [Place(f"depot {i}", 48 + i * 37 % 50 / 10, 6 + i * 53 % 80 / 10) for i in range(40)]
stops = [Place(f"stop {i}", 48 + i * 7919 % 5003 / 1000, 6 + i * 104729 % 8009 / 1000) for i in range(2500)]
assigned = sorted(((min(depots, key=lambda depot: kilometres(depot, stop)), stop) for stop in stops), key=itemgetter(0))
rounds = {}
for depot, group in groupby(assigned, key=itemgetter(0)):
    left, here, length = [stop for _, stop in group], depot, 0.0
    while left:
        step, here = min((kilometres(here, stop), stop) for stop in left)
        left.remove(here)
        length += step
    rounds[depot.name] = round(length + kilometres(here, depot))
print(len(rounds), sum(rounds.values()), max(rounds.items(), key=itemgetter(1)))
