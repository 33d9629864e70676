def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


table = dict([("a", 1), ["b", 2], "cd"], e=5)
print(table, dict(table), dict(zip("xy", range(2))), dict((n, n) for n in range(2)), dict.fromkeys("aba", 0))
print(
    table.get("z"),
    table.get("z", 0),
    table.setdefault("a", 9),
    table.setdefault("z"),
    table.pop("b"),
    table.popitem(),
)
table.update({"a": 0}, k=1)
table.update([("m", 2)])
table |= [("n", 3)]
print(
    table,
    table | {"a": 7},
    table.pop("?", None),
    table.copy() == table,
    table.keys(),
    table.values(),
    table.items(),
)
print(sorted(table.keys() & {"a", "q"}), sorted(table.keys() - ["a"]), sorted({"a", "q"} - table.keys()))
print(sorted({1: 2}.items() ^ {1: 3}.items()), table.keys().isdisjoint("xy"), sorted([1] | {2: 0}.keys()))
attempt(lambda: {}.pop("k"))
attempt(lambda: {}.popitem())
attempt(lambda: dict([(1, 2, 3)]))
attempt(lambda: dict([1]))
attempt(lambda: {}.get([]))
attempt(lambda: {} | [])
odd, low = {1, 3, 5}, frozenset([1, 2, 3])
print(odd & low, low & odd, sorted(odd | low), odd - low, sorted(odd ^ low), set(), frozenset())
print(
    sorted(odd.union([7], (8,))),
    odd.intersection([1, 3], [3]),
    odd.difference([1], [3]),
    sorted(low.symmetric_difference([3, 4, 4])),
)
print(odd.issubset(range(9)), odd.issuperset([1, 1]), odd.isdisjoint([2]), low.issubset([1]), low.copy())
odd.add(7)
odd.discard(0)
odd.remove(1)
odd.update([9], [11])
odd.difference_update([3])
odd.intersection_update(range(10))
odd.symmetric_difference_update([5, 6])
print(sorted(odd), {4}.pop())
odd -= odd
print(odd)
attempt(lambda: odd.remove(1))
attempt(lambda: odd.pop())
attempt(lambda: odd | [1])
attempt(lambda: set([[1]]))


class Key:
    def __init__(self, n):
        self.n = n

    def __hash__(self):
        return self.n % 3

    def __eq__(self, other):
        return self.n == other.n


keys = [Key(n % 5) for n in range(12)]
print(len(set(keys)), len(dict.fromkeys(keys)), [(k.n, v) for k, v in dict(zip(keys, range(12))).items()])
some = set(keys[:2])
some ^= set(keys[1:4])
some.update(keys[4:6])
print(sorted(k.n for k in some), len(some & set(keys[:3])))


class Lookup:
    def keys(self):
        return ["a", "b"]

    def __getitem__(self, key):
        return key * 2


print(dict(Lookup(), c=1))
merged = {}
merged |= ((key, 0) for key in keys)
print(len(merged), type(type("Table", (dict,), {}).fromkeys("a")).__name__)
