# expect: stop
print(len("%*d" % (2**31 - 1, 1)))
