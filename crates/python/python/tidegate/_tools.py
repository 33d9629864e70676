"""The host's functions, as tools and agents."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._native import Job
from ._schema import Schema, builder_for, hints_of, schema_of

_TICK = 0.01


class ToolError(Exception):
    """Raise it in a tool to choose the exact message that the script gets."""


class ToolCall:
    """The call that a tool is serving. A tool gets it through a parameter annotated `ToolCall`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.run_id, self.tenant, self.answer_schema = job.details()

    @property
    def cancelled(self) -> bool:
        """Whether nobody waits for the result any more."""
        return self._job.cancelled

    def wait(self, seconds: float) -> bool:
        """Sleeps, or less if the call is cancelled. Returns whether it was."""
        end = time.monotonic() + seconds
        while not self.cancelled and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _TICK))
        return self.cancelled


@dataclass(frozen=True)
class Tool:
    """A function with settings. A bare function is a tool too.

    The description and schemas come from its docstring and signature, unless they are given.
    `read_only` vouches that it changes nothing. `timeout` is in seconds. An `inline` function is
    called on the run's own thread: that is faster, but it overlaps with nothing, and no deadline
    can interrupt it.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    description: str | None = None
    input_schema: Mapping[str, Any] | None = None
    output_schema: Mapping[str, Any] | None = None
    read_only: bool = False
    timeout: float | None = None
    inline: bool = False


class Registered:
    """A tool in the form that the native side takes."""

    def __init__(self, name: str, given: Tool | Callable[..., Any]) -> None:
        tool = given if isinstance(given, Tool) else Tool(given)
        function = tool.function
        if not callable(function):
            raise TypeError(f"the tool {name!r} must be a function, not {function!r}")
        self.name, self.read_only, self.inline, self.timeout = name, tool.read_only, tool.inline, tool.timeout
        self._function = function
        self._bound = frozenset(getattr(function, "keywords", ()))

        parameters, hints = _parameters(function), hints_of(_annotated(function))
        self._call_names = [one.name for one in parameters if hints.get(one.name) is ToolCall]
        parameters = [one for one in parameters if one.name not in self._call_names]
        self._positional = [one.name for one in parameters if one.kind is one.POSITIONAL_ONLY]
        self._builders = {
            one.name: build for one in parameters if (build := builder_for(hints.get(one.name)))
        }
        if tool.inline and (self._call_names or tool.timeout or inspect.iscoroutinefunction(function)):
            raise TypeError(
                f"the tool {name!r} can't be inline if it is async, has a timeout or takes a ToolCall"
            )

        self.description = _docstring(function) if tool.description is None else tool.description
        self.input_schema = tool.input_schema or _input_schema(parameters, hints)
        self.output_schema = tool.output_schema or _output_schema(hints)

    def handler(self, payload: Any, job: Job | None) -> Any:
        if not isinstance(payload, dict):
            return self._function(payload, **dict.fromkeys(self._call_names, job and ToolCall(job)))
        if self._bound and not self._bound.isdisjoint(payload):
            raise ToolError(f"{self.name}() doesn't accept {', '.join(sorted(self._bound & set(payload)))}")
        for name, build in self._builders.items():
            if name in payload:
                payload[name] = build(payload[name])
        for name in self._call_names:
            payload[name] = job and ToolCall(job)
        if self._positional:
            return self._function(
                *[payload.pop(name) for name in self._positional if name in payload], **payload
            )
        return self._function(**payload)


def explain(error: BaseException) -> str:
    """What a script is told of a tool's exception."""
    return str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"


def _annotated(function: Any) -> Any:
    """The function that holds the annotations, behind a partial or a callable object."""
    function = getattr(function, "func", function)
    return function if inspect.isroutine(function) else type(function).__call__


def _docstring(function: Any) -> str:
    return inspect.getdoc(getattr(function, "func", function)) or ""


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return [inspect.Parameter("arguments", inspect.Parameter.VAR_KEYWORD)]
    # What a partial has bound, such as a key or a tenant, is neither shown to scripts nor theirs to set.
    bound = getattr(function, "keywords", {})
    return [one for one in parameters if one.name not in bound]


def _input_schema(parameters: list[inspect.Parameter], hints: dict[str, Any]) -> Schema:
    definitions: Schema = {}
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    properties = {one.name: schema_of(hints.get(one.name, Any), definitions) for one in named}
    for one in named:
        if one.default is None and properties[one.name].get("type"):
            properties[one.name] = {"anyOf": [properties[one.name], {"type": "null"}]}
        if one.default is None or type(one.default) in (bool, int, float, str):
            properties[one.name]["default"] = one.default
    schema = {
        "properties": properties,
        "required": [one.name for one in named if one.default is one.empty],
        "additionalProperties": any(one.kind is one.VAR_KEYWORD for one in parameters),
    }
    return schema | ({"$defs": definitions} if definitions else {})


def _output_schema(hints: dict[str, Any]) -> Schema | None:
    definitions: Schema = {}
    schema = schema_of(hints.get("return", Any), definitions)
    return (schema | ({"$defs": definitions} if definitions else {})) or None
