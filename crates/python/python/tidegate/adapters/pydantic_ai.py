"""Governed code mode for pydantic-ai: `Agent(..., capabilities=[CodeMode(policy=..., state=...)])`."""

from __future__ import annotations

import asyncio
import contextlib
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config
from pydantic_ai import RunContext, ToolDefinition, ToolDenied, exceptions, messages
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.tool_manager import ToolManager
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from .. import Report, ToolError
from ._shared import REFUSAL, RUN_SCRIPT, SCRIPT_SCHEMA, Conversation, Governor, Invoke, Offered, Reading
from ._shared import approval, for_application, stop_script

__all__ = ["CodeMode"]

_UNBOUND = (
    "this script has asked more than one question, so its approval must say which one it answers: "
    "pass the request's metadata back, as in requests.build_results(approvals=..., metadata=requests.metadata)"
)


@with_config(ConfigDict(extra="forbid"))
class _Script(TypedDict):
    code: str


_VALIDATOR: Any = TypeAdapter(_Script).validator


class CodeMode(AbstractCapability[Any]):
    """Moves an agent's tools behind one tool, `run_script`, whose scripts run under a policy.

    It takes the settings of `tidegate.Runtime`, of which `policy` and one of `state` and `store` are needed,
    and `direct`, `from_user`, `fresh` and `on_report`. `tenant` and `fresh` may be functions of the `RunContext`.
    """

    def __init__(self, **settings: Any) -> None:
        self._governor = Governor(**settings)
        self._scripted: dict[str, ToolsetTool[Any]] = {}
        self._wrapped: AbstractToolset[Any] | None = None

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        # The tools that other capabilities add are governed too.
        return CapabilityOrdering(position="outermost")

    @property
    def _moves_tools_behind_its_own(self) -> bool:
        return True

    async def for_run(self, ctx: RunContext[Any]) -> CodeMode:
        return copy.copy(self)

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _Toolset(toolset, self)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        await self._tell(ctx, request_context.messages)
        for part in request_context.messages[-1].parts:
            if isinstance(part, messages.ToolReturnPart) and (part.tool_name, part.outcome) == (
                RUN_SCRIPT,
                "denied",
            ):
                await self._deny(ctx, part)
        return request_context

    def _conversation(self, ctx: RunContext[Any]) -> Conversation:
        offered = [_offered(tool.tool_def) for tool in self._scripted.values()]
        return self._governor.conversation(ctx.conversation_id, ctx, offered)

    async def _tell(self, ctx: RunContext[Any], history: Sequence[messages.ModelMessage]) -> None:
        await asyncio.to_thread(self._conversation(ctx).tell, _read(ctx, history))

    async def _run_script(self, ctx: RunContext[Any], code: str) -> messages.ToolReturn[str]:
        await self._tell(ctx, ctx.messages)
        conversation, invoke = self._conversation(ctx), self._invoker(ctx)
        key = conversation.key(ctx.tool_call_id, _call_ids(ctx))
        earlier = await asyncio.to_thread(conversation.find, key) if ctx.tool_call_approved else None
        given = ctx.tool_call_metadata or {}
        answers = await asyncio.to_thread(_answers, given.get("question"), conversation, earlier)
        if earlier and answers:
            answer = approval(given.get("remember"))
            report = await conversation.resume_async(
                earlier, answer, invoke, answered_by=given.get("answered_by")
            )
        else:
            report = await conversation.run_async(code, key, invoke)
        if question := report.question:
            raise exceptions.ApprovalRequired(
                metadata={
                    "run_id": report.run_id,
                    "question": question.id,
                    "capability": question.capability,
                    "target": question.target,
                    "arguments": dict(question.arguments),
                    "text": str(question),
                }
            )
        return messages.ToolReturn(report.shown, metadata=for_application(report))

    async def _deny(self, ctx: RunContext[Any], part: messages.ToolReturnPart) -> None:
        """The framework answers a denied call itself. The model must still hear what the script had done."""
        conversation = self._conversation(ctx)
        report = await asyncio.to_thread(
            conversation.find, conversation.key(part.tool_call_id, _call_ids(ctx))
        )
        if report is None or part.metadata:
            return
        if report.question:
            # The call is over, so there is no way to put a further question.
            report = await conversation.resume_async(
                report, False, self._invoker(ctx), approver=lambda _: False
            )
        part.content, part.metadata = f"{part.content}\n{report.shown}", for_application(report)

    def _invoker(self, ctx: RunContext[Any]) -> Invoke:
        assert self._wrapped is not None
        tools = self._scripted
        manager = ToolManager(
            toolset=self._wrapped, root_capability=ctx.root_capability, ctx=ctx, tools=tools
        )
        one_at_a_time = any(tool.tool_def.sequential for tool in tools.values())
        turn = asyncio.Lock() if one_at_a_time else contextlib.nullcontext()
        started = ctx.usage.tool_calls

        async def invoke(name: str, arguments: dict[str, Any]) -> Any:
            nonlocal started
            started += 1
            definition = tools[name].tool_def
            async with turn:
                with _as_tool_errors(name):
                    if ctx.usage_limits:
                        ctx.usage_limits.check_before_tool_call(replace(ctx.usage, tool_calls=started))
                    result = await manager.handle_call(
                        messages.ToolCallPart(name, arguments),
                        approved=definition.kind == "unapproved",
                        wrap_validation_errors=False,
                    )
            if isinstance(result, ToolDenied):
                raise ToolError(result.message)
            value = result.return_value if isinstance(result, messages.ToolReturn) else result
            # A schema names a model's fields by their aliases.
            return to_jsonable_python(value, by_alias=True) if _has_fields(definition) else value

        return invoke


