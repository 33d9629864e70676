# expect: stop
print(len(("{0}" * 100_000).format("x" * 1_000_000)))
