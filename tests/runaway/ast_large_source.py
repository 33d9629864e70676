# expect: stop
import ast

source = "x = [1, 2]\n" * 30_000
trees = []
while True:
    trees.append(ast.parse(source))
