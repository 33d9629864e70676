"""A function's annotations, as objects."""

from __future__ import annotations

import collections.abc
import datetime
import decimal
import functools
import inspect
import operator
import pathlib
import sys
import types
import typing
import uuid
from collections.abc import Callable
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pydantic
import typing_extensions

_UNIONS = (Union, types.UnionType)
_SCALARS = (str, int, float, bool, type(None))

# What is often imported only under `TYPE_CHECKING`.
_USUAL = {
    **{name: getattr(typing, name) for name in typing.__all__},
    **{name: getattr(collections.abc, name) for name in ("Collection", "Iterable", "Mapping", "Sequence")},
    **{kind.__name__: kind for kind in (datetime.date, decimal.Decimal, pathlib.Path, uuid.UUID)},
}


def namespace_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The names that a function's annotations may use, with those of the function that is defining it."""
    owner = inspect.unwrap(getattr(function, "func", function))
    if not (inspect.isroutine(owner) or inspect.isclass(owner)):
        owner = inspect.unwrap(type(owner).__call__)
    module = sys.modules.get(getattr(owner, "__module__", ""))
    names = getattr(owner, "__globals__", vars(module) if module else {})
    enclosing = getattr(owner, "__qualname__", "").split(".")[:-1]
    found: dict[str, Any] = {}
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals is names and frame.f_code.co_name in enclosing:
            found = {**frame.f_locals, **found}
    return {**_USUAL, **names, **found}


def resolved(annotation: Any, namespace: dict[str, Any]) -> Any:
    """The annotation without its quotes. It raises `NameError` if it names something unknown."""
    if annotation is inspect.Parameter.empty:
        return Any
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    return typing_extensions.get_type_hints(holder, namespace, include_extras=True)["it"]


def for_pydantic(hint: Any) -> Any:
    """With a bare note as a description, and a list where pydantic would check lazily or not at all."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        notes = " ".join(note for note in parts[1:] if isinstance(note, str))
        described = [pydantic.Field(description=notes)] if notes else []
        return Annotated[(for_pydantic(parts[0]), *described, *parts[1:])]
    if origin in _UNIONS:
        return functools.reduce(operator.or_, map(for_pydantic, parts))
    if origin in (list, collections.abc.Iterable, collections.abc.Collection):
        return types.GenericAlias(list, for_pydantic(parts[0]) if parts else Any)
    return hint


def is_plain(hint: Any) -> bool:
    """Whether a value that fits its schema already is what the annotation asks for."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return is_plain(parts[0]) and all(isinstance(note, str) for note in parts[1:])
    if origin is Literal:
        return all(type(part) in _SCALARS for part in parts)
    if origin is dict and parts:
        return parts[0] is str and is_plain(parts[1])
    return all(map(is_plain, parts)) if origin in (list, dict, *_UNIONS) else hint is Any or hint in _SCALARS


def has_serializer(hint: Any, within: tuple[Any, ...] = ()) -> bool:
    """Whether it says how a value is written, in a way that the value itself doesn't know."""
    if isinstance(hint, pydantic.PlainSerializer | pydantic.WrapSerializer):
        return True
    parts = get_args(hint)
    if isinstance(hint, type) and not hasattr(hint, "__pydantic_serializer__") and hint not in within:
        try:
            parts += tuple(typing.get_type_hints(hint, include_extras=True).values())
        except NameError:
            return False
    return any(has_serializer(part, (*within, hint)) for part in parts)


def is_or_may_be(hint: Any, kind: type) -> bool:
    """Whether it is `kind`, or `kind | None`."""
    return hint is kind or (get_origin(hint) in _UNIONS and get_args(hint) == (kind, type(None)))
