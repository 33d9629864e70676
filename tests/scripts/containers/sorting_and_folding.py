def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


seed = 7
numbers = []
for _ in range(300):
    seed = (seed * 1103515245 + 12345) % 2**31
    numbers.append(seed % 97 - 40)


def fingerprint(items):
    return sum(position * item for position, item in enumerate(items))


keys = [
    abs,
    float,
    str,
    lambda n: n / 7 if n % 2 else n,
    lambda n: (n % 3, str(n)),
    lambda n: [n % 4],
    lambda n: n * 2**70,
]
keys += [
    lambda n: f"a long shared prefix {n % 9}",
    lambda n: (n % 2 == 0, (n % 5, -n / 2)),
    lambda n: (1,) * (n % 3),
]
for key in keys:
    print(fingerprint(sorted(numbers, key=key)), fingerprint(sorted(numbers, key=key, reverse=True)))
print(sorted([0.0, -0.0, 0.0, -1.5]), sorted(["a\0", "a", ""]), sorted([(1, None), (1, None)]))


class Version:
    def __init__(self, n):
        self.n = n

    def __lt__(self, other):
        return self.n // 10 < other.n // 10


versions = [Version(n) for n in numbers]
print(fingerprint(v.n for v in sorted(versions)), min(versions).n, max(versions).n)
versions.sort(reverse=True)
print(fingerprint(v.n for v in versions))
attempt(lambda: sorted([1, "a"]))
attempt(lambda: sorted([(1, None), (1, 2)]))
attempt(lambda: min([]))
attempt(lambda: max(n for n in ()))
attempt(lambda: max(1, "a"))
attempt(lambda: max(1, 2, default=0))
attempt(lambda: min(1))
attempt(lambda: sum(["a"], ""))
attempt(lambda: sum([1, "a"]))
print(
    min(3, 1.0, 1),
    max([], default=None),
    max("ab", "c", key=len),
    min(iter(numbers)),
    max({1: 2}),
    min([1], key=None),
)
print(
    sum(numbers),
    sum([0.1] * 10),
    sum([[1], [2]], []),
    sum([2**62] * 4),
    sum([True, 1.5], start=1),
    sum(range(101)),
    sum([]),
)
rest = iter([0, 1, 2])
print(
    any(rest), list(rest), all([]), any([]), all([1, ""]), any(n > 50 for n in numbers), all(map(bool, "ab"))
)
print(list(map(pow, [2, 3], [3, 2, 1])), list(filter(None, [0, 1, ""])), list(filter(str.isdigit, "a1")))
print(list(enumerate((c for c in "ab"), 1)), list(zip((c for c in "ab"), range(5))))
attempt(lambda: list(zip((c for c in "ab"), "a", strict=True)))
attempt(lambda: list(zip((c for c in "a"), "a", "ab", strict=True)))
attempt(lambda: map(abs, 1))
