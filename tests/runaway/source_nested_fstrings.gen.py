# expect: either
print("# expect: either")
print("x = " + "f'{" * 20_000 + "1" + "}'" * 20_000)
print('print("done")')
