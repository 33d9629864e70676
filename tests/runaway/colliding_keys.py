# expect: stop
keys = [n * (2**61 - 1) for n in range(200_000)]
while True:
    set(keys)
