# expect: stop
key = ("x" * 100_000,) * 100_000
print({}[key])
