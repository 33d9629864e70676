# expect: either
call = len
for _ in range(100_000):
    call = staticmethod(call)
print(call("x"), len(repr(call)))
print("done")
