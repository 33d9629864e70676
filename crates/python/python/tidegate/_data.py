"""What may cross into a script, and the labels on it."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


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


def plain(value: object) -> object:
    """One step from an object towards plain data. The native side calls it for what it doesn't know."""
    if isinstance(value, Labelled):
        raise TypeError("Labelled goes around a whole value; label its parts with fields={...}")
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
    if is_model(type(value)):
        return value.model_dump(mode="json")  # type: ignore[attr-defined]
    raise TypeError(
        f"a {type(value).__name__} can't be given to a script: use None, bool, int, float, str, bytes, "
        "a list, a dict, a dataclass or a pydantic model"
    )


def is_model(kind: object) -> bool:
    """Whether this is a pydantic model's class. pydantic itself is never imported."""
    return isinstance(kind, type) and hasattr(kind, "model_dump") and hasattr(kind, "model_json_schema")
