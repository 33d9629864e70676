"""The host's functions, as tools and agents."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from ._data import Labelled, ToolError
from ._native import Job

_TICK = 0.01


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

    @classmethod
    def from_schema(
        cls,
        input_schema: Mapping[str, Any],
        function: Callable[[Any, ToolCall], Any],
        *,
        description: str = "",
        output_schema: Mapping[str, Any] | None = None,
        read_only: bool = False,
        timeout: float | None = None,
    ) -> Tool:
        """A tool that a JSON Schema describes. `function(arguments, call)` gets the arguments as one dict."""
        return cls(
            _WholePayload(function),
            description=description,
            input_schema=input_schema,
            output_schema=output_schema,
            read_only=read_only,
            timeout=timeout,
        )


@dataclass(frozen=True)
class Syscall:
    """A versioned service, such as `sys.v1.mail.send`. A script needs both `syscall` and `capability` to call it."""

    service: Tool | Callable[..., Any]
    capability: str


@dataclass(frozen=True)
class _WholePayload:
    function: Callable[[Any, ToolCall], Any]

    def __call__(self, payload: Any, job: Job) -> Any:
        return self.function(payload, ToolCall(job))


class Registered:
    """A tool in the form that the native side takes.

    If it has a `reader`, that is given each call's arguments before the policy is, and `handler` is given
    what it built.
    """

    def __init__(self, name: str, given: Tool | Callable[..., Any]) -> None:
        tool = given if isinstance(given, Tool) else Tool(given)
        function = tool.function
        inner = function.function if isinstance(function, _WholePayload) else function
        if not callable(inner):
            raise TypeError(f"the tool {name!r} must be a function, not {inner!r}")
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError(f"the tool {name!r} can't be a generator: have it return a list")
        self.name, self.read_only, self.inline, self.timeout = name, tool.read_only, tool.inline, tool.timeout
        self.description = _docstring(function) if tool.description is None else tool.description
        self.input_schema, self.output_schema = tool.input_schema, tool.output_schema
        self.is_async = inspect.iscoroutinefunction(inner)
        self.positional: int | None = None
        self.reader: Callable[[Any], tuple[Any, Any]] | None = None
        self.handler: Callable[[Any, Job], Any] = function
        if not isinstance(function, _WholePayload):
            self._read_signature(function)

    def _read_signature(self, function: Callable[..., Any]) -> None:
        # pydantic takes a while to import, and a host with no such tools has no need of it.
        from ._signature import Signature

        signature = Signature(self.name, function, ToolCall, is_described=self.input_schema is not None)
        if self.inline and (signature.context_names or self.timeout or inspect.iscoroutinefunction(function)):
            raise TypeError(
                f"the tool {self.name!r} can't be inline if it is async, has a timeout or takes a ToolCall"
            )
        if self.input_schema is None:
            self.input_schema, self.positional = signature.schema, signature.positional
        write = None
        if self.output_schema is None:
            self.output_schema, write = signature.result()
        if not signature.is_plain:
            self.reader = signature.read

        def handler(payload: Any, job: Job) -> Any:
            built = signature.build(payload) if signature.is_plain else payload
            result = signature.call(built, signature.context_names and ToolCall(job))
            return _written(write, result) if write else result

        self.handler = handler


def _written(write: Callable[[Any], object], result: Any) -> Any:
    async def later() -> Any:
        return _written(write, await result)

    if inspect.isawaitable(result):
        return later()
    if isinstance(result, Labelled):
        return replace(result, value=write(result.value))
    return write(result)


def explain(error: BaseException) -> str:
    """What a script is told of a tool's exception."""
    return str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"


def _docstring(function: Any) -> str:
    return inspect.getdoc(getattr(function, "func", function)) or ""
