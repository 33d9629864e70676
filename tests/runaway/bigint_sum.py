# expect: stop
print(sum([1 << 2_000_000] * 1_000_000) > 0)
