"""Reading Python source as a tree. It is any valid Python 3.13, and nothing can run it."""

from __future__ import annotations

import _ast
from _ast_nodes import AST, CLASSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# ruff: noqa: F822 - the classes of nodes come from `__getattr__`.
__all__ = [
    "AST",
    "Add",
    "And",
    "AnnAssign",
    "Assert",
    "Assign",
    "AsyncFor",
    "AsyncFunctionDef",
    "AsyncWith",
    "Attribute",
    "AugAssign",
    "Await",
    "BinOp",
    "BitAnd",
    "BitOr",
    "BitXor",
    "BoolOp",
    "Break",
    "Call",
    "ClassDef",
    "Compare",
    "Constant",
    "Continue",
    "Del",
    "Delete",
    "Dict",
    "DictComp",
    "Div",
    "Eq",
    "ExceptHandler",
    "Expr",
    "Expression",
    "FloorDiv",
    "For",
    "FormattedValue",
    "FunctionDef",
    "GeneratorExp",
    "Global",
    "Gt",
    "GtE",
    "If",
    "IfExp",
    "Import",
    "ImportFrom",
    "In",
    "Invert",
    "Is",
    "IsNot",
    "JoinedStr",
    "LShift",
    "Lambda",
    "List",
    "ListComp",
    "Load",
    "Lt",
    "LtE",
    "MatMult",
    "Match",
    "MatchAs",
    "MatchClass",
    "MatchMapping",
    "MatchOr",
    "MatchSequence",
    "MatchSingleton",
    "MatchStar",
    "MatchValue",
    "Mod",
    "Module",
    "Mult",
    "Name",
    "NamedExpr",
    "NodeVisitor",
    "Nonlocal",
    "Not",
    "NotEq",
    "NotIn",
    "Or",
    "ParamSpec",
    "Pass",
    "Pow",
    "RShift",
    "Raise",
    "Return",
    "Set",
    "SetComp",
    "Slice",
    "Starred",
    "Store",
    "Sub",
    "Subscript",
    "Try",
    "TryStar",
    "Tuple",
    "TypeAlias",
    "TypeVar",
    "TypeVarTuple",
    "UAdd",
    "USub",
    "UnaryOp",
    "While",
    "With",
    "Yield",
    "YieldFrom",
    "alias",
    "arg",
    "arguments",
    "boolop",
    "cmpop",
    "comprehension",
    "dump",
    "excepthandler",
    "expr",
    "expr_context",
    "get_docstring",
    "get_source_segment",
    "iter_child_nodes",
    "iter_fields",
    "keyword",
    "literal_eval",
    "match_case",
    "mod",
    "operator",
    "parse",
    "pattern",
    "stmt",
    "type_param",
    "unaryop",
    "unparse",
    "walk",
    "withitem",
]


def __getattr__(name: str) -> type:
    return CLASSES[name][0]


def _kind(node: object) -> str | None:
    return type(node).__name__ if isinstance(node, AST) else None


def _decoded(source: bytes) -> str:
    import re

    declared = re.match(rb"(?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", source)
    return source.decode(declared[1].decode() if declared else "utf-8")


def _plain_lines(source: str) -> str:
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _syntax_error(source: str, filename: object, message: str, offset: int, is_indent: bool) -> SyntaxError:
    before = source.encode()[:offset].decode(errors="ignore")
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    kind = IndentationError if is_indent else SyntaxError
    error = kind(f"{message} ({str(filename).rpartition('/')[2]}, line {line})")
    error.msg, error.filename, error.text = message, str(filename), source.split("\n")[line - 1] + "\n"
    error.lineno, error.offset = error.end_lineno, error.end_offset = line, column
    return error


def parse(source: str | bytes, filename: object = "<unknown>", mode: str = "exec") -> AST:
    if mode not in ("exec", "eval"):
        raise ValueError("mode must be 'exec' or 'eval'")
    if not isinstance(source, (str, bytes, bytearray)):
        raise TypeError("parse() arg 1 must be a string or bytes")
    source = _plain_lines(source if isinstance(source, str) else _decoded(source))
    body = _ast.parse(source, CLASSES)
    if isinstance(body, tuple):
        raise _syntax_error(source, filename, *body)
    if mode == "exec":
        return __getattr__("Module")(body, [])
    if len(body) != 1 or _kind(body[0]) != "Expr":
        raise _syntax_error(source, filename, "invalid syntax", 0, False)
    return __getattr__("Expression")(body[0].value)


def _literal(node: AST) -> object:
    kind = _kind(node)
    if kind == "Constant" and type(node.value).__name__ != "complex":
        return node.value
    if kind in ("List", "Tuple", "Set"):
        return {"List": list, "Tuple": tuple, "Set": set}[kind]([_literal(item) for item in node.elts])
    if kind == "Dict":
        return {_literal(key): _literal(value) for key, value in zip(node.keys, node.values)}
    if kind == "Call" and getattr(node.func, "id", None) == "set" and not (node.args or node.keywords):
        return set()
    if kind == "UnaryOp" and _kind(node.op) in ("USub", "UAdd") and _kind(node.operand) == "Constant":
        if type(number := node.operand.value) in (int, float):
            return -number if _kind(node.op) == "USub" else number
    line = f" on line {node.lineno}" if hasattr(node, "lineno") else ""
    raise ValueError(f"malformed node or string{line}: {node!r}")


