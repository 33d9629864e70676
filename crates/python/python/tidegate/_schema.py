"""JSON Schemas from annotations, and annotated values from plain data."""

from __future__ import annotations

import dataclasses
import enum
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from ._data import is_model

Schema = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_LISTS = (list, tuple, abc.Sequence, abc.Iterable, abc.Collection)
_MAPS = (dict, abc.Mapping)
_UNIONS = (Union, types.UnionType)


def schema_of(hint: Any, definitions: Schema, within: tuple[type, ...] = ()) -> Schema:
    """The schema for an annotation; `{}` where it says nothing about plain data.

    The `$defs` of pydantic models are moved into `definitions`, for the root of the schema.
    """

    def inner(part: Any) -> Schema:
        return schema_of(part, definitions, within)

    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        notes = [note for note in parts[1:] if isinstance(note, str)]
        return inner(parts[0]) | ({"description": " ".join(notes)} if notes else {})
    if origin is Literal:
        return {"enum": list(parts)}
    if origin in _UNIONS:
        return {"anyOf": [inner(part) for part in parts]}
    if origin is tuple and parts and parts[-1] is not Ellipsis:
        fixed = {
            "prefixItems": [inner(part) for part in parts],
            "minItems": len(parts),
            "maxItems": len(parts),
        }
        return {"type": "array", **fixed}
    if origin in _LISTS:
        return {"type": "array"} | ({"items": inner(parts[0])} if parts else {})
    if origin in _MAPS:
        return {"type": "object"} | ({"additionalProperties": inner(parts[1])} if parts else {})
    if getattr(origin, "_name", None) in ("Required", "NotRequired"):
        return inner(parts[0])
    return _schema_of_class(hint, definitions, within) if isinstance(hint, type) else {}


def _schema_of_class(kind: Any, definitions: Schema, within: tuple[type, ...]) -> Schema:
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    if issubclass(kind, enum.Enum):
        return {"enum": [member.value for member in kind]}
    if is_model(kind):
        schema: Schema = kind.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        return schema
    if dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        names = [field.name for field in fields]
        required = [
            f.name for f in fields if f.init and f.default is f.default_factory is dataclasses.MISSING
        ]
    elif typing.is_typeddict(kind):
        names = list(kind.__annotations__)
        required = [name for name in names if name in kind.__required_keys__]
    else:
        return {}
    if kind in within:
        return {"type": "object"}
    hints = hints_of(kind)
    properties = {name: schema_of(hints.get(name, Any), definitions, (*within, kind)) for name in names}
    return {"type": "object", "title": kind.__name__, "properties": properties, "required": required}


def hints_of(owner: Any) -> dict[str, Any]:
    """The annotations of a function or class. One that can't be resolved is left out."""
    try:
        return get_type_hints(owner, include_extras=True)
    except (NameError, TypeError):
        pass
    hints: dict[str, Any] = {}
    for name, hint in getattr(owner, "__annotations__", {}).items():
        holder = types.SimpleNamespace(__annotations__={name: hint})
        try:
            hints |= get_type_hints(holder, getattr(owner, "__globals__", {}), include_extras=True)
        except (NameError, TypeError):
            continue
    return hints


def builder_for(hint: Any) -> Callable[[Any], Any] | None:
    """What turns plain data into the annotated type, or `None` if it is that type already."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return builder_for(parts[0])
    if origin in _UNIONS:
        options = [part for part in parts if part is not type(None)]
        build = builder_for(options[0]) if len(options) == 1 else None
        return build and (lambda value: None if value is None else build(value))
    if origin in _LISTS and origin is not tuple and parts and (item := builder_for(parts[0])):
        return lambda values: [item(value) for value in values]
    if origin in _MAPS and parts and (entry := builder_for(parts[1])):
        return lambda values: {name: entry(value) for name, value in values.items()}
    if origin is not None or not isinstance(hint, type):
        return None
    if is_model(hint):
        return typing.cast(Callable[[Any], Any], hint.model_validate)  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(hint):
        return lambda values: _build_dataclass(hint, values)
    return hint if issubclass(hint, enum.Enum) else None


def _build_dataclass(kind: type, values: dict[str, Any]) -> Any:
    builders = {name: builder_for(hint) for name, hint in hints_of(kind).items()}
    return kind(**{name: build(v) if (build := builders.get(name)) else v for name, v in values.items()})
