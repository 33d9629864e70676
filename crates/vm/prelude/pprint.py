"""Printing nested data over several lines."""

from __future__ import annotations

__all__ = ["PrettyPrinter", "isreadable", "isrecursive", "pformat", "pp", "pprint", "saferepr"]

_BRACKETS = {list: "[]", tuple: "()", dict: "{}"}


def _ordered(items: object) -> list:
    try:
        return sorted(items)
    except TypeError:
        pass
    numbers = sorted([item for item in items if isinstance(item, (int, float))])
    rank = {item: (str(type(numbers[0])), item) for item in numbers}
    return sorted(items, key=lambda item: rank.get(item) or (str(type(item)), str(item)))


def _styled_by(value: object) -> type:
    """The class that decides the value's `repr`."""
    return next(
        (base for base in type(value).__mro__ if base in _BRACKETS or "__repr__" in vars(base)), object
    )


def _pack(pieces: list, room: int, last_room: int) -> list:
    """Joins pieces of a string or of bytes into runs whose `repr` fits."""
    empty = pieces[0][:0] if pieces else ""
    runs = [empty]
    for number, piece in enumerate(pieces, 1):
        if runs[-1] and len(repr(runs[-1] + piece)) > (last_room if number == len(pieces) else room):
            runs.append(empty)
        runs[-1] += piece
    return runs


def _words(line: str) -> list:
    """Splits after each run of spaces."""
    starts = [at for at in range(len(line)) if at == 0 or (line[at - 1].isspace() and not line[at].isspace())]
    return [line[start:stop] for start, stop in zip(starts, [*starts[1:], len(line)])]


