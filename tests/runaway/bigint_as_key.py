# expect: stop
keys = [1 << 2_000_000] * 1_000_000
while True:
    set(keys)
