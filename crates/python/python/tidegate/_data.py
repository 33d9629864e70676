"""What may cross into a script, and the labels on it."""

from __future__ import annotations

import abc
import collections
import contextlib
import dataclasses
import enum
import functools
import json
import math
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class ToolError(Exception):
    """Raise it in a tool to choose the exact message that the script gets."""


class Source(NamedTuple):
    """Where some data came from, such as `tool fetch`, and the labels that it gives."""

    origin: str
    labels: Sequence[str]
    line: int | None = None


@dataclass(frozen=True)
class Labelled:
    """An input or a tool's result, with labels.

    `labels` go on the whole. `fields` maps a path, such as `"mails.*.body"` or a tuple of keys, to
    the labels of that part. A tool's result is `untrusted` besides, unless it is `vouched`.
    """

    value: Any
    labels: str | Sequence[str] = ()
    fields: Mapping[str | tuple[str, ...], str | Sequence[str]] = field(default_factory=dict)
    vouched: bool = False

    def _marks(self) -> list[tuple[list[str], str]]:
        def marks(path: Sequence[str], labels: str | Sequence[str]) -> Iterator[tuple[list[str], str]]:
            return ((list(path), label) for label in ([labels] if isinstance(labels, str) else labels))

        found = list(marks((), self.labels))
        for path, labels in self.fields.items():
            found += marks(path.split(".") if isinstance(path, str) else path, labels)
        return found

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> dict[str, str]:
        """As an annotation, it says nothing about the value."""
        return {"type": "any"}


SCALARS = (str, int, float, bytes, type(None))


def plain(value: Any, room: int = sys.maxsize) -> object:
    """One step from an object towards plain data. The native side calls it for what it doesn't know.

    It gives `...` if that step would make more than `room` values.
    """
    if isinstance(value, Labelled):
        raise TypeError("Labelled goes around a whole value; label its parts with fields={...}")
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Stepped):
        return value.step(room)
    if serializer := getattr(type(value), "__pydantic_serializer__", None):
        return _dump(serializer, value, room)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Mapping | Sequence | Set | ValuesView):
        if len(value) > room:
            return ...
        # A database's row may be a sequence that also has its columns' names.
        return dict(value) if hasattr(value, "keys") else _items(value)
    return _text(value)


def _items(values: Collection[Any]) -> list[Any]:
    if isinstance(values, set | frozenset):
        with contextlib.suppress(TypeError):
            return sorted(values)
    return list(values)


def _text(value: object) -> object:
    """A date, a `Decimal`, a `UUID` and the like, as pydantic writes them."""
    from pydantic_core import PydanticSerializationError, to_jsonable_python

    if not isinstance(value, Iterator):
        with contextlib.suppress(PydanticSerializationError):
            return to_jsonable_python(value)
    raise TypeError(
        f"a {type(value).__name__} can't be given to a script: use None, bool, int, float, str, bytes, "
        "a list, a dict, a dataclass or a pydantic model"
    )


def with_text_keys(values: Mapping[Any, Any]) -> dict[str, Any]:
    """The same dict with its keys written as `json.dumps` writes them."""
    spelled: dict[str, Any] = {}
    for key, value in values.items():
        scalar = key if isinstance(key, (*SCALARS, tuple, frozenset)) else plain(key)
        if not isinstance(scalar, SCALARS) or isinstance(scalar, bytes):
            raise TypeError(f"a dict's keys must be str or numbers, not {type(key).__name__}")
        text = scalar if isinstance(scalar, str) else json.dumps(scalar)
        if text in spelled:
            raise ValueError(f"two keys of a dict would both be {text!r:.100}")
        spelled[text] = value
    return spelled


class Stepped(abc.ABC):
    """A value that knows its own way to plain data."""

    @abc.abstractmethod
    def step(self, room: int) -> object:
        """What `plain` gives for it."""


class Dumped(Stepped):
    """A result that is to be written as its annotation says."""

    def __init__(self, serializer: Any, value: object) -> None:
        self.serializer, self.value = serializer, value

    def step(self, room: int) -> object:
        return _dump(self.serializer, self.value, room)


def _dump(serializer: Any, value: Any, room: int) -> object:
    survey = _Survey()
    if survey.count(value) > room:
        return ...
    # A model may have its own `model_dump`, for example to leave a field out.
    is_model = getattr(value, "__pydantic_serializer__", None) is serializer and hasattr(value, "model_dump")
    dump = value.model_dump if is_model else functools.partial(serializer.to_python, value)
    return dump(mode="json" if survey.fits_json else "python")


class _Survey:
    """Looks through a value without copying it. A part that it shares counts each time, and is visited once."""

    def __init__(self) -> None:
        self.fits_json = True
        self._counts: dict[int, tuple[int, object]] = {}

    def count(self, value: Any) -> int:
        if isinstance(value, float):
            self.fits_json &= math.isfinite(value)
        if isinstance(value, SCALARS) and not isinstance(value, bytes):
            return 1
        if id(value) not in self._counts:
            self._counts[id(value)] = (1 + self._count_parts(value), value)
        return self._counts[id(value)][0]

    def _count_parts(self, value: Any) -> int:
        if isinstance(value, bytes | bytearray):
            self.fits_json &= value.decode(errors="ignore").encode() == value
            return len(value) // 32
        if isinstance(value, Iterator):
            raise TypeError(f"a {type(value).__name__} can't be given to a script: put list(...) around it")
        if isinstance(value, Mapping):
            return sum(map(self.count, value.values()))
        if isinstance(value, list | tuple | Set | collections.deque):
            return sum(map(self.count, value))
        if (fields := getattr(type(value), "__pydantic_fields__", None)) is not None:
            parts = [getattr(value, name, None) for name, info in fields.items() if not info.exclude]
            return sum(
                map(self.count, [*parts, *(getattr(value, "__pydantic_extra__", None) or {}).values()])
            )
        if dataclasses.is_dataclass(value):
            return sum(self.count(getattr(value, part.name, None)) for part in dataclasses.fields(value))
        return 0
