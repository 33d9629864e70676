"""JSON. `loads` and `dumps` are native, and come here only to call a script's hooks."""

import json

import _json

__all__ = ["JSONDecodeError", "JSONDecoder", "JSONEncoder", "dump", "load"]


class JSONDecodeError(ValueError):
    """A document is not valid JSON."""

    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno = 1 + doc.count("\n", 0, pos)
        self.colno = pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")


class JSONDecoder:
    """Reads documents, passing objects and numbers through hooks."""

    def __init__(
        self,
        *,
        object_hook: object = None,
        parse_float: object = None,
        parse_int: object = None,
        parse_constant: object = None,
        strict: bool = True,
        object_pairs_hook: object = None,
    ) -> None:
        self.object_hook, self.object_pairs_hook = object_hook, object_pairs_hook
        self.parse_float, self.parse_int, self.parse_constant = parse_float, parse_int, parse_constant
        self.strict = strict

    def decode(self, s: str) -> object:
        return self._read(s, None)[0]

    def raw_decode(self, s: str, idx: int = 0) -> tuple:
        return self._read(s, idx)

    def _read(self, text: str, start: int | None) -> tuple:
        hooks = (
            self.object_hook,
            self.object_pairs_hook,
            self.parse_float,
            self.parse_int,
            self.parse_constant,
        )
        raw = any(hook is not None for hook in hooks)
        value, end = _json.decode(text, start, self.strict, raw)
        return (self._revive(value) if raw else value), end

    def _revive(self, node: object) -> object:
        """Applies the hooks to a raw tree: an object is a tuple of keys and values, and a number is bytes."""
        if isinstance(node, list):
            return [self._revive(item) for item in node]
        if isinstance(node, tuple):
            pairs = [(node[at], self._revive(node[at + 1])) for at in range(0, len(node), 2)]
            if self.object_pairs_hook is not None:
                return self.object_pairs_hook(pairs)
            return dict(pairs) if self.object_hook is None else self.object_hook(dict(pairs))
        if not isinstance(node, bytes):
            return node
        text = node.decode()
        if text.lstrip("-").isdigit():
            return (self.parse_int or int)(text)
        return ((self.parse_float if text[-1].isdigit() else self.parse_constant) or float)(text)


class JSONEncoder:
    """Writes documents. Override `default` to convert objects that JSON has no form for."""

    item_separator = ", "
    key_separator = ": "

    def __init__(
        self,
        *,
        skipkeys: bool = False,
        ensure_ascii: bool = True,
        check_circular: bool = True,
        allow_nan: bool = True,
        sort_keys: bool = False,
        indent: int | str | None = None,
        separators: tuple | None = None,
        default: object = None,
    ) -> None:
        self.skipkeys, self.ensure_ascii, self.check_circular = skipkeys, ensure_ascii, check_circular
        self.allow_nan, self.sort_keys, self.indent = allow_nan, sort_keys, indent
        if separators is not None:
            self.item_separator, self.key_separator = separators
        elif indent is not None:
            self.item_separator = ","
        if default is not None:
            self.default = default

    def default(self, o: object) -> object:
        raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")

    def encode(self, o: object) -> str:
        return "".join(self.iterencode(o))

    def iterencode(self, o: object, _one_shot: bool = False) -> object:
        yield json.dumps(
            self._lower(o, set()),
            skipkeys=self.skipkeys,
            ensure_ascii=self.ensure_ascii,
            allow_nan=self.allow_nan,
            indent=self.indent,
            separators=(self.item_separator, self.key_separator),
            sort_keys=self.sort_keys,
        )

    def _lower(self, node: object, inside: set) -> object:
        """A copy in which `default` has replaced each object that JSON has no form for."""
        if _json.is_flat(node):
            return node
        identity = id(node)
        if identity in inside:
            raise ValueError("Circular reference detected")
        inside.add(identity)
        if isinstance(node, dict):
            lowered = {key: self._lower(value, inside) for key, value in node.items()}
        elif isinstance(node, (list, tuple)):
            lowered = [self._lower(item, inside) for item in node]
        else:
            lowered = self._lower(self.default(node), inside)
        inside.remove(identity)
        return lowered


def load(fp: object, **options: object) -> object:
    return json.loads(fp.read(), **options)


def dump(obj: object, fp: object, **options: object) -> None:
    fp.write(json.dumps(obj, **options))


def _loads(text: str, cls: type | None = None, **options: object) -> object:
    return (cls or JSONDecoder)(**options).decode(text)


def _dumps(value: object, cls: type | None = None, **options: object) -> str:
    return (cls or JSONEncoder)(**options).encode(value)
