# expect: stop
while True:
    int("7" * 600_000)
