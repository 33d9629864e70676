# expect: stop
print(len(list("\u4e16" * 10_000_000)))
