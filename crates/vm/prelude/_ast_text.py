"""`ast.unparse`: a tree as source text, in one plain style."""

from __future__ import annotations

from _ast_nodes import AST

__all__ = []

# How tightly each form binds. An operand that binds less tightly than its place needs gets parentheses.
_WALRUS, _TUPLE, _YIELD, _TEST, _OR, _AND, _NOT, _COMPARE, _BITS = range(9)
_SIGN, _POWER, _AWAIT, _ATOM = range(_BITS + 6, _BITS + 10)
_LEVELS = ("BitOr |", "BitXor ^", "BitAnd &", "LShift << RShift >>", "Add + Sub -")
_LEVELS += ("Mult * MatMult @ Div / Mod % FloorDiv //", "UAdd + USub - Invert ~", "Pow **")
_OPERATORS = {
    name: (sign, _BITS + level)
    for level, words in enumerate(_LEVELS)
    for name, sign in zip(words.split()[::2], words.split()[1::2])
} | {"Not": ("not ", _NOT), "Or": ("or", _OR), "And": ("and", _AND)}
_COMPARISONS = {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Is": "is"}
_COMPARISONS |= {"IsNot": "is not", "In": "in", "NotIn": "not in"}
_BRACKETS = {"List": "[]", "Set": "{}", "ListComp": "[]", "SetComp": "{}", "GeneratorExp": "()"}


def _kind(node: object) -> str:
    return type(node).__name__


def _text(node: AST, least: int = _TEST) -> str:
    text, level = _operation(node) or (_atom(node), _ATOM)
    return f"({text})" if level < least else text


def _each(nodes: list) -> str:
    return ", ".join([_text(node) for node in nodes])


def _after(mark: str, part: AST | str | None) -> str:
    return "" if part is None else mark + (part if isinstance(part, str) else _text(part))


def _operation(node: AST) -> tuple[str, int] | None:
    kind = _kind(node)
    if kind in ("BinOp", "UnaryOp", "BoolOp"):
        sign, level = _OPERATORS[_kind(node.op)]
        if kind == "UnaryOp":
            return sign + _text(node.operand, level), level
        if kind == "BoolOp":
            texts = [_text(value, min(level + 1 + place, _ATOM)) for place, value in enumerate(node.values)]
            return f" {sign} ".join(texts), level
        left, right = (level + 1, level) if sign == "**" else (level, level + 1)
        return f"{_text(node.left, left)} {sign} {_text(node.right, right)}", level
    if kind == "Compare":
        steps = [f" {_COMPARISONS[_kind(op)]} {_text(x, _BITS)}" for op, x in zip(node.ops, node.comparators)]
        return _text(node.left, _BITS) + "".join(steps), _COMPARE
    if kind == "IfExp":
        return f"{_text(node.body, _OR)} if {_text(node.test, _OR)} else {_text(node.orelse)}", _TEST
    if kind == "Lambda":
        return f"lambda {_parameters(node.args)}".rstrip() + f": {_text(node.body)}", _TEST
    if kind == "NamedExpr":
        return f"{_text(node.target)} := {_text(node.value, _ATOM)}", _WALRUS
    if kind == "Tuple" and node.elts:
        return _each(node.elts) + "," * (len(node.elts) == 1), _TUPLE
    if kind in ("Yield", "YieldFrom", "Await"):
        word = "yield from" if kind == "YieldFrom" else kind.lower()
        return word + _after(
            " ", node.value and _text(node.value, _ATOM)
        ), _AWAIT if kind == "Await" else _YIELD
    if kind == "MatchOr":
        return " | ".join([_text(choice, _BITS + 1) for choice in node.patterns]), _BITS
    if kind == "MatchAs" and node.pattern:
        return f"{_text(node.pattern, _BITS)} as {node.name}", _TEST
    return None


def _atom(node: AST) -> str:
    kind = _kind(node)
    if kind == "Name":
        return node.id
    if kind in ("Constant", "MatchSingleton"):
        text = "..." if node.value is ... else (getattr(node, "kind", None) or "") + repr(node.value)
        return "1e309" + text[3:] if text in ("inf", "infj") else text
    if kind == "Attribute":
        is_number = _kind(node.value) == "Constant" and isinstance(node.value.value, int)
        return f"{_text(node.value, _ATOM)}{' ' * is_number}.{node.attr}"
    if kind == "Call":
        return f"{_text(node.func, _ATOM)}({_each(node.args + node.keywords)})"
    if kind == "Subscript":
        return f"{_text(node.value, _ATOM)}[{_text(node.slice, _TUPLE)}]"
    if kind == "Slice":
        return f"{_after('', node.lower)}:{_after('', node.upper)}{_after(':', node.step)}"
    if kind == "Starred":
        return "*" + _text(node.value, _BITS)
    if kind == "Tuple" or (kind == "Set" and not node.elts):
        return "()" if kind == "Tuple" else "{*()}"
    if kind in _BRACKETS:
        inner = _each(node.elts) if kind in ("List", "Set") else _text(node.elt) + _loops(node)
        return inner.join(_BRACKETS[kind])
    if kind == "DictComp":
        return f"{{{_text(node.key)}: {_text(node.value)}{_loops(node)}}}"
    if kind == "Dict":
        entries = zip(node.keys, node.values)
        return ", ".join(
            [f"{_text(k)}: {_text(v)}" if k else "**" + _text(v, _BITS) for k, v in entries]
        ).join("{}")
    if kind == "JoinedStr":
        return _formatted(node)
    return _part(node, kind)


def _part(node: AST, kind: str) -> str:
    """What is neither a statement nor an expression."""
    if kind == "keyword":
        return (f"{node.arg}=" if node.arg else "**") + _text(node.value)
    if kind == "arg":
        return node.arg + _after(": ", node.annotation)
    if kind == "arguments":
        return _parameters(node)
    if kind == "alias":
        return node.name + _after(" as ", node.asname)
    if kind == "withitem":
        return _text(node.context_expr) + _after(" as ", node.optional_vars)
    if kind in ("TypeVar", "TypeVarTuple", "ParamSpec"):
        name = node.name + _after(": ", getattr(node, "bound", None)) + _after(" = ", node.default_value)
        return {"TypeVarTuple": "*", "ParamSpec": "**"}.get(kind, "") + name
    if kind in ("MatchValue", "Expression"):
        return _text(node.value if kind == "MatchValue" else node.body)
    if kind in ("MatchAs", "MatchStar"):
        return "*" * (kind == "MatchStar") + (node.name or "_")
    if kind == "MatchSequence":
        return f"[{_each(node.patterns)}]"
    if kind == "MatchMapping":
        entries = [f"{_text(key)}: {_text(value)}" for key, value in zip(node.keys, node.patterns)]
        return ", ".join(entries + [f"**{node.rest}"] * bool(node.rest)).join("{}")
    if kind == "MatchClass":
        named = [f"{name}={_text(value)}" for name, value in zip(node.kwd_attrs, node.kwd_patterns)]
        return f"{_text(node.cls, _ATOM)}({', '.join([_text(value) for value in node.patterns] + named)})"
    if kind == "FormattedValue":
        return _piece(node, "'")
    raise TypeError(f"can't unparse a {kind} by itself")


def _loops(node: AST) -> str:
    return "".join(
        f"{' async' * loop.is_async} for {_text(loop.target, _TUPLE)} in {_text(loop.iter, _OR)}"
        + "".join([f" if {_text(test, _OR)}" for test in loop.ifs])
        for loop in node.generators
    )


def _parameters(node: AST) -> str:
    positional = node.posonlyargs + node.args
    defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
    parts = [_text(name) + _after("=", default) for name, default in zip(positional, defaults)]
    if node.posonlyargs:
        parts.insert(len(node.posonlyargs), "/")
    if node.vararg or node.kwonlyargs:
        parts.append("*" + _after("", node.vararg))
    parts += [_text(name) + _after("=", default) for name, default in zip(node.kwonlyargs, node.kw_defaults)]
    return ", ".join(parts + ([f"**{_text(node.kwarg)}"] if node.kwarg else []))


def _escaped(text: str, kept: str) -> str:
    return "".join([c if c in kept or (c.isprintable() and c != "\\") else repr(c)[1:-1] for c in text])


def _piece(node: AST, quote: str) -> str:
    if _kind(node) == "Constant":
        text = _escaped(node.value, "").replace("{", "{{").replace("}", "}}")
        return text.replace(quote, "\\" + quote) if quote else text
    value = _text(node.value, _OR)
    conversion = "" if node.conversion < 0 else f"!{node.conversion:c}"
    spec = node.format_spec and "".join([_piece(piece, quote) for piece in node.format_spec.values])
    return f"{{{' ' * value.startswith('{')}{value}{conversion}{_after(':', spec)}}}"


def _formatted(node: AST) -> str:
    plain = "".join([_piece(piece, "") for piece in node.values])
    for quote in ("'", '"', '"""', "'''"):
        if quote not in plain and not plain.endswith(quote[0]):
            return f"f{quote}{plain}{quote}"
    return "f'" + "".join([_piece(piece, "'") for piece in node.values]) + "'"


def _simple(node: AST, kind: str) -> str:
    if kind == "Expr":
        return _text(node.value, _YIELD)
    if kind == "Assign":
        return "".join([f"{_text(target, _TUPLE)} = " for target in node.targets]) + _text(node.value)
    if kind == "AugAssign":
        return f"{_text(node.target)} {_OPERATORS[_kind(node.op)][0]}= {_text(node.value)}"
    if kind == "AnnAssign":
        target = _text(node.target, _ATOM + (_kind(node.target) == "Name" and not node.simple))
        return f"{target}: {_text(node.annotation)}{_after(' = ', node.value)}"
    if kind == "TypeAlias":
        return f"type {_text(node.name)}{_type_parameters(node)} = {_text(node.value)}"
    if kind == "ImportFrom":
        return f"from {'.' * node.level}{node.module or ''} import {_each(node.names)}"
    if kind in ("Import", "Delete"):
        return f"import {_each(node.names)}" if kind == "Import" else f"del {_each(node.targets)}"
    if kind in ("Global", "Nonlocal"):
        return f"{kind.lower()} {', '.join(node.names)}"
    marks = (" ", " from " if kind == "Raise" else ", ")
    return kind.lower() + "".join(
        [_after(mark, getattr(node, name)) for mark, name in zip(marks, node._fields)]
    )


def _type_parameters(node: AST) -> str:
    return f"[{_each(node.type_params)}]" if node.type_params else ""


def _clauses(node: AST, kind: str) -> list[tuple[str, list]]:
    """The heading and the body of each part of a compound statement."""
    word = kind.lower().replace("async", "async ").replace("functiondef", "def")
    if kind.endswith("FunctionDef"):
        heading = f"{word} {node.name}{_type_parameters(node)}({_parameters(node.args)})"
        return [(heading + _after(" -> ", node.returns), node.body)]
    if kind == "ClassDef":
        bases = _each(node.bases + node.keywords)
        return [(f"class {node.name}{_type_parameters(node)}{bases and bases.join('()')}", node.body)]
    if kind.endswith("With"):
        return [(f"{word} {_each(node.items)}", node.body)]
    if kind == "Match":
        return [(f"match {_text(node.subject)}", node.cases)]
    if kind == "match_case":
        return [(f"case {_text(node.pattern)}{_after(' if ', node.guard)}", node.body)]
    if kind == "ExceptHandler":
        return [(f"except{_after(' ', node.type)}{_after(' as ', node.name)}", node.body)]
    if kind.startswith("Try"):
        clauses = [("try", node.body)]
        for heading, body in [_clauses(handler, "ExceptHandler")[0] for handler in node.handlers]:
            clauses.append((heading.replace(" ", "* ", kind == "TryStar"), body))
    elif kind.endswith("For"):
        clauses = [(f"{word} {_text(node.target, _TUPLE)} in {_text(node.iter)}", node.body)]
    else:
        clauses = [(f"{word} {_text(node.test)}", node.body)]
        while kind == "If" and [_kind(inner) for inner in node.orelse] == ["If"]:
            node = node.orelse[0]
            clauses.append((f"elif {_text(node.test)}", node.body))
    endings = [("else", node.orelse), ("finally", getattr(node, "finalbody", []))]
    return clauses + [clause for clause in endings if clause[1]]


def _docstring(node: AST) -> str | None:
    text = node.value.value if _kind(node) == "Expr" and _kind(node.value) == "Constant" else None
    if not isinstance(text, str):
        return None
    inner = _escaped(text, "\n\t")
    quotes = [quote for quote in ('"""', "'''") if quote not in inner and not inner.endswith(quote[0])]
    return inner.join([quotes[0]] * 2) if quotes else repr(text)


def _write(body: list, margin: str, lines: list, may_have_docstring: bool) -> None:
    for node in body:
        kind = _kind(node)
        if not (hasattr(node, "body") or kind == "Match"):
            lines.append(
                margin + (may_have_docstring and node is body[0] and _docstring(node) or _simple(node, kind))
            )
            continue
        if kind.endswith("Def"):
            lines += [""] * bool(lines) + [
                f"{margin}@{_text(decorator)}" for decorator in node.decorator_list
            ]
        for heading, inner in _clauses(node, kind):
            lines.append(f"{margin}{heading}:")
            _write(inner, margin + "    ", lines, kind.endswith("Def"))


def source_of(node: AST | list) -> str:
    kinds = [base.__name__ for base in type(node).__mro__]
    if not {"list", "Module", "stmt", "ExceptHandler", "match_case"} & set(kinds):
        return _text(node)
    lines = []
    _write(
        node.body if "Module" in kinds else node if "list" in kinds else [node], "", lines, "Module" in kinds
    )
    return "\n".join(lines)
