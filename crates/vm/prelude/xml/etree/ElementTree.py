"""XML as a tree of elements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from _xml_paths import select
from _xml_reading import ParseError, read_document

__all__ = [
    "XML",
    "Element",
    "ElementTree",
    "ParseError",
    "SubElement",
    "dump",
    "fromstring",
    "indent",
    "iselement",
    "parse",
    "register_namespace",
    "tostring",
]

_PREFIXES = {
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://www.w3.org/1999/xhtml": "html",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://schemas.xmlsoap.org/wsdl/": "wsdl",
    "http://www.w3.org/2001/XMLSchema": "xs",
    "http://www.w3.org/2001/XMLSchema-instance": "xsi",
    "http://purl.org/dc/elements/1.1/": "dc",
}
_IN_TEXT = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
_IN_ATTRIBUTE = {**_IN_TEXT, ord('"'): "&quot;", 13: "&#13;", 10: "&#10;", 9: "&#09;"}


def _is_tag(path: str, namespaces: dict | None) -> bool:
    """Whether a path only names children, as most do."""
    return not namespaces and path.isidentifier()


class Element:
    # The native reader sets these same attributes.
    def __init__(self, tag: str, attrib: dict | None = None, **extra: str) -> None:
        self.tag, self.attrib, self._children = tag, {**(attrib or {}), **extra}, []
        self.text = self.tail = None

    def __repr__(self) -> str:
        return f"<Element {self.tag!r} at {id(self):#x}>"

    def __len__(self) -> int:
        return len(self._children)

    def __iter__(self) -> Iterator[Element]:
        return iter(self._children)

    def __getitem__(self, index: int | slice) -> Any:
        return self._children[index]

    def __setitem__(self, index: int | slice, element: Any) -> None:
        self._children[index] = element

    def __delitem__(self, index: int | slice) -> None:
        del self._children[index]

    def append(self, subelement: Element) -> None:
        self.insert(len(self._children), subelement)

    def extend(self, elements: Iterable[Element]) -> None:
        for element in list(elements):
            self.append(element)

    def insert(self, index: int, subelement: Element) -> None:
        if not iselement(subelement):
            raise TypeError(f"expected an Element, not {type(subelement).__name__}")
        self._children.insert(index, subelement)

    def remove(self, subelement: Element) -> None:
        self._children.remove(subelement)

    def clear(self) -> None:
        self.attrib, self._children, self.text, self.tail = {}, [], None, None

    def get(self, key: str, default: Any = None) -> Any:
        return self.attrib.get(key, default)

    def set(self, key: str, value: str) -> None:
        self.attrib[key] = value

    def keys(self) -> list[str]:
        return list(self.attrib)

    def items(self) -> list[tuple[str, str]]:
        return list(self.attrib.items())

    def iter(self, tag: str | None = None) -> Iterator[Element]:
        pending = [self]
        while pending:
            element = pending.pop()
            if tag is None or tag == element.tag or tag == "*":
                yield element
            if element._children:
                pending += element._children[::-1]

    def itertext(self) -> Iterator[str]:
        pending = [self]
        while pending:
            item = pending.pop()
            if iselement(item):
                pending += [part for child in item._children[::-1] for part in (child.tail, child)] + [
                    item.text
                ]
            elif item:
                yield item

    def findall(self, path: str, namespaces: dict | None = None) -> list[Element]:
        if _is_tag(path, namespaces):
            return [child for child in self._children if child.tag == path]
        return list(select(self, path, namespaces or {}))

    def iterfind(self, path: str, namespaces: dict | None = None) -> Iterator[Element]:
        return iter(self.findall(path, namespaces))

    def find(self, path: str, namespaces: dict | None = None) -> Element | None:
        if _is_tag(path, namespaces):
            for child in self._children:
                if child.tag == path:
                    return child
            return None
        return next(iter(select(self, path, namespaces or {})), None)

    def findtext(self, path: str, default: Any = None, namespaces: dict | None = None) -> Any:
        found = self.find(path, namespaces)
        return default if found is None else found.text or ""


def SubElement(parent: Element, tag: str, attrib: dict | None = None, **extra: str) -> Element:
    element = Element(tag, attrib, **extra)
    parent.append(element)
    return element


def iselement(element: object) -> bool:
    return isinstance(element, Element)


class ElementTree:
    def __init__(self, element: Element | None = None, file: Any = None) -> None:
        self._root = element
        if file is not None:
            self.parse(file)

    def __getattr__(self, name: str) -> Any:
        if name not in ("find", "findall", "findtext", "iter", "iterfind"):
            raise AttributeError(f"'ElementTree' object has no attribute {name!r}")
        return getattr(self._root, name)

    def getroot(self) -> Element | None:
        return self._root

    def parse(self, source: Any) -> Element:
        if hasattr(source, "read"):
            self._root = fromstring(source.read())
        else:
            with open(source, "rb") as file:
                self._root = fromstring(file.read())
        return self._root

    def write(
        self, file: Any, encoding: str | None = None, xml_declaration: bool | None = None, **settings: Any
    ) -> None:
        content = tostring(self._root, encoding, xml_declaration=xml_declaration, **settings)
        if hasattr(file, "write"):
            file.write(content)
        else:
            with open(file, "wb") as opened:
                opened.write(content.encode() if isinstance(content, str) else content)


def fromstring(text: str | bytes) -> Element:
    return read_document(text, Element)


XML = fromstring


def parse(source: Any) -> ElementTree:
    return ElementTree(file=source)


def indent(tree: Element | ElementTree, space: str = "  ", level: int = 0) -> None:
    parent = tree if iselement(tree) else tree.getroot()
    margin = "\n" + space * level
    if len(parent) and not (parent.text or "").strip():
        parent.text = margin + space
    for child in parent:
        indent(child, space, level + 1)
        if not (child.tail or "").strip():
            child.tail = margin if child is parent[-1] else margin + space


def register_namespace(prefix: str, uri: str) -> None:
    for taken in [other for other, known in _PREFIXES.items() if known == prefix]:
        del _PREFIXES[taken]
    _PREFIXES[uri] = prefix


def _escaped(text: Any, table: dict) -> str:
    if not isinstance(text, str):
        raise TypeError(f"cannot serialize {text!r} (type {type(text).__name__})")
    return text.translate(table)


def _markup(root: Element, default_namespace: str | None, short_empty_elements: bool) -> str:
    prefixes, parts = {default_namespace: ""} if default_namespace else {}, []

    def name_of(name: str) -> str:
        if not _escaped(name, {}).startswith("{"):
            return name
        uri, _, local = name[1:].rpartition("}")
        prefix = prefixes.get(uri, _PREFIXES.get(uri, f"ns{len(prefixes)}"))
        if prefix != "xml":
            prefixes[uri] = prefix
        return f"{prefix}:{local}" if prefix else local

    def write(element: Element) -> None:
        name = name_of(element.tag)
        parts.append(f"<{name}")
        parts.extend(f' {name_of(key)}="{_escaped(value, _IN_ATTRIBUTE)}"' for key, value in element.items())
        if element.text or len(element) or not short_empty_elements:
            parts.append(">" + _escaped(element.text or "", _IN_TEXT))
            for child in element:
                write(child)
            parts.append(f"</{name}>")
        else:
            parts.append(" />")
        parts.append(_escaped(element.tail or "", _IN_TEXT))

    write(root)
    for prefix, uri in sorted((prefix, uri) for uri, prefix in prefixes.items()):
        parts[0] += f' xmlns{prefix and ":"}{prefix}="{_escaped(uri, _IN_ATTRIBUTE)}"'
    return "".join(parts)


def tostring(
    element: Element,
    encoding: str | None = None,
    method: str | None = None,
    *,
    xml_declaration: bool | None = None,
    default_namespace: str | None = None,
    short_empty_elements: bool = True,
) -> str | bytes:
    encoding = encoding or "us-ascii"
    is_text = encoding.lower() == "unicode"
    if method == "text":
        text = "".join(element.itertext()) + (element.tail or "")
    elif method in (None, "xml"):
        text = _markup(element, default_namespace, short_empty_elements)
        if (
            xml_declaration
            or xml_declaration is None
            and encoding.lower() not in ("unicode", "utf-8", "us-ascii")
        ):
            text = f"<?xml version='1.0' encoding='{'utf-8' if is_text else encoding}'?>\n{text}"
    else:
        raise ValueError(f"unknown method {method!r}: use 'xml' or 'text'")
    return text if is_text else text.encode(encoding, "xmlcharrefreplace")


def dump(elem: Element | ElementTree) -> None:
    print(tostring(elem if iselement(elem) else elem.getroot(), "unicode").removesuffix("\n"))