def literal_eval(node_or_string: str | AST) -> object:
    node = (
        parse(node_or_string.lstrip(" \t"), mode="eval")
        if isinstance(node_or_string, str)
        else node_or_string
    )
    return _literal(node.body if _kind(node) == "Expression" else node)


def iter_fields(node: AST) -> Iterator[tuple]:
    return ((name, getattr(node, name)) for name in node._fields if hasattr(node, name))


def _children(node: AST) -> list[AST]:
    children = []
    for name in node._fields:
        value = getattr(node, name, None)
        if isinstance(value, AST):
            children.append(value)
        elif isinstance(value, list):
            children += [item for item in value if isinstance(item, AST)]
    return children


def iter_child_nodes(node: AST) -> Iterator[AST]:
    return iter(_children(node))


def walk(node: AST) -> Iterator[AST]:
    """Every node, a level at a time."""
    level = [node]
    while level:
        below = []
        for node in level:
            below += _children(node)
            yield node
        level = below


class NodeVisitor:
    """Calls `visit_Kind` for a node of each kind that has such a method, and goes through the others."""

    def visit(self, node: AST) -> object:
        return getattr(self, f"visit_{type(node).__name__}", self.generic_visit)(node)

    def generic_visit(self, node: AST) -> None:
        for child in _children(node):
            self.visit(child)


def get_docstring(node: AST, clean: bool = True) -> str | None:
    if _kind(node) not in ("Module", "ClassDef", "FunctionDef", "AsyncFunctionDef"):
        raise TypeError(f"{type(node).__name__!r} can't have docstrings")
    value = node.body[0].value if node.body and _kind(node.body[0]) == "Expr" else None
    if _kind(value) != "Constant" or not isinstance(value.value, str):
        return None
    if not clean:
        return value.value
    first, *rest = value.value.expandtabs().split("\n")
    margin = min([len(line) - len(line.lstrip(" ")) for line in rest if line.strip(" ")], default=0)
    return "\n".join([first.lstrip(" "), *[line[margin:] for line in rest]]).strip("\n")


def get_source_segment(source: str, node: AST, *, padded: bool = False) -> str | None:
    if getattr(node, "end_col_offset", None) is None:
        return None
    lines = source.removeprefix("\ufeff").encode().splitlines(True)[node.lineno - 1 : node.end_lineno]
    lines[-1] = lines[-1][: node.end_col_offset]
    margin = lines[0][: node.col_offset].decode() if padded and len(lines) > 1 else ""
    return "".join([c if c == "\t" else " " for c in margin]) + b"".join(lines)[node.col_offset :].decode()


def dump(
    node: AST,
    annotate_fields: bool = True,
    include_attributes: bool = False,
    *,
    indent: int | str | None = None,
    show_empty: bool = False,
) -> str:
    if not isinstance(node, AST):
        raise TypeError(f"expected AST, got {type(node).__name__!r}")
    step = " " * indent if isinstance(indent, int) else indent

    def is_short(value: object) -> bool:
        return not (fields_of(value) if isinstance(value, AST) else isinstance(value, list) and value)

    def fields_of(node: AST) -> list[tuple]:
        """What is shown of a node, each with its label. Once a field is left out, the rest need their names."""
        shown, empty, named = [], [], annotate_fields
        for name in node._fields:
            value = getattr(node, name, None)
            if value is None and (name != "value" or _kind(node) not in ("Constant", "MatchSingleton")):
                named = True
            elif isinstance(value, list) and not (value or show_empty):
                empty.append(("", value))
            else:
                shown += [(f"{name}=", value)] if named else [*empty, ("", value)]
                empty = []
        places = node._attributes if include_attributes else ()
        return shown + [(f"{name}=", getattr(node, name)) for name in places if hasattr(node, name)]

    def show(value: object, depth: int) -> str:
        if not isinstance(value, (AST, list)):
            return repr(value)
        is_node = isinstance(value, AST)
        parts = fields_of(value) if is_node else [("", item) for item in value]
        texts = [label + show(item, depth + 1) for label, item in parts]
        if step is None or not parts or (is_node and len(parts) <= 3 and all(is_short(x) for _, x in parts)):
            inner = ", ".join(texts)
        else:
            inner = ",".join([f"\n{step * depth}{text}" for text in texts])
        return f"{type(value).__name__}({inner})" if is_node else f"[{inner}]"

    return show(node, 1)


def unparse(ast_obj: AST) -> str:
    from _ast_text import source_of

    return source_of(ast_obj)
