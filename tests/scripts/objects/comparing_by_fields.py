# Special methods that only compare or hash attributes, with all that can make them do something else.
import heapq


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Version:
    def __init__(self, parts, tag=""):
        self.parts, self.tag = parts, tag

    def __eq__(self, other):
        """Whether they are alike."""
        if not isinstance(other, Version):
            return NotImplemented
        return self.parts == other.parts and self.tag == other.tag

    def __lt__(self, other):
        return self.parts < other.parts

    def __le__(self, other):
        return (self.tag, self.parts) <= (other.tag, other.parts)

    def __gt__(self, other):
        return self.parts < other.parts

    def __hash__(self):
        return hash((self.parts, self.tag))

    def __repr__(self):
        return f"V{self.parts}{self.tag}"


class Loud(Version):
    def __eq__(self, other):
        print("loud")
        return super().__eq__(other)

    __hash__ = Version.__hash__


versions = [Version((n * 7 % 4, n % 2), "ab"[n % 3 > 0]) for n in range(9)]
print(sorted(versions), sorted(versions, reverse=True), max(versions), min(versions), len(set(versions)))
a, b = versions[:2]
print(a == b, a != b, a < b, a <= b, a >= b, a > b, a == 5, hash(a) == hash(((0, 0), "a")))
print(Loud((0, 0), "a") in {a}, Version((0, 0), "a") in versions, versions.index(Version((3, 1), "b")))
heap = []
for version in versions:
    heapq.heappush(heap, version)
print([heapq.heappop(heap) for _ in range(4)])
nan = float("nan")
print(Version(nan) == Version(nan), Version(nan) <= Version(nan), Version([1]) == Version([1]), Version(None) == Version(None))
print(sorted([Version(b), Version(a)]), {Version(a): 1}[Version(a)], Version(1) == Version(1.0), len({Version(1), Version(1.0)}))
attempt(lambda: sorted([Version(1), Version("a")]))
attempt(lambda: hash(Version([])))
lacking = Version(1, "z")
del lacking.parts
attempt(lambda: a <= lacking)


def hash(value):
    print("own hash")
    return 1


print(len({a, b}))
del hash
Old, Version = Version, int
print(Old(1) == Old(1))


class Measured:
    def __init__(self, n):
        self.__n = n

    @property
    def size(self):
        print("size")
        return self.__n

    def __lt__(self, other):
        return self.size < other.size

    def __eq__(self, other):
        return isinstance(other, Measured) and self.__n == other.__n


print(Measured(1) < Measured(2), Measured(1) == Measured(1), Measured(1) == 1)
Measured.__eq__ = Measured.__lt__
print(Measured(1) == Measured(2))


class Amount:
    def __add__(self, other):
        return "left"

    def __radd__(self, other):
        return "inherited"


class Plain(Amount):
    pass


class Taxed(Amount):
    def __radd__(self, other):
        return "right"


total = Amount()
total += Taxed()
print(Amount() + Plain(), Amount() + Taxed(), Taxed() + Amount(), total)
