# A builtin that uses up a generator expression does as it would with a real generator.
def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


def noisy(items):
    for item in items:
        print("give", item)
        yield item


class Stops:
    def __bool__(self):
        raise StopIteration


numbers = [3, 0, 7, 7.0, -2]
print(sum(n * n for n in numbers), sum(n for n in ()), sum(n > 0 for n in numbers), sum(2**62 for _ in numbers))
print(any(n > 5 for n in noisy(numbers)), all(n for n in noisy(numbers)), any(n for n in ()), all(n for n in ()))
print(max(n for n in numbers), min(n for n in numbers if n > 3), max((n for n in ()), default="none"))
print(next(n for n in noisy(numbers) if n > 3), next((n for n in numbers if n > 9), "none"))
print(sorted((n for n in numbers), key=abs, reverse=True), tuple(n for n in numbers), sorted(set(n for n in numbers)))
print(dict((str(n), n) for n in numbers), "-".join(str(n) for n in numbers), frozenset(n for n in [1]))
print(sum(max(a * b for b in range(a + 1)) for a in range(5) if any(a % d == 0 for d in (2, 3))))
print(sum(sum(sum(sum(sum(e for e in range(d)) for d in range(c)) for c in range(b)) for b in range(a)) for a in range(8)))
print([f() for f in list(lambda: n for n in range(3))], list((a, b) for a in "xy" for b in range(2) if b or a == "x"))
for fails in (
    lambda: max(n for n in ()),
    lambda: next(n for n in ()),
    lambda: sum(n for n in 5),
    lambda: sum(n for n in "ab"),
    lambda: min(n for n in (1, "a")),
    lambda: list(next(iter(())) for _ in range(2)),
    lambda: next((next(iter(())) for _ in range(2)), None),
    lambda: "".join(n for n in numbers),
    lambda: any(Stops() for _ in numbers),
    lambda: next((n for n in 5), print("not reached")),
):
    attempt(fails)


def scoped(limit):
    n, total = "kept", 0
    found = any((last := n) > limit for n in numbers)
    for step in range(3):
        total = sum(total + step + n for n in range(2))
    try:
        total = sum(1 // n for n in numbers)
    except ZeroDivisionError:
        print("total is still", total)

    def inner():
        return sum(limit for _ in numbers)

    yield n, found, last, inner()
    yield min(total + n for n in numbers)


print(list(scoped(5)))


class Table:
    width = 3
    cells = tuple(n for n in range(width))

    def __bool__(self):
        print("asked")
        return False

    def __radd__(self, other):
        return f"{other}+table"


print(Table.cells, any(t for t in [Table(), Table()]), sum(t for t in [Table()]))
shared = iter(range(6))
print(any(n == 2 for n in shared), list(shared))


def shadowed(sum):
    return sum(n for n in numbers)


print(shadowed(lambda items: type(items).__name__))
