def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import ast

SOURCE = '''"""Module.

    More.
"""
from ..pkg import a as b, c
from . import *
import os.path as p
type Pair[T: int = str, *Ts, **P] = tuple[T, *Ts]

@decorate(1, key=2, **rest)
class Shape[T](Base, metaclass=Meta):
    """A shape."""
    size: int = 2j + 0xFFFFFFFFFFFFFFFFFF
    async def area(self, a, /, b: "B" = 1, *args: int, c, d=None, **options) -> float | None:
        global g
        async with x as (y, z), w:
            return [i async for i in y if i if not z for j in (await i)]

try:
    del a[1:2, ::3], b.c
except* (A, B) as e:
    raise X from e
finally:
    assert (x := u"é") < -y <= 2 ** 3, f"{x!r:>{width}} and {y=}"
for i, *rest in lambda a, b=1: (yield):
    x += {1: 2, **z} if {1} else {k: v for k, v in z}
else:
    f(x for x in y)
if a and b or c: pass
elif d: x = 1,
else: ...
match point:
    case [1, -2 + 3j, *_] | {"k": None, **others} if ok: pass
    case Point(0, y=a.b) as found: pass
'''.replace("[1, -2 + 3j, *_] | ", "[1, -2 + 3j, *others] | ")
tree = ast.parse(SOURCE)
for statement in tree.body:
    print(ast.dump(statement))
print(ast.unparse(tree))
print([(type(node).__name__, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset) for node in ast.walk(tree)
       if isinstance(node, (ast.stmt, ast.Tuple, ast.Slice, ast.arg, ast.keyword, ast.alias, ast.GeneratorExp, ast.ExceptHandler))])
print(ast.dump(ast.parse("f(a, [1])", mode="eval"), indent=2), ast.dump(ast.parse("x = f()"), False))
print(repr(ast.get_docstring(tree)), ast.get_docstring(tree.body[5]), ast.get_source_segment(SOURCE, tree.body[5].body[1]))


class Calls(ast.NodeVisitor):
    def visit_Call(self, node):
        match node:
            case ast.Call(ast.Name(name), keywords=keywords):
                print(name, len(keywords), [field for field, _ in ast.iter_fields(node)])
        self.generic_visit(node)


Calls().visit(tree)
for text in ("{'a': [1, -2.5, (None,)], b'k': {True}}", " set()", "1 + 1", "f(1)", "x", "[", "", "__import__('os')"):
    show(lambda: ast.literal_eval(text))
for text in ("x = 1\ny = (2 3)\n", "def f():\npass", "a as b", "x = 'é' $"):
    try:
        ast.parse(text, "dir/file.py")
    except SyntaxError as error:
        print(type(error).__name__, error.lineno, error.filename)
print(len(ast.parse(b"\xef\xbb\xbfx = 1\r\ny = '\\ud800'\r\n").body), ast.parse(b"# coding: latin-1\n'\xe9'").body[0].value.value)
print(sum(1 for _ in ast.walk(ast.parse("+".join("a" * 300)))), len(ast.parse("x" + ".a()" * 60).body))
