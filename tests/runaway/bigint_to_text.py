# expect: stop
n = 7**700_000
while True:
    str(n)
