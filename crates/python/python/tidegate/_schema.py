"""JSON Schemas from annotations. pydantic writes them; this keeps them true to what crosses to a script."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from pydantic._internal import _generate_schema
from pydantic.json_schema import GenerateJsonSchema

Schema = dict[str, Any]

_BOUNDS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"}
    | {"minLength", "maxLength", "minItems", "maxItems"}
)


class Generator(GenerateJsonSchema):
    """A value that pydantic accepts or writes must fit the schema, which the runtime enforces."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default", "skipped-discriminator"}  # noqa: RUF012

    @property
    def _is_result(self) -> bool:
        return self.mode == "serialization"

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value

    def decimal_schema(self, schema: Any) -> Schema:
        if self._is_result:
            return {"type": "string", "format": "decimal"}
        number = super().decimal_schema(schema).get("anyOf", [{}])[0]
        return {**number, "type": ["number", "string"], "format": "decimal"}

    def dict_schema(self, schema: Any) -> Schema:
        """A key crosses as text, whatever it is in Python."""
        written = super().dict_schema(schema)
        if schema.get("keys_schema", {}).get("type") != "str":
            written.pop("propertyNames", None)
        return written

    def tagged_union_schema(self, schema: Any) -> Schema:
        """A function may choose among alternatives that look alike."""
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def model_schema(self, schema: Any) -> Schema:
        """A result has its fields' own names unless the model says otherwise, and may be of a subclass."""
        if not self._is_result:
            return super().model_schema(schema)
        outer, self.by_alias = self.by_alias, bool(schema["cls"].model_config.get("serialize_by_alias"))
        written = super().model_schema(schema)
        self.by_alias = outer
        if written.get("additionalProperties") is False:
            del written["additionalProperties"]
        return written

    def model_fields_schema(self, schema: Any) -> Schema:
        return self.with_other_names(super().model_fields_schema(schema), schema["fields"])

    def typed_dict_schema(self, schema: Any) -> Schema:
        return self.with_other_names(super().typed_dict_schema(schema), schema["fields"])

    def dataclass_args_schema(self, schema: Any) -> Schema:
        fields = {field["name"]: field for field in schema["fields"]}
        return self.with_other_names(super().dataclass_args_schema(schema), fields)

    def with_other_names(self, written: Schema, fields: dict[str, Any]) -> Schema:
        """In an argument, a field with an alias may have its own name, as it has in a result.

        pydantic then sees to it that a required one is there.
        """
        properties = written.get("properties", {})
        for name, field in fields.items():
            alias = next((one for one in aliases_of(field) if one in properties), None)
            # The fields that stand for a function's parameters have names that are no identifiers.
            if self._is_result or alias is None or name in properties or not name.isidentifier():
                continue
            written.setdefault("patternProperties", {})[f"^{re.escape(name)}$"] = dict(properties[alias])
            if alias in written.get("required", ()):
                written["required"].remove(alias)
                about = properties[alias].get("description", "")
                properties[alias]["description"] = (
                    f"{about} Required, under this name or as `{name}`.".lstrip()
                )
        return written

    def default_schema(self, schema: Any) -> Schema:
        """pydantic doesn't check a default, so `count: int = None` can be written as `None`."""
        written = super().default_schema(schema)
        is_implied = written.get("default", ...) is None and schema["schema"]["type"] not in (
            "nullable",
            "any",
        )
        if not (self._is_result and is_implied):
            return written
        about: Schema = {name: written.pop(name) for name in ("default", "description") if name in written}
        return {"anyOf": [written, {"type": "null"}], **about}

    def function_after_schema(self, schema: Any) -> Schema:
        """Bounds hold before a validator has run, and perhaps not after."""
        written = super().function_after_schema(schema)
        return {name: part for name, part in written.items() if not (self._is_result and name in _BOUNDS)}

    def function_before_schema(self, schema: Any) -> Schema:
        return self._or_anything(schema, super().function_before_schema(schema))

    def function_wrap_schema(self, schema: Any) -> Schema:
        return self._or_anything(schema, super().function_wrap_schema(schema))

    def _or_anything(self, schema: Any, written: Schema) -> Schema:
        """A host's validator that comes first may take what the annotation doesn't, such as `"a,b"` for a list."""
        is_of_field = not schema["schema"]["type"].startswith(("model", "dataclass"))
        is_open = is_of_field and "json_schema_input_schema" not in schema and not self._is_result
        return {"anyOf": [written, {}]} if is_open and _is_hosts(schema["function"]["function"]) else written

    def ser_schema(self, schema: Any) -> Schema | None:
        """A host's serializer that has no annotation may give anything."""
        if "function" in schema and "return_schema" not in schema and _is_hosts(schema["function"]):
            return {}
        return super().ser_schema(schema)

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {} if self._is_result else super().handle_invalid_for_json_schema(schema, error_info)


def aliases_of(field: Any) -> list[str]:
    """The keys that a field of a core schema is read from, in place of its name."""
    alias = field.get("validation_alias", [])
    if isinstance(alias, str):
        return [alias]
    return [path[0] for path in alias if isinstance(path, list) and len(path) == 1]


def _is_hosts(function: Any) -> bool:
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return module.partition(".")[0] != "pydantic"


@contextlib.contextmanager
def any_typed_dict() -> Iterator[None]:
    """Before Python 3.12 pydantic refuses `typing.TypedDict`, which can't inherit pydantic's settings."""
    if sys.version_info >= (3, 12):
        yield
        return
    before, _generate_schema._SUPPORTS_TYPEDDICT = _generate_schema._SUPPORTS_TYPEDDICT, True
    try:
        yield
    finally:
        _generate_schema._SUPPORTS_TYPEDDICT = before
