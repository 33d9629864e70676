"""Reading well-formed XML. The reader itself is native."""

from __future__ import annotations

from typing import Any

from _markup import read_xml


class ParseError(SyntaxError):
    """The text is not well-formed. `position` holds the line and the column."""


def malformed(text: str, problem: str, at: int) -> ParseError:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at) - 1
    error = ParseError(f"{problem}: line {line}, column {column}")
    error.position = line, column
    return error


def read_document(source: str | bytes, element_class: type) -> Any:
    """Give the root."""
    if not isinstance(source, str):
        import re

        declared = re.match(rb"""<\?xml[^>]*encoding=["']([\w-]+)""", source)
        is_wide = source[:2] in (b"\xff\xfe", b"\xfe\xff")
        source = source.decode("utf-16" if is_wide else declared[1].decode() if declared else "utf-8")
    return read_xml(source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), element_class)
