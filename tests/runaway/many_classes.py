# expect: stop
kept = []
while True:

    class Kind:
        pass

    kept.append(Kind)
