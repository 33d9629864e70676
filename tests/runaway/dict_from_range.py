# expect: stop
print(len(dict.fromkeys(range(10**10))))
