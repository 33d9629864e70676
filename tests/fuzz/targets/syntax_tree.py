import ast

try:
    tree = ast.parse(data.decode(errors="replace"))
    assert ast.dump(tree).startswith("Module(")
except (SyntaxError, ValueError, RecursionError):
    pass
