# Spread arguments, calls through classes and bound methods, and patterns, each run often enough to be remembered.
from collections import OrderedDict, deque, namedtuple
from dataclasses import dataclass


def show(first=None, *rest, **named):
    named["seen"] = True
    return first, rest, named


def pairs(*items):
    yield from zip(items, items[1:])


class Odd(tuple):
    def __iter__(self):
        return iter("odd")


options = {"a": 1}
for _ in range(2):
    for items in ((1, 2), [1], "xy", Odd((1, 2)), (n for n in range(2)), ()):
        print(show(*items), show(*(5,), **options), show(*(), **OrderedDict(first=0)))
    print(options, list(pairs(1, 2, 3)), show(1), show(1, 2, 3))
    for wrong in ({1: 2}, {"first": 2}, 5):
        try:
            show(*(1,), **wrong)
        except TypeError:
            print("refused")


class Base:
    @classmethod
    def make(cls, *given):
        return cls.__name__, given

    @staticmethod
    def plain(n):
        return n

    def __call__(self, a, *more):
        return a, more

    def count(self, n):
        yield from range(n)


class Derived(Base):
    pass


for round_ in range(3):
    for cls in (Base, Derived, Derived):
        bound = cls().count
        print(cls.make(round_), cls.plain(1), list(Base.count(None, 2)), cls()(1), cls()(1, 2), list(bound(2)))
    Base.plain = staticmethod(lambda n, by=round_: n + by + 1)
    Derived.make = lambda n: "replaced"
    print(dict.fromkeys("a"), str.upper("a"), dict.get(options, "a"))

Point = namedtuple("Point", "x y")


@dataclass
class Box:
    size: int
    label: str = ""


def kind(subject):
    match subject:
        case Point(0, y) | Box(y, label="tall"):
            return "special", y
        case Box(size):
            return "box", size
        case bool(flag):
            return "flag", flag
        case int(n) | float(n) | str(n):
            return "plain", n
        case [first, *rest]:
            return "sequence", first, rest
        case {"a": a}:
            return "mapping", a
    return "other"


for subject in (Point(0, 2), Point(1, 2), Box(3), Box(4, "tall"), True, 2, 2.5, "ab", b"ab", [], (1,), deque("ab"), range(2), options, {1}, None):
    print(kind(subject))
keys, values = iter(["a", "b", "c", "d"]), iter([1, 2])
print(dict(zip(keys, values)), list(keys), list(values))
both = iter([1, 2, 3, 4])
print(dict(zip(both, both)), dict(zip([Odd(), Odd()], [1, 2])), Point(1, 2)._replace(y=5))
