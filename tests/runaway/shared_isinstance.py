# expect: either
kinds = (str,)
for _ in range(60):
    kinds = (kinds, kinds)
print(isinstance(1, kinds))
print("done")
