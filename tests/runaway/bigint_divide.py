# expect: stop
a, b = 7**700_000, 3**600_000
while True:
    a // b
