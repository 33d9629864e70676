# expect: stop
big = 1 << 2_000_000
items = [big + 1, big + 2] * 500_000
while True:
    sorted(items)
