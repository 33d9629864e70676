"""Governed code mode for LangChain's agents: `create_agent(..., middleware=code_mode(policy=..., state=...))`."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import json
import typing
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import Annotated, Any, Literal

from langchain.agents.middleware import AgentMiddleware, AgentState, HumanInTheLoopMiddleware, ModelRequest
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt
from pydantic import BaseModel, Field
from typing_extensions import NotRequired, TypedDict

from .. import Answer, Question, ToolError
from ._shared import REFUSAL, RUN_SCRIPT, Conversation, Governor, Offered, Reading, approval, for_application

__all__ = ["code_mode"]

Middleware = AgentMiddleware[Any, Any, Any]
_Handler = Callable[[ToolCallRequest], Any]
_Result = tuple[str, dict[str, Any]]

_CALL: ContextVar[tuple[ToolCallRequest, _Handler]] = ContextVar("tidegate_call")


def code_mode(middleware: Sequence[Middleware] = (), /, **settings: Any) -> list[Middleware]:
    """An agent's `middleware`, with more around it that moves the tools behind one tool, `run_script`.

    It takes the settings of `tidegate.Runtime`, of which `policy` and one of `state` and `store` are needed,
    and `direct`, `from_user`, `fresh` and `on_report`. `tenant` and `fresh` may be functions of the run's `context`.
    """
    governor = Governor(**settings)
    gated: set[str] = set()
    others = []
    for one in middleware:
        if isinstance(one, HumanInTheLoopMiddleware):
            # It can't pause a script, so scripts ask for themselves.
            gated.update(one.interrupt_on)
            one = copy.copy(one)
            one.interrupt_on = {
                name: how for name, how in one.interrupt_on.items() if name in {RUN_SCRIPT, *governor.direct}
            }
        others.append(one)
    return [TidegateCalls(), *others, TidegateScripts(governor, gated)]


class _OnOffer(TypedDict):
    """What the model was last offered. It is checkpointed, for a script that goes on after a restart."""

    scripted: list[Offered]
    direct: list[str]


class _State(AgentState[Any]):
    tidegate: NotRequired[Annotated[_OnOffer, PrivateStateAttr]]


class _Script(BaseModel):
    code: str = Field(description="The Python script.")


class _Decision(BaseModel):
    type: Literal["approve", "reject"]
    remember: bool = False


class _Decisions(BaseModel):
    decisions: list[_Decision] = Field(min_length=1, max_length=1)


class TidegateCalls(AgentMiddleware[Any, Any, Any]):
    """The outermost middleware, so that a script's calls pass through all the rest.

    LangGraph runs any registered tool that a model names, offered or not, so it also refuses those.
    """

    def wrap_tool_call(self, request: ToolCallRequest, handler: _Handler) -> Any:
        with _serving(request, handler):
            return _refusal(request) or handler(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: _Handler) -> Any:
        with _serving(request, handler):
            return _refusal(request) or await handler(request)


class TidegateScripts(AgentMiddleware[Any, Any, Any]):
    """The innermost middleware, so that it sees the tools and messages that the model will."""

    state_schema = _State

    def __init__(self, governor: Governor, gated: set[str]) -> None:
        self._governor, self._gated = governor, gated
        self.tools = [
            StructuredTool(
                name=RUN_SCRIPT,
                description="Runs a script.",
                args_schema=_Script,
                func=self._run,
                coroutine=self._run_async,
                response_format="content_and_artifact",
            )
        ]

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        request, update = self._prepare(request)
        return ExtendedModelResponse(handler(request), update)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        request, update = await asyncio.to_thread(self._prepare, request)
        return ExtendedModelResponse(await handler(request), update)

    def _prepare(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Command[Any] | None]:
        self._governor.check_direct([_name(tool) for tool in request.tools])
        scripted, direct = [], []
        for tool in request.tools:
            if not isinstance(tool, BaseTool) or tool.name in self._governor.direct:
                direct.append(tool)
            elif tool.name != RUN_SCRIPT:
                scripted.append(_offered(tool, tool.name in self._gated))
        offer = _OnOffer(scripted=scripted, direct=[_name(tool) for tool in direct])
        conversation = self._conversation(request.runtime.context, offer)
        conversation.tell(_read(request.state["messages"], request.messages))
        own = self.tools[0].model_copy(update={"description": conversation.description()})
        update: Command[Any] = Command(update={"tidegate": offer})
        return request.override(tools=[own, *direct]), None if request.state.get(
            "tidegate"
        ) == offer else update

    def _conversation(self, context: object, offer: _OnOffer) -> Conversation:
        thread = get_config().get("configurable", {}).get("thread_id")
        if thread is None:
            raise ValueError(
                "Tidegate needs the conversation's id: pass config={'configurable': {'thread_id': ...}}"
            )
        return self._governor.conversation(thread, context, offer["scripted"])

    def _open(self, request: ToolCallRequest) -> tuple[Conversation, str]:
        history = request.state["messages"]
        conversation = self._conversation(request.runtime.context, request.state["tidegate"])
        conversation.tell(_read(history, history))
        ids = (
            call["id"] for message in history if isinstance(message, AIMessage) for call in message.tool_calls
        )
        return conversation, conversation.key(request.tool_call["id"], ids)

    def _run(self, code: str) -> _Result:
        request, handler = _CALL.get()

        def invoke(name: str, arguments: dict[str, Any]) -> Any:
            inner = _inner_call(request, name, arguments)
            with _no_pause(name):
                return _value(inner, handler(inner))

        conversation, key = self._open(request)
        report = conversation.run(code, key, invoke)
        earlier = conversation.times_suspended(report) - 1 if report.question else 0
        while question := report.question:
            report, earlier = conversation.resume(report, _ask(question, earlier), invoke), 0
        return report.shown, for_application(report)

    async def _run_async(self, code: str) -> _Result:
        request, handler = _CALL.get()

        async def invoke(name: str, arguments: dict[str, Any]) -> Any:
            inner = _inner_call(request, name, arguments)
            with _no_pause(name):
                return _value(inner, await handler(inner))

        conversation, key = await asyncio.to_thread(self._open, request)
        report = await conversation.run_async(code, key, invoke)
        earlier = await asyncio.to_thread(conversation.times_suspended, report) - 1 if report.question else 0
        while question := report.question:
            report, earlier = await conversation.resume_async(report, _ask(question, earlier), invoke), 0
        return report.shown, for_application(report)


def _ask(question: Question, earlier: int) -> Answer:
    """Interrupts the graph as `HumanInTheLoopMiddleware` does.

    LangGraph restarts the node and gives out its stored answers in order, while the script goes on from where
    it stopped. So the answers to its `earlier` questions are passed over.
    """
    action = {"name": question.target, "args": dict(question.arguments), "description": str(question)}
    review = {"action_name": question.target, "allowed_decisions": ["approve", "reject"]}
    request = {"action_requests": [action], "review_configs": [review]}
    answers = [interrupt(request, response_schema=_Decisions) for _ in range(earlier + 1)]
    decision = answers[-1].decisions[0]
    return approval(decision.remember) if decision.type == "approve" else Answer.DENY


@contextlib.contextmanager
def _serving(request: ToolCallRequest, handler: _Handler) -> Iterator[None]:
    token = _CALL.set((request, handler))
    try:
        yield
    finally:
        _CALL.reset(token)


def _refusal(request: ToolCallRequest) -> ToolMessage | None:
    call, offer = request.tool_call, request.state.get("tidegate")
    if offer and call["name"] in (RUN_SCRIPT, *offer["direct"]):
        return None
    return ToolMessage(REFUSAL, name=call["name"], tool_call_id=call["id"], status="error")


def _name(tool: BaseTool | dict[str, Any]) -> str:
    return tool.name if isinstance(tool, BaseTool) else str(tool.get("function", tool).get("name", ""))


def _offered(tool: BaseTool, needs_approval: bool) -> Offered:
    schema: Any = tool.tool_call_schema
    if not isinstance(schema, dict):
        # Injected parameters are left out of it, and a script must not be able to add them.
        written = schema.model_json_schema() if issubclass(schema, BaseModel) else schema.schema()
        schema = {"additionalProperties": False, **written}
    return Offered(
        name=tool.name,
        description=tool.description,
        input_schema=schema,
        output_schema=None,
        needs_approval=needs_approval,
    )


def _inner_call(outer: ToolCallRequest, name: str, arguments: dict[str, Any]) -> ToolCallRequest:
    call_id = f"call_{uuid.uuid4().hex}"
    return replace(
        outer,
        tool_call={"name": name, "args": arguments, "id": call_id, "type": "tool_call"},
        tool=next((tool for tool in outer.runtime.tools if tool.name == name), None),
        runtime=replace(outer.runtime, tool_call_id=call_id),
    )


@contextlib.contextmanager
def _no_pause(name: str) -> Iterator[None]:
    try:
        yield
    except GraphBubbleUp as error:
        raise ToolError(
            f"{name} wants to pause or leave the graph, which it can do only as a direct tool"
        ) from error


def _value(request: ToolCallRequest, message: object) -> Any:
    """LangChain writes a tool's result as JSON unless it is text. The tool's annotation says which it was."""
    if not isinstance(message, ToolMessage):
        name = request.tool_call["name"]
        raise ToolError(f"{name} ran, but its Command was dropped: only a direct tool can update the graph")
    if message.status == "error":
        raise ToolError(message.text)
    content, returns = message.content, _returns(request.tool)
    if isinstance(content, str) and returns is not str and (returns or content.startswith(("{", "["))):
        with contextlib.suppress(ValueError):
            value = json.loads(content)
            if json.dumps(value, ensure_ascii=False) == content and not isinstance(value, str):
                return value
    return content


def _returns(tool: BaseTool | None) -> object:
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or getattr(tool, "_run", None)
    try:
        returns = typing.get_type_hints(function).get("return")
    except (NameError, TypeError):
        return None
    if tool and tool.response_format == "content_and_artifact":
        returns = next(iter(typing.get_args(returns)), None)
    return None if returns is Any else returns


def _read(history: Sequence[AnyMessage], sent: Sequence[AnyMessage]) -> Reading:
    """`sent` is what other middleware made of the `history`. A message that it added is not the user's."""
    reading, known = Reading(), {message.id for message in history}
    for message in [*history, *(message for message in sent if message.id not in known)]:
        if isinstance(message, ToolMessage):
            reading.add_result(message.name == RUN_SCRIPT or message.content == REFUSAL, message.content)
        elif isinstance(message, AIMessage):
            reading.untrusted |= any(
                block["type"] == "server_tool_result" for block in message.content_blocks
            )
        elif isinstance(message, HumanMessage):
            if message.id in known and "lc_source" not in message.additional_kwargs:
                reading.user_said.append(message.text)
                reading.untrusted |= any(block["type"] != "text" for block in message.content_blocks)
            else:
                reading.untrusted = True
    return reading
