"""Writing JSON through a script's hooks."""

import json

import _json

__all__ = ["JSONEncoder"]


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
