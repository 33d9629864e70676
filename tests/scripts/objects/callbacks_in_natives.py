# Builtins that call a script's special methods, at any depth.
import csv
import heapq
import io
import math
import operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal

calls = Counter()


def attempt(work):
    try:
        print(work())
    except Exception as error:
        print(type(error).__name__, error)


class Key:
    def __init__(self, n):
        self.n = n

    def __hash__(self):
        calls["hash"] += 1
        return self.n % 3

    def __eq__(self, other):
        return isinstance(other, Key) and [self.n] == [other.n]

    def __lt__(self, other):
        return self.n < other.n

    def __repr__(self):
        calls["repr"] += 1
        return f"K{self.n}"


def keys(*numbers):
    return [Key(n) for n in numbers]


a, b = set(keys(1, 2, 3, 4)), {*keys(3, 4, 5)}
calls.clear()
print(a == set(a), a <= b, a != b, a > {*a} - b, calls["hash"] in (0, 4))
for operation in (operator.and_, operator.or_, operator.sub, operator.xor):
    print(sorted(operation(a, b)), type(operation(frozenset(a), b)).__name__)
for operation in (operator.iand, operator.ior, operator.isub, operator.ixor):
    same = set(a)
    print(sorted(operation(set(a), b)), sorted(operation(same, same)))
print(a.issubset(keys(1, 2, 3, 4, 5)), a.issuperset(iter(keys(1))), a.isdisjoint(keys(9)))
print(sorted(set().union(*[iter(keys(n)) for n in range(6)])))
a.add(Key(1)), a.discard(Key(2)), a.remove(Key(3))
attempt(lambda: a.remove(Key(3)))
print(sorted(a), {Key(1), Key(1)}, {Key(n % 2) for n in range(4)} == set(keys(0, 1)))
print(hash(frozenset(keys(1, 2))) == hash(frozenset(keys(2, 1))), hash((Key(4), "a")) == hash((1, "a")))

d = {Key(1): "a", (Key(2), 0): "b", frozenset(keys(3)): Key(7)}
print(d[Key(1)], d[Key(2), 0], d.get(frozenset(keys(3))), d.get(Key(4), "none"), Key(1) in d)
print(d.setdefault(Key(1), "x"), d.setdefault(Key(5), "y"), d.pop(Key(5)), d.pop(Key(5), None))
print(d == dict(d.items()), d | {Key(1): 0}, {**d, Key(1): 1}, (Key(1), "a") in d.items())
print(dict.fromkeys(keys(1, 1, 2), 0), dict([iter(keys(1, 2)), "xy"], z=1), d.items() == d.items())
print({1: Key(1)}.items() == {(1, Key(1))}, Key(7) in d.values(), d.keys() & keys(1))
del d[Key(1)]
attempt(lambda: d[Key(1)])
attempt(lambda: dict([1]))
attempt(lambda: dict([keys(1, 2, 3)]))
groups = defaultdict(list)
groups[Key(1)].append(1), groups[Key(1)].append(2)
print(dict(groups), Counter(keys(1, 2, 1)))

row = keys(3, 1, 2, 1)
print(row.count(Key(1)), row.index(Key(1), 2), Key(2) in row, tuple(row).index(Key(2)))
print(row < keys(3, 1, 5), row == keys(3, 1, 2, 1), deque(row) == deque(keys(3, 1, 2, 1)), deque(row))
attempt(lambda: row.index(Key(9)))
attempt(lambda: deque(row).remove(Key(9)))
row.remove(Key(1))
print(sorted(row), sorted(row, reverse=True), sorted([(Key(1), n) for n in (2, 1)]), min(row))
print(sorted("bBaA", key=lambda c: Key(ord(c.lower())), reverse=True))
queue = []
for n in (5, 3, 8, 1, 9, 2):
    heapq.heappush(queue, (0, Key(n)))
print(heapq.heappushpop(queue, (0, Key(4))), heapq.heapreplace(queue, (0, Key(7))))
print([heapq.heappop(queue)[1] for _ in range(6)])


