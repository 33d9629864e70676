"""A reader of TOML 1.0."""

from __future__ import annotations

import re
from collections.abc import Callable

__all__ = ["TOMLDecodeError", "load", "loads"]

_SPACES = re.compile(r"[ \t]*")
_LINE_END = re.compile(r"[ \t]*(?:#[^\x00-\x08\n-\x1f\x7f]*)?")
_BLANK = re.compile(r"(?:[ \t\n]+|#[^\x00-\x08\n-\x1f\x7f]*)*")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_PLAIN_TEXT = re.compile(r"""[^"'\\\x00-\x08\n-\x1f\x7f]*""")
_CONTINUATION = re.compile(r"\\[ \t]*\n[ \t\n]*")
_CODE_POINT = re.compile(r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}")
_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?"
_MOMENT = re.compile(rf"\d{{4}}-\d\d-\d\d(?:[Tt ]{_CLOCK}(?:[Zz]|[+-]\d\d:\d\d)?)?|{_CLOCK}")
_DIGITS = r"[0-9](?:_?[0-9])*"
_NUMBER = re.compile(
    r"0x[0-9a-fA-F](?:_?[0-9a-fA-F])*|0o[0-7](?:_?[0-7])*|0b[01](?:_?[01])*"
    rf"|[+-]?(?:inf|nan|(?:0|[1-9](?:_?[0-9])*)(?:\.{_DIGITS})?(?:[eE][+-]?{_DIGITS})?)"
)
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}


class TOMLDecodeError(ValueError):
    """The text isn't TOML."""


