# expect: stop
a, b = "a" * 5_000_000 + "b", "a" * 5_000_000 + "c"
while True:
    sorted([b, a] * 200_000)
