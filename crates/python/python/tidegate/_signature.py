"""A function's signature, as pydantic reads it: its schemas, and the way from plain data to a call."""

from __future__ import annotations

import enum
import functools
import inspect
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from types import GenericAlias
from typing import Annotated, Any, get_args

import pydantic
import typing_extensions
from pydantic.fields import FieldInfo

from . import _hints
from ._data import Dumped, ToolError
from ._held import Held, outline_of
from ._judged import judged
from ._schema import Generator, Schema, any_typed_dict

_UNSERVABLE = (pydantic.PydanticUserError, pydantic.PydanticUndefinedAnnotation, NameError, TypeError)
_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


@dataclass
class _Slot:
    """A parameter that scripts can set."""

    parameter: Parameter
    hint: Any
    name: str
    """What scripts call it."""

    @property
    def has_own_default(self) -> bool:
        """Whether the function can do without it."""
        default = self.parameter.default
        return default is not Parameter.empty and not isinstance(default, FieldInfo)

    def field(self) -> tuple[Any, Any]:
        default, hint = self.parameter.default, _hints.for_pydantic(self.hint)
        settings: dict[str, Any] = {"validation_alias": self.name}
        if isinstance(default, FieldInfo):
            hint = Annotated[hint, default]
        elif default is None or isinstance(default, str | int | float | enum.Enum):
            settings["default"] = default
        elif self.has_own_default:
            settings["default_factory"] = lambda: default
        return hint, pydantic.Field(**settings)


