"""Reading JSON through a script's hooks."""

from json import JSONDecodeError

import _json

__all__ = ["JSONDecodeError", "JSONDecoder"]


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
