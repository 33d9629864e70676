# expect: stop
a, b = (0,), (0,)
for _ in range(60):
    a, b = (a, a), (b, b)
print(a < b)
