# expect: stop
print(len(f"{0.1:.{10**10}f}"))
