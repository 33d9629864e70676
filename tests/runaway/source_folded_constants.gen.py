# expect: either
print("# expect: either")
print("def unused():\n    return 9**9**9, 'x' * 10**11, 1 << 10**12")
print('print("done")')
