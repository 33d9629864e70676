"""What a tool is about to get, as plain data for the policy, the approver and the journal.

pydantic's own dump won't do: it hides secrets and excluded fields, and a serializer may say anything.
"""

from __future__ import annotations

import dataclasses
import decimal
import enum
from collections.abc import Mapping, Sequence, Set
from typing import Any

import pydantic

from ._data import plain, with_text_keys


def judged(built: Any, written: Any) -> Any:
    """`built` as plain data. An object of the host's own class stands as it was `written`."""
    if isinstance(built, enum.Enum):
        return judged(built.value, written)
    if built is None or isinstance(built, str | int | float | bytes | bytearray):
        return built
    if isinstance(built, decimal.Decimal):
        return _number(built)
    if isinstance(built, pydantic.RootModel):
        return judged(built.root, written)
    if hasattr(type(built), "get_secret_value"):
        return judged(built.get_secret_value(), written)
    if isinstance(built, Mapping | pydantic.BaseModel) or dataclasses.is_dataclass(built):
        given = written if isinstance(written, dict) else {}
        return {name: judged(part, given.get(name, written)) for name, part in _fields(built, given).items()}
    if isinstance(built, Sequence | Set):
        items: Any = plain(built)
        sources = (
            written if isinstance(written, list) and len(written) == len(items) else [written] * len(items)
        )
        return list(map(judged, items, sources))
    try:
        return plain(built)
    except TypeError:
        return written


def _fields(built: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that the call has set, by the names that a script uses."""
    if isinstance(built, Mapping):
        return with_text_keys(built)
    known = getattr(type(built), "__pydantic_fields__", {})

    def outer(name: str) -> str:
        alias = name in known and known[name].validation_alias
        return next((one for one in getattr(alias, "choices", [alias]) if isinstance(one, str)), name)

    if isinstance(built, pydantic.BaseModel):
        fields = {outer(name): getattr(built, name) for name in known if name in built.model_fields_set}
        return {**(built.model_extra or {}), **fields}
    values = [(part, getattr(built, part.name, None)) for part in dataclasses.fields(built)]
    return {
        outer(part.name): value
        for part, value in values
        if outer(part.name) in given or value is not part.default
    }


def _number(value: decimal.Decimal) -> int | float | str:
    """A number, so that a rule can bound it, unless no float has its value."""
    if value.is_finite() and value.adjusted() < 100 and value == value.to_integral_value():
        return int(value)
    if value.is_finite() and decimal.Decimal(repr(float(value))) == value:
        return float(value)
    return str(value)