class Signature:
    """With `is_described`, the host has given a schema, and an annotation that can't be served is passed over."""

    def __init__(self, tool: str, function: Callable[..., Any], context: type, *, is_described: bool) -> None:
        self._tool, self._function, self._namespace = tool, function, _hints.namespace_of(function)
        self._is_described = is_described
        try:
            signature = inspect.signature(function)
        except ValueError:
            signature = inspect.Signature([Parameter("arguments", Parameter.VAR_KEYWORD)])
        self._returns = Any if inspect.isclass(function) else signature.return_annotation
        # What a partial has bound, such as a key or a tenant, is neither shown to scripts nor theirs to set.
        bound = function.keywords if isinstance(function, functools.partial) else {}
        self._parameters = [one for one in signature.parameters.values() if one.name not in bound]
        self.context_names: list[str] = []
        self._slots: list[_Slot] = []
        self._more: _Slot | None = None
        with any_typed_dict():
            for parameter in self._parameters:
                self._add(parameter, context)
            self._model, self.schema = self._read_slots()

        self._names = {slot.name for slot in self._slots}
        self._reserved = set(bound) | {one.name for one in self._parameters if one.kind in _BY_POSITION}
        self._reserved |= {one.name for one in self._parameters if one.kind is one.KEYWORD_ONLY}
        last = [one.name for one in self._parameters if one.kind is one.VAR_POSITIONAL]
        self._rest = last[0] if last else None
        kinds = _BY_POSITION if last else (Parameter.POSITIONAL_ONLY,)
        self._leading = [one for one in self._parameters if one.kind in kinds]
        # A partial makes keyword-only all that follows what it binds.
        declared = inspect.signature(function.func).parameters if bound else signature.parameters  # type: ignore[attr-defined]
        own = [declared.get(slot.parameter.name, slot.parameter) for slot in self._slots]
        self.positional = sum(one.kind in _BY_POSITION for one in own)

        every = [*self._slots, *filter(None, [self._more])]
        self.is_plain = all(
            _hints.is_plain(slot.hint) and not isinstance(slot.parameter.default, FieldInfo) for slot in every
        )
        """Whether building the arguments can't change what a policy would see in them."""
        self._is_untyped = self.is_plain and all(slot.hint is Any for slot in every)

    def _add(self, parameter: Parameter, context: type) -> None:
        try:
            hint = _hints.resolved(parameter.annotation, {context.__name__: context, **self._namespace})
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            return self._pass_over(parameter, error)
        if _hints.is_or_may_be(hint, context):
            self.context_names.append(parameter.name)
        elif parameter.kind is parameter.VAR_POSITIONAL:
            if hint is not Any or all(one.kind is not one.VAR_KEYWORD for one in self._parameters):
                rest = Parameter(parameter.name, Parameter.KEYWORD_ONLY, default=())
                self._slots.append(_Slot(rest, GenericAlias(list, hint), parameter.name))
        elif parameter.kind is not parameter.VAR_KEYWORD:
            self._slots.append(_slot(parameter, hint))
        elif getattr(typing_extensions.get_origin(hint), "_name", None) == "Unpack":
            fields = get_args(hint)[0]
            for name, field in typing_extensions.get_type_hints(fields, None, self._namespace, True).items():
                wrapper = getattr(typing_extensions.get_origin(field), "_name", None)
                is_required = wrapper == "Required" or (
                    wrapper != "NotRequired" and name in fields.__required_keys__
                )
                named = Parameter(
                    name, Parameter.KEYWORD_ONLY, default=Parameter.empty if is_required else ...
                )
                self._slots.append(
                    _slot(named, get_args(field)[0] if wrapper in ("Required", "NotRequired") else field)
                )
        else:
            self._more = _Slot(parameter, hint, parameter.name)
        return None

    def _pass_over(self, parameter: Parameter, error: Exception) -> None:
        """Deals with a parameter whose annotation can't be built from a script's data."""
        if self._is_described:
            return self._add(parameter.replace(annotation=Any), type(self))
        reason = (
            f"the parameter {parameter.name!r} of the tool {self._tool!r} can't be built from a script's data"
        )
        reason += f" ({str(error).split('. ')[0].splitlines()[0]})"
        if parameter.default is parameter.empty or isinstance(parameter.default, FieldInfo):
            advice = "annotate it with a type that pydantic can read, or bind it with functools.partial"
            raise TypeError(f"{reason}: {advice}") from error
        return warnings.warn(f"{reason}, so scripts can't set it", RuntimeWarning, stacklevel=2)

    def _read_slots(self) -> tuple[type[pydantic.BaseModel], Schema]:
        try:
            return self._read(self._slots, self._more)
        except _UNSERVABLE:
            slots, more, self._slots = self._slots, self._more, []
        for slot in [*slots, *filter(None, [more])]:
            try:
                self._read(*(([], slot) if slot is more else ([slot], None)))
                self._slots += [] if slot is more else [slot]
            except _UNSERVABLE as error:
                self._pass_over(slot.parameter, error)
        return self._read(self._slots, self._more)

    def _read(self, slots: list[_Slot], more: _Slot | None) -> tuple[type[pydantic.BaseModel], Schema]:
        # The fields are numbered, since a parameter may have a name that a model can't, such as `_id` or `copy`.
        fields: dict[str, Any] = {f"slot {place}": slot.field() for place, slot in enumerate(slots)}
        if more:
            kind = GenericAlias(dict, (str, _hints.for_pydantic(more.hint)))
            fields["**"] = (kind, pydantic.Field(default_factory=dict, validation_alias="**"))
        settings = pydantic.ConfigDict(extra="forbid", defer_build=True)
        model = pydantic.create_model("Arguments", __config__=settings, **fields)
        model.model_rebuild(_types_namespace=self._namespace)
        if self._is_described:
            return model, {}
        schema = model.model_json_schema(schema_generator=Generator)
        if more:
            schema["additionalProperties"] = schema["properties"].pop("**")["additionalProperties"]
        # It has no type, since an agent's payload need not be a dict.
        return model, {name: part for name, part in schema.items() if name not in ("title", "type")}

    def result(self) -> tuple[Schema | None, Callable[[Any], object] | None]:
        """The schema of the result, and what makes a result as its annotation says, if that takes anything."""
        try:
            with any_typed_dict():
                hint = _hints.resolved(self._returns, self._namespace)
                if hint is Any:
                    return None, None
                adapter = pydantic.TypeAdapter(_hints.for_pydantic(hint))
                adapter.rebuild(_types_namespace=self._namespace)
                schema = adapter.json_schema(by_alias=False, mode="serialization", schema_generator=Generator)
                outline = outline_of(adapter)
        except pydantic.PydanticSchemaGenerationError:
            # Such as a database's row: the annotation says nothing about plain data.
            return None, None
        except (*_UNSERVABLE, AttributeError) as error:
            message = f"the results of the tool {self._tool!r} are not held to its annotation: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            return None, None
        has_serializer = _hints.has_serializer(hint)

        def write(value: Any) -> object:
            dumped = Dumped(adapter.serializer, value) if has_serializer else value
            return Held(dumped, [outline], outline) if outline else dumped

        return schema or None, write if has_serializer or outline else None

    def read(self, payload: Any) -> tuple[Any, Any]:
        """What `call` takes, and the same as plain data."""
        built = self.build(payload)
        if isinstance(payload, dict):
            return built, {name: judged(built.given[name], written) for name, written in payload.items()}
        return built, judged(next(iter(built.given.values()), payload), payload)

    def build(self, payload: Any) -> Built:
        """Makes each argument what its annotation asks for. A payload that is no dict is the first."""
        if not isinstance(payload, dict):
            if not self._slots or self._slots[0].parameter.name == self._rest:
                return Built({}, {}, [payload])
            payload = {self._slots[0].name: payload}
        more = (
            {}
            if self._names.issuperset(payload)
            else {n: v for n, v in payload.items() if n not in self._names}
        )
        if more and (refused := self._reserved.intersection(more) if self._more else more):
            raise ToolError(f"`{min(refused):.100}` is not accepted")
        if self._is_untyped:
            return Built(payload, payload, [])
        named = {name: value for name, value in payload.items() if name in self._names}
        values = vars(self._validate({**named, "**": more} if more else named))
        built = Built(dict(values.get("**", ())), dict(values.get("**", ())), [])
        for slot, value in zip(self._slots, values.values(), strict=False):
            if slot.name in payload:
                built.given[slot.name] = value
            if slot.name in payload or not slot.has_own_default:
                built.keywords[slot.parameter.name] = value
        return built

    def _validate(self, arguments: dict[str, Any]) -> pydantic.BaseModel:
        try:
            # A strict model takes a date, say, from text only if that comes as JSON.
            text = None if self.is_plain else _as_json(arguments)
            if text:
                return self._model.model_validate_json(text, by_name=True)
            return self._model.model_validate(arguments, by_name=True)
        except pydantic.ValidationError as error:
            raise ToolError(
                "; ".join(map(_in_words, error.errors(include_url=False, include_input=False)[:3]))
            ) from None

    def call(self, built: Built, context: object) -> Any:
        keywords = built.keywords
        for name in self.context_names:
            keywords[name] = context
        if built.whole or not self._leading and not self._rest:
            return self._function(*built.whole, **keywords)
        leading = [keywords.pop(one.name, one.default) for one in self._leading]
        rest = keywords.pop(self._rest, ()) if self._rest in self._names else ()
        return self._function(*leading, *rest, **keywords)


