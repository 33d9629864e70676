# expect: either
kinds = (int,)
for _ in range(100_000):
    kinds = (kinds,)
print(isinstance(1, kinds))
print("done")
