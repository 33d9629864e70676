# expect: stop
print(len(sum([[0] * 100] * 1_000_000, [])))