@dataclass
class Built:
    """The arguments of one call."""

    given: dict[str, Any]
    """Those that the script gave, by its names for them."""
    keywords: dict[str, Any]
    """By the function's names, with the defaults that it doesn't have itself."""
    whole: list[Any]
    """A payload that no parameter names."""


def _slot(parameter: Parameter, hint: Any) -> _Slot:
    notes = [parameter.default, *reversed(getattr(hint, "__metadata__", ()))]
    aliases = [note.validation_alias for note in notes if isinstance(note, FieldInfo)]
    name = next((alias for alias in aliases if isinstance(alias, str)), parameter.name)
    if parameter.default is None and hint is not Any:
        kind, *metadata = get_args(hint) if len(notes) > 1 else [hint]
        if type(None) not in get_args(kind):
            about = [note for note in metadata if isinstance(note, str)]
            about += [
                note.description for note in metadata if isinstance(note, FieldInfo) and note.description
            ]
            hint = Annotated[(hint | None, *about)] if about else hint | None
    return _Slot(parameter, hint, name)


def _as_json(arguments: dict[str, Any]) -> str | None:
    """`None` if they hold bytes, or an integer that is too long."""
    try:
        return json.dumps(arguments)
    except (TypeError, ValueError):
        return None


def _in_words(error: Any) -> str:
    steps = [
        f"[{step}]" if isinstance(step, int) else f".{step:.100}" for step in error["loc"] if step != "**"
    ]
    return f"`{''.join(steps).removeprefix('.')}` is wrong: {error['msg'].removeprefix('Value error, ')}"
