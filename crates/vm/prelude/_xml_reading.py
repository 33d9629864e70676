"""A reader of well-formed XML. It knows the five standard entities, and a document can't declare more."""

from __future__ import annotations

import re
from typing import Any, NoReturn

_NAME = r"[^\W\d][\w.:-]*"
_OPENING = re.compile(f"<({_NAME})")
_ATTRIBUTE = re.compile(rf"""\s+({_NAME})\s*=\s*("[^"<]*"|'[^'<]*')""")
_OPENING_END = re.compile(r"\s*(/?)>")
_CLOSING = re.compile(rf"</({_NAME})\s*>")
_IGNORED = re.compile(r"<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
# As much as could be the start of a tag or a reference: an error is placed where this ends.
_PARTIAL = re.compile(rf"""</?(?:{_NAME})?|\s*(?:{_NAME}\s*(?:=\s*(?:"[^"<]*|'[^'<]*)?)?)?""")
_REFERENCE = re.compile(rf"&(?:(?:#([0-9]+)|#x([0-9a-fA-F]+)|({_NAME}))(;)?)?")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_INVALID = "not well-formed (invalid token)"


class ParseError(SyntaxError):
    """The text is not well-formed. `position` holds the line and the column."""


class _Reader:
    def __init__(self, text: str, make: type) -> None:
        self.text, self.make, self.root = text, make, None
        # Each open element, with its name as written and the prefixes in force.
        self.open = []

    def fail(self, problem: str, at: int) -> NoReturn:
        line, column = self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at) - 1
        error = ParseError(f"{problem}: line {line}, column {column}")
        error.position = line, column
        raise error

    def fail_in_tag(self, start: int, at: int) -> NoReturn:
        end = _PARTIAL.match(self.text, at).end()
        self.fail(*(("unclosed token", start) if end == len(self.text) else (_INVALID, end)))

    def resolved(self, text: str, start: int) -> str:
        def character(found: re.Match) -> str:
            if not found[4]:
                self.fail(_INVALID, start + found.end())
            if found[3]:
                return _ENTITIES.get(found[3]) or self.fail("undefined entity", start + found.start())
            return chr(int(found[1]) if found[1] else int(found[2], 16))

        return _REFERENCE.sub(character, text) if "&" in text else text

    def add_text(self, text: str) -> None:
        parent = self.open[-1][0]
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + text or None
        else:
            parent.text = (parent.text or "") + text or None

    def fail_outside(self, at: int) -> NoReturn:
        self.fail("syntax error" if self.root is None else "junk after document element", at)

    def read(self) -> Any:
        text, at = self.text, 0
        while at < len(text):
            end = text.find("<", at)
            end = len(text) if end < 0 else end
            if end == at:
                end = self.markup(at)
            elif self.open:
                self.add_text(self.resolved(text[at:end], at))
            elif text[at:end].strip():
                self.fail_outside(end - len(text[at:end].lstrip()))
            at = end
        if self.open or self.root is None:
            self.fail("no element found", at)
        return self.root

    def markup(self, at: int) -> int:
        if found := _OPENING.match(self.text, at):
            return self.element(found)
        if self.open and (found := _CLOSING.match(self.text, at)):
            if self.open.pop()[1] != found[1]:
                self.fail("mismatched tag", at + 2)
        elif self.open and (found := _CDATA.match(self.text, at)):
            self.add_text(found[1])
        elif not (found := _IGNORED.match(self.text, at)):
            self.fail_in_tag(at, at)
        elif at and found[0].startswith("<?xml "):
            self.fail("XML or text declaration not at start of entity", at)
        elif found[0].startswith("<!DOCTYPE") and ("<!ENTITY" in found[0] or "<!ATTLIST" in found[0]):
            self.fail("entities and attributes can't be declared", at)
        return found.end()

    def element(self, opening: re.Match) -> int:
        start, at, written = opening.start(), opening.end(), {}
        if self.root is not None and not self.open:
            self.fail_outside(start)
        while found := _ATTRIBUTE.match(self.text, at):
            if found[1] in written:
                self.fail("duplicate attribute", found.start(1))
            value = found[2][1:-1].replace("\n", " ").replace("\t", " ")
            written[found[1]], at = self.resolved(value, found.start(2) + 1), found.end()
        ending = _OPENING_END.match(self.text, at) or self.fail_in_tag(start, at)
        spaces = self.open[-1][2] if self.open else {"xml": "http://www.w3.org/XML/1998/namespace"}
        for name in [name for name in written if name.partition(":")[0] == "xmlns"]:
            spaces = {**spaces, name[6:]: written.pop(name)}

        def expanded(name: str, default: str | None) -> str:
            prefix, _, local = name.rpartition(":")
            space = (spaces.get(prefix) or self.fail("unbound prefix", start)) if prefix else default
            return f"{{{space}}}{local}" if space else local

        attributes = {expanded(name, None): value for name, value in written.items()}
        element = self.make(expanded(opening[1], spaces.get("")), attributes)
        if self.open:
            self.open[-1][0].append(element)
        else:
            self.root = element
        if not ending[1]:
            self.open.append((element, opening[1], spaces))
        return ending.end()


def read_document(source: str | bytes, make: type) -> Any:
    """Give the root, with each element built by `make(tag, attributes)`."""
    if not isinstance(source, str):
        declared = re.match(rb"""<\?xml[^>]*encoding=["']([\w-]+)""", source)
        is_wide = source[:2] in (b"\xff\xfe", b"\xfe\xff")
        source = source.decode("utf-16" if is_wide else declared[1].decode() if declared else "utf-8")
    return _Reader(source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), make).read()
