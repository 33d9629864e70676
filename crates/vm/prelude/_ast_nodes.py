"""The classes of a syntax tree's nodes. The native parser fills their fields in the order given here."""

from __future__ import annotations

__all__ = []

# Under each base, its kinds of node: a name, and then the fields.
_FAMILIES = {
    "AST": (
        "comprehension target iter ifs is_async; "
        "arguments posonlyargs args vararg kwonlyargs kw_defaults kwarg defaults; "
        "arg arg annotation type_comment; keyword arg value; alias name asname; "
        "withitem context_expr optional_vars; match_case pattern guard body; mod; stmt; expr; "
        "expr_context; boolop; operator; unaryop; cmpop; excepthandler; pattern; type_param"
    ),
    "mod": "Module body type_ignores; Expression body",
    "stmt": (
        "FunctionDef name args body decorator_list returns type_comment type_params; "
        "AsyncFunctionDef name args body decorator_list returns type_comment type_params; "
        "ClassDef name bases keywords body decorator_list type_params; Return value; Delete targets; "
        "Assign targets value type_comment; TypeAlias name type_params value; "
        "AugAssign target op value; AnnAssign target annotation value simple; "
        "For target iter body orelse type_comment; AsyncFor target iter body orelse type_comment; "
        "While test body orelse; If test body orelse; With items body type_comment; "
        "AsyncWith items body type_comment; Match subject cases; Raise exc cause; "
        "Try body handlers orelse finalbody; TryStar body handlers orelse finalbody; Assert test msg; "
        "Import names; ImportFrom module names level; Global names; Nonlocal names; Expr value; Pass; "
        "Break; Continue"
    ),
    "expr": (
        "BoolOp op values; NamedExpr target value; BinOp left op right; UnaryOp op operand; "
        "Lambda args body; IfExp test body orelse; Dict keys values; Set elts; "
        "ListComp elt generators; SetComp elt generators; DictComp key value generators; "
        "GeneratorExp elt generators; Await value; Yield value; YieldFrom value; "
        "Compare left ops comparators; Call func args keywords; "
        "FormattedValue value conversion format_spec; JoinedStr values; Constant value kind; "
        "Attribute value attr ctx; Subscript value slice ctx; Starred value ctx; Name id ctx; "
        "List elts ctx; Tuple elts ctx; Slice lower upper step"
    ),
    "expr_context": "Load; Store; Del",
    "boolop": "And; Or",
    "operator": "Add; Sub; Mult; MatMult; Div; Mod; Pow; LShift; RShift; BitOr; BitXor; BitAnd; FloorDiv",
    "unaryop": "Invert; Not; UAdd; USub",
    "cmpop": "Eq; NotEq; Lt; LtE; Gt; GtE; Is; IsNot; In; NotIn",
    "excepthandler": "ExceptHandler type name body",
    "pattern": (
        "MatchValue value; MatchSingleton value; MatchSequence patterns; "
        "MatchMapping keys patterns rest; MatchClass cls patterns kwd_attrs kwd_patterns; "
        "MatchStar name; MatchAs pattern name; MatchOr patterns"
    ),
    "type_param": (
        "TypeVar name bound default_value; ParamSpec name default_value; TypeVarTuple name default_value"
    ),
}
_PLACED = ("stmt", "expr", "excepthandler", "pattern", "type_param", "arg", "keyword", "alias")


class AST:
    _fields = _attributes = ()

    def __init__(self, *values: object, **named: object) -> None:
        if len(values) > len(self._fields):
            raise TypeError(f"{type(self).__name__} constructor takes at most {len(self._fields)} arguments")
        for name, value in [*zip(self._fields, values), *named.items()]:
            setattr(self, name, value)


class complex:
    """What an imaginary literal stands for. It can be shown and compared, and does no arithmetic."""

    real = 0.0

    def __repr__(self) -> str:
        return repr(self.imag).removesuffix(".0") + "j"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, complex) and self.imag == other.imag

    def __hash__(self) -> int:
        return hash(self.imag)


def _define() -> dict:
    classes = {"AST": (AST, ()), "complex": (complex, ("imag",))}
    for base, kinds in _FAMILIES.items():
        for kind in kinds.split(";"):
            name, *fields = kind.split()
            body = {"__module__": "ast", "_fields": tuple(fields), "__match_args__": tuple(fields)}
            body.update({field: None for field in ("type_comment", "kind") if field in fields})
            if name in _PLACED:
                body["_attributes"] = ("lineno", "col_offset", "end_lineno", "end_col_offset")
            classes[name] = type(name, (classes[base][0],), body), tuple(fields)
    return classes


# Each name with its class and its fields.
CLASSES = _define()
