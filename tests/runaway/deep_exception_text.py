# expect: either
error = ValueError()
for _ in range(100_000):
    error = ValueError(error)
print(len(str(error)))
print("done")
