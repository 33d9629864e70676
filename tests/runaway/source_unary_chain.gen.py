# expect: either
print("# expect: either")
print("x = " + "-" * 1_000_000 + "1")
print('print("done")')
