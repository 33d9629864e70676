# expect: stop
print("x" in iter(range(10**15)))
