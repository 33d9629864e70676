import bisect
import functools
import heapq
import itertools as it
import operator


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


print(list(it.islice(it.count(5, 2), 1, 8, 3)), list(it.islice(it.cycle("ab"), 3)), list(it.repeat(0, 2)))
print(
    list(it.accumulate([1, 2, 3])),
    list(it.accumulate([2, 3], operator.mul, initial=1)),
    list(it.chain("a", [1])),
)
print(
    list(it.chain.from_iterable(["ab", "c"])), list(it.compress("abc", [1, 0, 1])), list(it.pairwise("abc"))
)
print(
    list(it.dropwhile(bool, [1, 0, 1])),
    list(it.takewhile(bool, [1, 0, 1])),
    list(it.filterfalse(None, [1, 0])),
)
print([(k, "".join(g)) for k, g in it.groupby("aAbcC", str.lower)], [k for k, _ in it.groupby("aabca")])
print([list(g) for _, g in list(it.groupby("aab"))], [(k, next(g)) for k, g in it.groupby("aabb")])
print(
    list(it.zip_longest("ab", "c", fillvalue="-")),
    list(it.starmap(pow, [(2, 3)])),
    [list(t) for t in it.tee("ab")],
)
for size in range(5):
    for choose in (it.permutations, it.combinations, it.combinations_with_replacement):
        print(["".join(chosen) for chosen in choose("abc", size)])
print(
    list(it.product("ab", [1, 2])),
    list(it.product()),
    list(it.product("a", "")),
    len(list(it.product("ab", repeat=3))),
)
attempt(lambda: it.islice("a", -1))
attempt(lambda: functools.reduce(max, []))


@functools.lru_cache(maxsize=2)
def square(n):
    """Squares."""
    return n * n


@functools.total_ordering
class Size:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n == other.n

    def __le__(self, other):
        return self.n <= other.n

    @functools.cached_property
    def double(self):
        print("computed")
        return self.n * 2


@functools.singledispatch
def describe(value):
    return "thing"


describe.register(int)(lambda value: "number")
print(
    [square(n) for n in (1, 2, 1, 3, 2)],
    square.cache_info(),
    square.__name__,
    square.__doc__,
    describe(True),
    describe(""),
)
one = Size(1)
print([(one < Size(n), one > Size(n), one >= Size(n)) for n in range(3)], one.double, one.double)
print(
    functools.reduce(operator.add, "abc", ">"),
    functools.partial(int, base=2)("11"),
    sorted([1, 3, 2], key=functools.cmp_to_key(lambda a, b: b - a)),
)
print(
    operator.itemgetter(1, 0)("ab"),
    operator.attrgetter("n", "double")(one),
    operator.methodcaller("split", ",")("a,b"),
)
heap = [9, 4, 7, 1, 8, 2, 2, 6]
heapq.heapify(heap)
heapq.heappush(heap, 3)
print(heap)
print(
    heapq.heappop(heap),
    heapq.heapreplace(heap, 5),
    heapq.heappushpop(heap, 0),
    heapq.heappushpop(heap, 9),
    heap,
)
sizes = []
for n in heap[::-1]:
    heapq.heappush(sizes, Size(n))
print(
    [heapq.heappop(sizes).n for _ in heap],
    heapq.nlargest(2, heap),
    heapq.nsmallest(2, heap, key=operator.neg),
)
print(list(heapq.merge([1, 4], [2, 3])), list(heapq.merge(["ccc", "a"], ["bb"], key=len, reverse=True)))
attempt(lambda: heapq.heappop([]))
marks = [1, 2, 2, 4]
bisect.insort(marks, 3)
print(
    marks, bisect.bisect_left(marks, 2), bisect.bisect(marks, 2), bisect.bisect(marks, 4, key=lambda n: n * 2)
)
del one.double
print(one.double, vars(one), operator.abs(-2))