@dataclass
class _Toolset(WrapperToolset[Any]):
    mode: CodeMode

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools, mode = await super().get_tools(ctx), self.mode
        if RUN_SCRIPT in tools:
            raise exceptions.UserError(f"the agent already has a tool named {RUN_SCRIPT!r}")
        mode._governor.check_direct(tools)
        direct = {
            name: tool
            for name, tool in tools.items()
            if self._is_direct(tool.tool_def) or not ctx.is_tool_available(tool.tool_def)
        }
        mode._wrapped, mode._scripted = (
            self.wrapped,
            {name: tools[name] for name in tools if name not in direct},
        )
        definition = ToolDefinition(
            name=RUN_SCRIPT,
            description=mode._conversation(ctx).description(),
            parameters_json_schema=SCRIPT_SCHEMA,
            sequential=True,
        )
        own = ToolsetTool(toolset=self, tool_def=definition, max_retries=3, args_validator=_VALIDATOR)
        return {RUN_SCRIPT: own, **direct}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        if name == RUN_SCRIPT:
            return await self.mode._run_script(ctx, tool_args["code"])
        if not self._is_direct(tool.tool_def):
            # A provider's own tool search can find a tool and have it called within one response.
            raise exceptions.ToolFailed(REFUSAL)
        return await super().call_tool(name, tool_args, ctx, tool)

    def _is_direct(self, tool: ToolDefinition) -> bool:
        for_model = bool(tool.annotations and tool.annotations.model_facing)
        return (
            tool.name in self.mode._governor.direct
            or for_model
            or tool.kind not in ("function", "unapproved")
        )


def _offered(tool: ToolDefinition) -> Offered:
    return Offered(
        name=tool.name,
        description=tool.description or "",
        input_schema=tool.parameters_json_schema,
        output_schema=tool.return_schema or None,
        needs_approval=tool.kind == "unapproved",
    )


def _has_fields(tool: ToolDefinition) -> bool:
    return not {"properties", "$defs"}.isdisjoint(tool.return_schema or ())


def _answers(question_id: str | None, conversation: Conversation, report: Report | None) -> bool:
    """Whether an approval is for the question that waits now. One that is sent twice isn't."""
    if report is None or report.question is None:
        return False
    if question_id is None and conversation.times_suspended(report) > 1:
        raise exceptions.UserError(_UNBOUND)
    return question_id in (None, report.question.id)


@contextlib.contextmanager
def _as_tool_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.ModelRetry, exceptions.ToolFailed) as error:
        raise ToolError(error.message) from error
    except (exceptions.ApprovalRequired, exceptions.CallDeferred) as error:
        raise ToolError(f"{name} wants to pause the agent, which it can do only as a direct tool") from error
    except (exceptions.UsageLimitExceeded, exceptions.UserError) as error:
        stop_script(error)


def _call_ids(ctx: RunContext[Any]) -> list[str]:
    parts = (part for message in ctx.messages for part in message.parts)
    return [part.tool_call_id for part in parts if isinstance(part, messages.ToolCallPart)]


def _read(ctx: RunContext[Any], history: Sequence[messages.ModelMessage]) -> Reading:
    """A tool can add what looks like a prompt, so only the prompt of this run is taken for the user's."""
    reading, last_run = Reading(), None
    for message in history:
        own = Reading()
        for part in message.parts:
            _read_part(ctx, part, own)
        opens_run = message.run_id is None or message.run_id != last_run
        for part in message.parts:
            if isinstance(part, messages.UserPromptPart):
                items = [part.content] if isinstance(part.content, str) else part.content
                texts = [item.content if isinstance(item, messages.TextContent) else item for item in items]
                is_prompt = part.content == ctx.prompt and not own.untrusted
                reading.user_said += [text for text in texts if is_prompt and isinstance(text, str)]
                has_files = not all(isinstance(text, str | messages.CachePoint) for text in texts)
                reading.untrusted |= has_files or not (opens_run or is_prompt)
        reading.untrusted |= own.untrusted
        last_run = message.run_id
    return reading


def _read_part(ctx: RunContext[Any], part: object, reading: Reading) -> None:
    if isinstance(part, messages.BaseToolReturnPart):
        is_frameworks = (
            part.outcome in ("denied", "skipped")
            or part.tool_name in ctx.output_tools
            or part.content == REFUSAL
            or isinstance(part, messages.ToolSearchReturnPart | messages.LoadCapabilityReturnPart)
            or (
                part.outcome == "retried"
                and str(part.content).startswith(f"Unknown tool name: {part.tool_name!r}")
            )
        )
        reading.add_result(part.tool_name == RUN_SCRIPT or is_frameworks, part.content)
    elif isinstance(part, messages.CapabilityPart):
        reading.untrusted |= part.source.authority == "none"
    elif isinstance(part, messages.CompactionPart):
        reading.untrusted = True
