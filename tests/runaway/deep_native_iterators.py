# expect: either
it = iter([1])
for _ in range(50_000):
    it = enumerate(zip(it))
next(it)
print("done")
