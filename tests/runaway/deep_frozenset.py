# expect: either
a, b = frozenset(), frozenset()
for _ in range(50_000):
    a, b = frozenset([a]), frozenset([b])
print(a == b)
print("done")
