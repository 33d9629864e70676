"""The part of XPath that `Element.findall` takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

_NAME = r"(?:\{[^}]*\})?[^/\[\]@!=\s()]+"
_STEP = re.compile(rf"""(//?|^)({_NAME})|\[\s*((?:"[^"]*"|'[^']*'|[^\]])*?)\s*\]""")
_CONDITION = re.compile(rf"""(@?)({_NAME})(?:\s*(!?=)\s*("[^"]*"|'[^']*'))?""")
_POSITION = re.compile(r"([1-9]\d*)|last\(\)(-\d+)?")


def _expanded(name: str, namespaces: dict, default: str | None) -> str:
    prefix, colon, local = name.partition(":")
    if name.startswith("{") or name == "*":
        return name
    if not colon:
        return f"{{{default}}}{name}" if default else name
    if prefix not in namespaces:
        raise SyntaxError(f"prefix {prefix!r} not found in prefix map")
    return f"{{{namespaces[prefix]}}}{local}"


def _fits(tag: str, wanted: str) -> bool:
    if "*" not in wanted:
        return tag == wanted.removeprefix("{}")
    (space, _, local), (wanted_space, _, wanted_local) = tag.rpartition("}"), wanted.rpartition("}")
    return wanted == "*" or wanted_space in ("{*", space or "{") and wanted_local in ("*", local)


def _parents(root: Any) -> dict:
    return {child: parent for parent in root.iter() for child in parent}


def _descendants(element: Any) -> Iterator:
    pending = [iter(element)]
    while pending:
        for child in pending[-1]:
            yield child
            if child._children:
                pending.append(iter(child))
                break
        else:
            pending.pop()


def _below(found: Iterable, wanted: str, is_deep: bool) -> Iterator:
    for parent in found:
        for element in _descendants(parent) if is_deep else parent:
            if _fits(element.tag, wanted):
                yield element


def _filtered(found: Iterable, condition: str, root: Any, namespaces: dict) -> Iterable:
    if position := _POSITION.fullmatch(condition):
        found = list(found)
        index, parents = int(position[1] or position[2] or 0) - 1, _parents(root)
        kinds = dict.fromkeys((parents[element], element.tag) for element in found if element in parents)
        alike = [[child for child in parent if child.tag == tag] for parent, tag in kinds]
        chosen = {siblings[index] for siblings in alike if -len(siblings) <= index < len(siblings)}
        return [element for element in found if element in chosen]
    parts = _CONDITION.fullmatch(condition)
    if not parts or parts[2].isdigit():
        raise SyntaxError("invalid predicate")
    is_attribute, name, sign, quoted = parts.groups()

    def values(element: Any) -> list[str]:
        if is_attribute:
            value = element.get(_expanded(name, namespaces, None))
            return [] if value is None else [value]
        return ["".join(inner.itertext()) for inner in select(element, name, namespaces)]

    def holds(value: str) -> bool:
        return not sign or (value == quoted[1:-1]) == (sign == "=")

    return (element for element in found if any(holds(value) for value in values(element)))


def select(root: Any, path: str, namespaces: dict) -> Iterable:
    """The elements at a path. Most steps look no further than the caller does."""
    if path.startswith("/"):
        raise SyntaxError("cannot use absolute path on element")
    path += "*" if path.endswith("/") else ""
    found, at = [root], 0
    while at < len(path):
        step = _STEP.match(path, at)
        if not step:
            raise SyntaxError(f"invalid path {path!r}")
        (slashes, name, condition), at = step.groups(), step.end()
        if name is None:
            found = _filtered(found, condition, root, namespaces)
        elif name == "..":
            parents = _parents(root)
            found = list(dict.fromkeys(parents[element] for element in found if element in parents))
        elif name != ".":
            wanted = _expanded(name, namespaces, namespaces.get(""))
            found = _below(found, wanted, slashes == "//")
    return found
