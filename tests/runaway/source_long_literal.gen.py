# expect: either
print("# expect: either")
print("x = " + "9" * 3_000_000)
print('print("done")')