@dataclass(frozen=True, order=True)
class Pair:
    left: object
    right: object


print(Pair(Key(1), 2) < Pair(Key(1), 3), len({Pair(Key(1), 2), Pair(Key(1), 2)}))

calls.clear()
print(*row, [row, {"k": (Key(1),)}], ValueError(Key(1), 2), sep="|")
print(f"{row} {Key(1)!r:>4} {Key(2)!a}", "%s %-4r|%d" % (row, Key(1), Decimal("2.5")), "%(k)s" % {"k": Key(1)})
print("{0} {0.n} {1[0]!r:{2}}|{k}".format(Key(1), row, 5, k=row), "{k}".format_map(defaultdict(lambda: Key(0))))
print(str(Key(1)), repr(row), ascii([Key(1), "é"]), format(Key(1)), calls["repr"])
sheet = io.StringIO()
csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC).writerow([Key(1), 2, None, row])
print(sheet.getvalue().strip())


class Number:
    def __init__(self, n):
        self.n = n

    def __index__(self):
        calls["index"] += 1
        return self.n

    def __bool__(self):
        return self.n > 0

    def __add__(self, other):
        return NotImplemented

    def __radd__(self, other):
        return "reflected"

    def __neg__(self):
        return -self.n


one, two = Number(1), Number(2)
calls.clear()
letters = list("abcd")
letters.insert(one, one)
print(letters[one] is one, "abcd"[one:two], "abcd"[::two], list(range(one, two, one)), calls["index"])
letters[one:two] = iter("xy")
print(letters, bytes([one, two]), bytes(iter([two])), hex(two), int(two), float(two), "%x" % two)
print(bool(one), not one, -one, 1 + one, math.gcd(two, two), "a".center(two, "-"), math.sqrt(Decimal(4)))
attempt(lambda: one + object())
first, second = (n for n in keys(1, 2))
print(first, second, 3 in (n for n in range(5)), 2.0 in range(3))
attempt(lambda: [(x, y) for x, y in [iter(int, 1)]])


class Zone(tzinfo):
    def utcoffset(self, moment):
        return timedelta(hours=2)

    def tzname(self, moment):
        return "Two"

    def dst(self, moment):
        return None

    def __repr__(self):
        return "Zone()"


zone = Zone()
noon, same = datetime(2024, 1, 1, 12, tzinfo=zone), datetime(2024, 1, 1, 10, tzinfo=timezone.utc)
print(noon, [noon], noon == same, [noon] == [same], noon - same, noon.strftime("%z %Z"), f"{noon}")
print(next(iter({noon, same})).tzinfo is zone, noon.astimezone(zone) is noon, noon.astimezone(timezone.utc))
print({}.setdefault(noon, noon).tzinfo, time(1, tzinfo=zone), ValueError(noon), noon.replace(tzinfo=Zone()) == noon)


class Raising:
    @property
    def absent(self):
        raise AttributeError("absent")

    @property
    def broken(self):
        raise KeyError("broken")


print(hasattr(Raising(), "absent"), getattr(Raising(), "absent", "default"))
attempt(lambda: hasattr(Raising(), "broken"))


class Emptying(Key):
    """Drops what the builtin is working on, and makes garbage."""

    victims = []

    def empty(self):
        for victim in self.victims:
            victim.clear()
        return [str(n) * 30 for n in range(3)]

    def __eq__(self, other):
        return self.empty() and self.n == other.n

    def __lt__(self, other):
        return self.empty() and self.n < other.n

    def __hash__(self):
        return 1


def victim(container):
    Emptying.victims = [container]
    return container


def fresh():
    Emptying.victims = []
    return [Emptying(n) for n in (3, 1, 2)]


print(sorted(victim(fresh())), victim(fresh()).count(Emptying(3)), Emptying(9) in victim(set(fresh())))
attempt(lambda: heapq.heappush(victim(fresh()), Emptying(0)))
