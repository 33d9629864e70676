# expect: stop
a, b = "a" * 5_000_000 + "b", "a" * 5_000_000 + "c"
while True:
    ([a] * 500_000).count(b)
