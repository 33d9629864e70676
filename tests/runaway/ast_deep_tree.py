# expect: finish
import ast

for source in ("-" * 3000 + "1", "x" + ".a" * 3000, "[" * 99 + "]" * 99, "f(k=" * 99 + "1" + ")" * 99, "lambda: " * 3000 + "1",
               "[a for a in " * 99 + "b" + "]" * 99, "".join(" " * n + "try:\n" for n in range(99)) + " " * 99 + "-" * 150 + "1\n" + "".join(" " * n + "finally: pass\n" for n in range(98, -1, -1))):
    try:
        ast.parse(source)
    except RecursionError:
        pass
print("done")
