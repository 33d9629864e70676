# expect: stop
print(len(("ab " * 6_000_000).split()))
