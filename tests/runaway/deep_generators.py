# expect: either
source = iter([1])
for _ in range(100_000):
    source = (item for item in source)
print(next(source))
print("done")