class PrettyPrinter:
    """Lays a value out on one line if it fits, and otherwise an item to a line.

    In the methods, `column` is where the value starts, `tail` is how much must follow it on its last line,
    and `path` holds the identities of the containers around it.
    """

    _is_readable, _is_recursive = True, False

    def __init__(
        self,
        indent: int = 1,
        width: int = 80,
        depth: int | None = None,
        stream: object = None,
        *,
        compact: bool = False,
        sort_dicts: bool = True,
        underscore_numbers: bool = False,
    ) -> None:
        if indent < 0:
            raise ValueError("indent must be >= 0")
        if depth is not None and depth <= 0:
            raise ValueError("depth must be > 0")
        if not width:
            raise ValueError("width must be != 0")
        self._indent, self._width, self._depth, self._stream = indent, width, depth, stream
        self._compact, self._sort_dicts, self._underscores = compact, sort_dicts, underscore_numbers

    def pprint(self, object: object) -> None:
        print(self.pformat(object), file=self._stream)

    def pformat(self, object: object) -> str:
        return self._layout(object, 0, 0, ())

    def _pairs(self, mapping: dict) -> list:
        return [(key, mapping[key]) for key in (_ordered(mapping) if self._sort_dicts else mapping)]

    def format(self, object: object, context: dict, maxlevels: int, level: int) -> tuple[str, bool, bool]:
        """The text on one line, whether it reads back as the value, and whether the value holds itself."""
        self._is_readable, self._is_recursive = True, False
        return self._one_line(object, tuple(context)), self._is_readable, self._is_recursive

    def isreadable(self, object: object) -> bool:
        return self.format(object, {}, 0, 0)[1]

    def isrecursive(self, object: object) -> bool:
        return self.format(object, {}, 0, 0)[2]

    def _flat(self, value: object, path: tuple) -> str:
        if type(self) is PrettyPrinter:
            return self._one_line(value, path)
        was_readable, was_recursive = self._is_readable, self._is_recursive
        text, is_readable, is_recursive = self.format(value, dict.fromkeys(path, 1), self._depth, len(path))
        self._is_readable, self._is_recursive = was_readable and is_readable, was_recursive or is_recursive
        return text

    def _one_line(self, value: object, path: tuple) -> str:
        if type(value) is int and self._underscores:
            return f"{value:_d}"
        if not isinstance(value, (list, tuple, dict)) or _styled_by(value) not in _BRACKETS or not value:
            if (text := repr(value)).startswith("<"):
                self._is_readable = False
            return text
        opening, closing = _BRACKETS[_styled_by(value)]
        if opening == "(" and len(value) == 1:
            closing = ",)"
        if self._depth and len(path) >= self._depth:
            self._is_readable = False
            return f"{opening}...{closing}"
        if id(value) in path:
            self._is_readable, self._is_recursive = False, True
            return f"<Recursion on {type(value).__name__} with id={id(value)}>"
        path += (id(value),)
        if opening == "{":
            parts = [f"{self._flat(key, path)}: {self._flat(item, path)}" for key, item in self._pairs(value)]
        else:
            parts = [self._flat(item, path) for item in value]
        return opening + ", ".join(parts) + closing

    def _layout(self, value: object, column: int, tail: int, path: tuple) -> str:
        flat = self._flat(value, path)
        if column + len(flat) + tail <= self._width or id(value) in path:
            return flat
        if type(value) is str and value:
            return self._string(value, column, tail, not path)
        if type(value) is bytes:
            return self._bytes(value, column, tail, not path)
        if type(value) is bytearray:
            return f"bytearray({self._bytes(bytes(value), column + 10, tail + 1, False)})"
        if _styled_by(value).__name__ == "_Wrapper":
            return self._layout(value.data, column, tail, path)
        path += (id(value),)
        style, name = _styled_by(value), type(value).__name__
        inner = column + len(name) + 1
        if style is dict:
            return self._mapping(self._pairs(value), column, tail, path)
        if style is list:
            return self._sequence("[", value, "]", column, tail, path)
        if style is tuple:
            return self._sequence("(", value, ",)" if len(value) == 1 else ")", column, tail, path)
        if style.__name__ == "mappingproxy":
            return f"{name}({self._layout(value.copy(), inner, tail + 1, path)})"
        if style.__name__ == "ChainMap":
            return (
                f"{name}({self._labelled([('', layer) for layer in value.maps], inner, tail + 1, path, 1)})"
            )
        if isinstance(value, (set, frozenset)) and style is object and value:
            opening, closing = ("{", "}") if type(value) is set else (name + "({", "})")
            return self._sequence(opening, _ordered(value), closing, column, tail, path)
        if style.__name__ == "Counter" and value:
            return f"{name}({self._mapping(value.most_common(), inner, tail + 1, path)})"
        if style.__name__ == "OrderedDict" and value:
            return f"{name}({self._layout(list(value.items()), inner, tail + 1, path)})"
        if style.__name__ == "defaultdict" and value:
            body = self._mapping(self._pairs(value), inner, tail + 1, path)
            return f"{name}({value.default_factory!r},\n{' ' * inner}{body})"
        if name == "deque" and value:
            if value.maxlen is None:
                return self._sequence("deque([", value, "])", column, tail, path)
            body = self._sequence("deque([", value, "]", column, 1, path)
            return f"{body},\n{' ' * inner}maxlen={value.maxlen})"
        if style.__name__ == "SimpleNamespace":
            return self._record(flat.partition("(")[0], list(vars(value).items()), column, tail, path)
        if hasattr(getattr(style, "__repr__", None), "shown_fields"):
            pairs = [(field, getattr(value, field)) for field in style.__repr__.shown_fields]
            return self._record(name, pairs, column, tail, path)
        return flat

    def _string(self, text: str, column: int, tail: int, outermost: bool) -> str:
        column, tail = column + outermost, tail + outermost
        room = self._width - column
        lines = text.splitlines(True)
        runs = []
        for number, line in enumerate(lines, 1):
            runs += _pack(_words(line), room, room - tail if number == len(lines) else room)
        if len(runs) == 1:
            return repr(text)
        body = ("\n" + " " * column).join([repr(run) for run in runs])
        return f"({body})" if outermost else body

    def _bytes(self, data: bytes, column: int, tail: int, outermost: bool) -> str:
        if len(data) <= 4:
            return repr(data)
        room = self._width - column - outermost
        # The bytes after the last whole group of four are those that must leave room for the tail.
        last_room = room - tail - outermost if len(data) % 4 else room
        runs = _pack([data[at : at + 4] for at in range(0, len(data), 4)], room, last_room)
        body = ("\n" + " " * (column + outermost)).join([repr(run) for run in runs])
        return f"({body})" if outermost else body

    def _labelled(self, pairs: list, column: int, tail: int, path: tuple, between: int) -> str:
        parts = [
            label + self._layout(item, column + len(label), tail if number == len(pairs) else between, path)
            for number, (label, item) in enumerate(pairs, 1)
        ]
        return (",\n" + " " * column).join(parts)

    def _mapping(self, pairs: list, column: int, tail: int, path: tuple) -> str:
        pairs = [(self._flat(key, path) + ": ", item) for key, item in pairs]
        return "{".ljust(self._indent) + self._labelled(pairs, column + self._indent, tail + 1, path, 1) + "}"

    def _record(self, name: str, pairs: list, column: int, tail: int, path: tuple) -> str:
        pairs = [(f"{field}=", item) for field, item in pairs]
        return f"{name}({self._labelled(pairs, column + len(name) + 1, tail, path, 1)})"

    def _sequence(
        self, opening: str, items: object, closing: str, column: int, tail: int, path: tuple
    ) -> str:
        column += len(opening) - 1 + self._indent
        lines = []
        can_extend = False
        for number, item in enumerate(items, 1):
            after = tail + len(closing) if number == len(items) else 1
            room = self._width - column - (after + 1 if number == len(items) else 1)
            flat = self._flat(item, path) if self._compact else None
            if can_extend and len(lines[-1]) + 2 + len(flat) <= room:
                lines[-1] += ", " + flat
            else:
                can_extend = self._compact and len(flat) <= room
                lines.append(flat if can_extend else self._layout(item, column, after, path))
        return opening + " " * (self._indent - 1) + (",\n" + " " * column).join(lines) + closing


def pformat(object: object, indent: int = 1, width: int = 80, depth: int | None = None, **style: bool) -> str:
    return PrettyPrinter(indent, width, depth, **style).pformat(object)


def pprint(object: object, stream: object = None, *layout: int, **style: object) -> None:
    print(pformat(object, *layout, **style), file=stream)


def pp(object: object, *args: object, sort_dicts: bool = False, **style: object) -> None:
    pprint(object, *args, sort_dicts=sort_dicts, **style)


def saferepr(object: object) -> str:
    return PrettyPrinter()._flat(object, ())


def isreadable(object: object) -> bool:
    return PrettyPrinter().isreadable(object)


def isrecursive(object: object) -> bool:
    return PrettyPrinter().isrecursive(object)
