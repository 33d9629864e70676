# expect: either
print("# expect: either")
print("def f():")
for depth in range(1, 45):
    pad = " " * depth
    print(f"{pad}try:\n{pad} if f: return 1\n{pad}finally:")
print(" " * 45 + "pass")
print('print("done")')
