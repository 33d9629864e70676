# expect: stop
print(max(*range(10**10)))
