# Loops over chain and islice take a generator's items directly, and leave both where they would have been.
from itertools import chain, islice


def numbers(n, fail_at=None):
    for i in range(n):
        if i == fail_at:
            raise ValueError(i)
        yield i


def nested(n):
    yield from numbers(n)
    yield from "ab"


source = chain(numbers(5), [50], nested(3), numbers(0), numbers(4))
while batch := list(islice(source, 4)):
    print(batch)
source = numbers(30)
window = islice(islice(chain(source), 2, 12), 1, 7)
for n in window:
    if n == 5:
        break
print(next(window), list(window), list(window), next(source), list(islice(source, 0, 9, 4)), next(source))
print([(a, b) for a, b in islice(((n, -n) for n in numbers(9)), 3)], sum(islice(numbers(9), 5)), any(chain(numbers(1), numbers(3))))
for make in (chain, lambda *parts: islice(chain(*parts), 9)):
    broken = make(numbers(5, fail_at=2), "xy")
    try:
        for n in broken:
            print(n)
    except ValueError:
        print(list(broken))
window = islice(numbers(20), 7)
print([(n, next(window, None)) for n in window])


def meddling():
    yield 1
    yield next(own)


own = chain(meddling(), [3])
try:
    print(list(own))
except ValueError as error:
    print(error, list(own))
print(list(map(list, [map(str, numbers(2)), filter(None, [0, 1]), chain([1], numbers(2))])))
print(tuple(chain([1, 2], numbers(2), map(lambda n: -n, [5]))), ",".join(map(str, chain([7], numbers(2)))))
print(len(list(map(str, range(3000)))), list(reversed([1, 2])), list(zip("ab", [1, 2, 3])), list(enumerate("a")))
