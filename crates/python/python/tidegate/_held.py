"""Holds a result to the fields that its annotation declares.

pydantic's own dump won't do: it passes over a model's own `model_dump`, and writes all of a value that isn't
of the very type that it expects, such as a tuple for a list. So the value is written as any other is, and what
the annotation doesn't declare is dropped on the way.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pydantic

from ._data import SCALARS, Stepped, plain
from ._schema import Generator, Schema, aliases_of


class _Outliner(Generator):
    """Its schemas also have the `class` of each record, and its fields under their aliases."""

    has_records = False

    def model_schema(self, schema: Any) -> Schema:
        return {**super().model_schema(schema), "class": schema["cls"]}

    def dataclass_schema(self, schema: Any) -> Schema:
        return {**super().dataclass_schema(schema), "class": schema["cls"]}

    def with_other_names(self, written: Schema, fields: dict[str, Any]) -> Schema:
        self.has_records = True
        properties = written.setdefault("properties", {})
        for name, field in fields.items():
            names = [name, field.get("serialization_alias", name), *aliases_of(field)]
            if (key := names[1] if self.by_alias else name) in properties:
                properties.update(
                    {other: dict(properties[key]) for other in names if other not in properties}
                )
        return written

    def ser_schema(self, schema: Any) -> Schema | None:
        """`SerializeAsAny` asks for every field."""
        return {} if schema["type"] == "any" else super().ser_schema(schema)


def outline_of(adapter: pydantic.TypeAdapter[Any]) -> Schema | None:
    """What `Held` goes by, or `None` if the annotation declares no fields."""
    outliner = _Outliner(by_alias=False)
    outline = outliner.generate(adapter.core_schema, mode="serialization")
    return outline if outliner.has_records else None


class Held(Stepped):
    """A part of a result, which one of `schemas` describes."""

    def __init__(self, value: Any, schemas: list[Schema], outline: Schema) -> None:
        self._value, self._schemas, self._outline = value, schemas, outline

    def step(self, room: int) -> object:
        value = self._value
        if isinstance(value, SCALARS):
            return value
        choices = list(self._choices(self._schemas))
        data = plain(value, room)
        if isinstance(data, dict):
            return self._record(data, [one for one in choices if one.get("type", "object") == "object"])
        if isinstance(data, list):
            lists = [one for one in choices if one.get("type", "array") == "array"]
            return [self._part(item, [_item(one, at) for one in lists]) for at, item in enumerate(data)]
        return data

    def _choices(self, schemas: list[Schema]) -> Iterator[Schema]:
        for schema in schemas:
            if "$ref" in schema:
                yield from self._choices([self._outline["$defs"][schema["$ref"].rpartition("/")[2]]])
            elif "anyOf" in schema:
                yield from self._choices(schema["anyOf"])
            else:
                yield schema

    def _record(self, data: dict[Any, Any], choices: list[Schema]) -> dict[Any, Any]:
        kind = type(self._value)
        own = next((one for base in kind.__mro__ for one in choices if one.get("class") is base), None)
        if not choices or (own and own["class"] is kind and isinstance(self._value, pydantic.BaseModel)):
            return data
        schema = own or max(choices, key=lambda one: (_fits(one, data), len(_kept(one, data))))
        declared, others = schema.get("properties", {}), _others(schema)
        # Where extra fields are allowed, those that a subclass declares are still not among them.
        added = getattr(kind, "__pydantic_fields__", {}).keys() - declared.keys() if own and declared else ()
        kept = [name for name in _kept(schema, data) if name not in added]
        return {name: self._part(data[name], [declared.get(name, others)]) for name in kept}

    def _part(self, value: Any, schemas: list[Schema]) -> object:
        return (
            value if isinstance(value, SCALARS) or not any(schemas) else Held(value, schemas, self._outline)
        )


def _item(schema: Schema, place: int) -> Schema:
    first = schema.get("prefixItems", ())
    item: Schema = first[place] if place < len(first) else schema.get("items", {})
    return item


def _others(schema: Schema) -> Schema:
    """What describes the values of a dict, or a record's extra fields."""
    found = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    return next((one for one in found if isinstance(one, dict)), {})


def _kept(schema: Schema, data: dict[Any, Any]) -> list[Any]:
    is_open = "properties" not in schema or schema.get("additionalProperties", False) is not False
    return [name for name in data if is_open or name in schema["properties"]]


def _fits(schema: Schema, data: dict[Any, Any]) -> bool:
    """Whether it has the required fields, and the tags that tell a union's members apart."""
    tags = {name: part["const"] for name, part in schema.get("properties", {}).items() if "const" in part}
    return all(name in data for name in schema.get("required", ())) and all(
        data.get(name, tag) == tag for name, tag in tags.items()
    )
