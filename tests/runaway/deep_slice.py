# expect: either
x = None
for _ in range(100_000):
    x = slice(x)
print(len(repr(x)))
print("done")