class _Table:
    """A table being read. `origin` says what made it, which decides what may add to it."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.values = {}
        # Only the tables that headers and dotted keys can reach; of an array of tables, the last.
        self.children = {}

    def child(self, name: str, origin: str) -> _Table | None:
        """The table of that name, made if need be; None if the name is taken by a value."""
        if name not in self.values:
            self.children[name] = _Table(origin)
            self.values[name] = self.children[name].values
        return self.children.get(name)


class _Reader:
    def __init__(self, text: str, parse_float: Callable) -> None:
        self.text = text.replace("\r\n", "\n")
        self.at = 0
        self.parse_float = parse_float

    def error(self, message: str) -> TOMLDecodeError:
        if self.at >= len(self.text):
            return TOMLDecodeError(f"{message} (at end of document)")
        lines = self.text[: self.at].split("\n")
        return TOMLDecodeError(f"{message} (at line {len(lines)}, column {len(lines[-1]) + 1})")

    def take(self, pattern: re.Pattern) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found.group()

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def skip(self, literal: str) -> bool:
        if self.peek(len(literal)) != literal:
            return False
        self.at += len(literal)
        return True

    def document(self) -> dict:
        current = root = _Table("header")
        self.take(_BLANK)
        while self.peek():
            if self.skip("["):
                current = self.header(root)
            elif self.peek() in "'\"" or _BARE_KEY.match(self.peek()):
                self.assignment(current)
            else:
                raise self.error("Invalid statement")
            self.take(_LINE_END)
            if self.peek() not in "\n":
                raise self.error("Expected newline or end of document after a statement")
            self.take(_BLANK)
        return root.values

    def header(self, table: _Table) -> _Table:
        is_array = self.skip("[")
        path = self.key()
        for name in path[:-1]:
            table = table.child(name, "implied")
            if table is None:
                raise self.error("Cannot overwrite a value")
        name = path[-1]
        is_new = name not in table.values
        found = table.child(name, "implied")
        if found is None and not is_array and isinstance(table.values[name], (dict, list)):
            raise self.error(f"Cannot declare {path} twice")
        if found is None or (is_array and not is_new and found.origin != "array"):
            raise self.error("Cannot overwrite a value")
        if is_array:
            if is_new:
                table.values[name] = []
            found = table.children[name] = _Table("array")
            table.values[name].append(found.values)
        elif found.origin == "implied":
            found.origin = "header"
        else:
            raise self.error(f"Cannot declare {path} twice")
        if is_array and not self.skip("]]"):
            raise self.error("Expected ']]' at the end of an array declaration")
        if not is_array and not self.skip("]"):
            raise self.error("Expected ']' at the end of a table declaration")
        return found

    def assignment(self, table: _Table) -> None:
        path = self.key()
        if not self.skip("="):
            raise self.error("Expected '=' after a key in a key/value pair")
        self.take(_SPACES)
        value = self.value()
        for name in path[:-1]:
            table = table.child(name, "dotted")
            if table is None or table.origin in ("header", "array"):
                raise self.error("Cannot overwrite a value")
            table.origin = "dotted"
        if path[-1] in table.values:
            raise self.error("Cannot overwrite a value")
        table.values[path[-1]] = value

    def key(self) -> tuple[str, ...]:
        path = []
        while not path or self.skip("."):
            self.take(_SPACES)
            if self.peek() in ("'", '"'):
                path.append(self.string(self.peek()))
            elif name := self.take(_BARE_KEY):
                path.append(name)
            else:
                raise self.error("Invalid initial character for a key part")
            self.take(_SPACES)
        return tuple(path)

    def value(self) -> object:
        first = self.peek()
        if first in ("'", '"'):
            return self.string(first * 3 if self.peek(3) == first * 3 else first)
        if self.skip("["):
            return self.array()
        if self.skip("{"):
            return self.inline_table()
        if self.skip("true") or self.skip("false"):
            return first == "t"
        if text := self.take(_MOMENT):
            return self.moment(text)
        if text := self.take(_NUMBER):
            is_whole = text.startswith(("0x", "0o", "0b")) or not text.strip("+-_0123456789")
            return int(text, 0) if is_whole else self.parse_float(text)
        raise self.error("Invalid value")

    def moment(self, text: str) -> object:
        from datetime import date, datetime, time

        kind = time if text[2] == ":" else date if len(text) == 10 else datetime
        try:
            return kind.fromisoformat(text.upper())
        except ValueError:
            self.at -= len(text)
            raise self.error("Invalid date or datetime") from None

    def array(self) -> list:
        items = []
        self.take(_BLANK)
        while not self.skip("]"):
            items.append(self.value())
            self.take(_BLANK)
            if not self.skip(",") and self.peek() != "]":
                raise self.error("Unclosed array")
            self.take(_BLANK)
        return items

    def inline_table(self) -> dict:
        table = _Table("header")
        self.take(_SPACES)
        while not self.skip("}"):
            if table.values and not self.skip(","):
                raise self.error("Unclosed inline table")
            self.assignment(table)
            self.take(_SPACES)
        return table.values

    def string(self, mark: str) -> str:
        self.skip(mark)
        is_long = len(mark) == 3
        if is_long:
            self.skip("\n")
        parts = [self.take(_PLAIN_TEXT)]
        # Up to two quotes before a closing three belong to the text.
        while (is_long and self.peek(4) == mark[0] * 4 and self.peek(6) != mark * 2) or not self.skip(mark):
            char = self.peek()
            if not char:
                raise self.error("Unterminated string")
            if char == "\\" and mark[0] == '"':
                parts.append("" if is_long and self.take(_CONTINUATION) else self.escape())
            elif char in "'\"\\" or char == "\n" and is_long:
                parts.append(char)
                self.at += 1
            else:
                raise self.error(f"Illegal character {char!r}")
            parts.append(self.take(_PLAIN_TEXT))
        return "".join(parts)

    def escape(self) -> str:
        if text := self.take(_CODE_POINT):
            code = int(text[2:], 16)
            if 0xD800 <= code < 0xE000 or code > 0x10FFFF:
                raise self.error("Escaped character is not a Unicode scalar value")
            return chr(code)
        letter = self.peek(2)[1:]
        self.at += 2
        if letter not in _ESCAPES:
            raise self.error("Invalid hex value" if letter in ("u", "U") else "Unescaped '\\' in a string")
        return _ESCAPES[letter]


def loads(s: str, /, *, parse_float: Callable = float) -> dict:
    if not isinstance(s, str):
        raise TypeError(f"Expected str object, not '{type(s).__name__}'")
    return _Reader(s.removeprefix("\ufeff"), parse_float).document()


def load(fp: object, /, *, parse_float: Callable = float) -> dict:
    data = fp.read()
    if isinstance(data, str):
        raise TypeError("File must be opened in binary mode, e.g. use `open('foo.toml', 'rb')`")
    return loads(data.decode(), parse_float=parse_float)
