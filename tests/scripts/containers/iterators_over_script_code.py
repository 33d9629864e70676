# Native iterators whose sources, functions and items need script code at every step.
import itertools as it
from functools import partial


def numbers(n):
    yield from range(n)


class Steps:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        self.n -= 1
        if self.n < 0:
            raise StopIteration
        return self.n


class Box:
    def __init__(self, n):
        self.n = n

    def __bool__(self):
        return self.n % 2 == 1

    def __eq__(self, other):
        return self.n // 3 == other.n // 3

    def __add__(self, other):
        return Box(self.n + other.n)

    def __repr__(self):
        return f"Box({self.n})"


for make in (range, numbers, Steps, lambda n: map(abs, numbers(n))):
    boxes = lambda: map(Box, make(7))
    print(list(filter(None, boxes())), list(it.filterfalse(lambda b: b, boxes())), list(it.accumulate(boxes())))
    print([(key, list(group)) for key, group in it.groupby(boxes())], [key for key, _ in it.groupby(make(7), lambda n: [n // 2])])
    print(list(it.compress(make(9), boxes())), list(it.takewhile(Box, make(4))), list(it.dropwhile(lambda n: n != 2, make(5))))
    print(list(zip(make(3), make(4), make(5), "abcd", make(6))), list(it.zip_longest(make(1), make(3), "ab", fillvalue="-")))
    print(list(it.batched(make(7), 3)), list(it.pairwise(make(4))), list(enumerate(make(2), 2**70)), list(it.islice(it.cycle(make(3)), 1, 9, 2)))
    print(list(it.chain(make(2), (), make(3))), list(it.chain.from_iterable(map(make, make(4)))), list(map(pow, make(3), make(4))))
    print(list(it.starmap(divmod, map(iter, zip(make(3), it.count(1))))), list(it.product(make(2), repeat=2)), list(it.permutations(make(3), 2)))
    print(list(it.combinations(make(4), 3)), list(it.combinations_with_replacement(make(2), 3)), list(it.permutations(make(4)))[5:9])
    a, b, c = map(partial(max, 1), make(3))
    print(a, b, c, 2 in map(abs, make(4)), next(filter(None, make(0)), "none"), dict(zip(make(2), map(str, make(2)))), sorted(map(str, make(3))))
    for sizes in ((2, 2, 1), (2, 2, 3), (1, 2, 2), (2, 2, 2)):
        try:
            print(list(zip(*map(make, sizes), strict=True)))
        except ValueError as error:
            print(error)

# An exception passes through, and the iterator goes on.
inverses = map(lambda n: 6 // n, it.chain([3, 0], numbers(3)))
for _ in range(6):
    try:
        print(next(inverses), end=" ")
    except (ZeroDivisionError, StopIteration) as error:
        print(type(error).__name__, end=" ")
print(list(map(next, [iter("ab"), numbers(2), map(str, numbers(2)), iter(""), iter("c")])))

# Nesting is bounded by the depth of calls, and not by the native stack.
deep = numbers(2)
for n in range(150):
    deep = it.chain(map(abs, deep), [n])
print(sum(deep))


def passing_on():
    yield from it.islice(map(lambda n: n + 1, numbers(9)), 3)


print(list(passing_on()), type(map(str, "")).__name__, isinstance(filter(None, ""), filter), isinstance(it.chain(), it.chain))
groups = it.groupby("aabbbc")
(_, first), (_, second) = next(groups), next(groups)
print(list(first), list(second), [list(make("ab", 3)) for make in (it.combinations, it.permutations)], list(it.product()), list(it.product("a", "")))
