"""Governed code mode for the OpenAI Agents SDK: `agent = code_mode(agent, policy=..., state=..., conversation=...)`."""

from __future__ import annotations

import asyncio
import copy
import json
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import agents
from agents import Agent, AgentHooks, FunctionTool, RunContextWrapper, RunHooks, ToolApprovalItem
from agents.tool import invoke_function_tool, maybe_invoke_function_tool_failure_error_function
from agents.tool import prune_orphaned_tool_search_tools, set_function_tool_failure_error_function
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from .. import Error, Question, Report, ToolError
from ._shared import RUN_SCRIPT, SCRIPT_SCHEMA, Conversation, Governor, Offered, Reading
from ._shared import Turns, for_application, stop_script

__all__ = ["code_mode", "question"]

A = TypeVar("A", bound=Agent[Any])
_Context = RunContextWrapper[Any]

_RESUME_SCRIPT = "resume_script"
_RESUME_SCHEMA = {
    "type": "object",
    "properties": {"run": {"type": "string"}, "question": {"type": "string"}},
    "required": ["run", "question"],
    "additionalProperties": False,
}
_NOT_WAITING = "No script is waiting on that question."
_OWN_ITEMS = {
    "message",
    "reasoning",
    "function_call",
    "tool_search_call",
    "tool_search_output",
    "mcp_list_tools",
}


def code_mode(
    agent: A,
    *,
    conversation: str | Callable[[Any], str],
    turn: str | Callable[[Any], str] | None = None,
    on_replay: Callable[[Report], object] | None = None,
    run_hooks: RunHooks[Any] | None = None,
    **settings: Any,
) -> A:
    """A copy of `agent` whose function tools, those of MCP servers included, are behind one tool, `run_script`.

    `conversation` is the conversation's id, or a function from the run's `context` to it. The SDK doesn't show
    a tool the hooks that were given to the `Runner`, so give them as `run_hooks` too. The rest are the settings
    of `tidegate.Runtime`, of which `policy` and one of `state` and `store` are needed, and `direct`, `from_user`,
    `fresh` and `on_report`. `tenant`, `fresh` and `turn` may be functions of the run's `context`.

    `turn` is the id of the user's request. Within one, a call whose id has been used is taken for a retry, and
    `on_replay` gets its report.
    """
    mode = _Mode(Governor(**settings), conversation, Turns(turn, on_replay), run_hooks)
    governed = agent.clone()
    governed.__class__ = type(type(agent).__name__, (_Governed, type(agent)), {"_tidegate": mode})
    return cast(A, governed)


async def question(
    result: agents.RunResult | agents.RunResultStreaming, item: ToolApprovalItem
) -> Question | None:
    """What one of a result's `interruptions` asks a person, or `None` if it is not a script's."""
    if item.name != _RESUME_SCRIPT or not isinstance(item.agent, _Governed):
        return None
    step, _ = await item.agent._step(result.context_wrapper)
    waiting = await step.waiting(json.loads(item.arguments or "{}"))
    return waiting.question if waiting else None


class _Mode:
    def __init__(
        self,
        governor: Governor,
        conversation: str | Callable[[Any], str],
        turns: Turns,
        run_hooks: RunHooks[Any] | None,
    ) -> None:
        self.turns = turns
        self.governor, self._conversation, self.run_hooks = governor, conversation, run_hooks

    def conversation(self, context: _Context, tools: Iterable[FunctionTool]) -> Conversation:
        name = self._conversation(context.context) if callable(self._conversation) else self._conversation
        return self.governor.conversation(name, context.context, [_offered(tool) for tool in tools])


class _Governed(Agent[Any]):
    """Goes before the agent's own class. Tools are moved at each turn, so those added later are governed too."""

    _tidegate: _Mode

    async def _step(self, context: _Context) -> tuple[_Step, list[agents.Tool]]:
        scripted, direct = {}, []
        for tool in await super().get_all_tools(context):
            if isinstance(tool, FunctionTool) and tool.qualified_name not in self._tidegate.governor.direct:
                scripted[tool.qualified_name] = tool
            else:
                direct.append(tool)
        names = [tool.qualified_name if isinstance(tool, FunctionTool) else tool.name for tool in direct]
        self._tidegate.governor.check_direct([*scripted, *names])
        return _Step(self, context, scripted), prune_orphaned_tool_search_tools(direct)

    async def get_all_tools(self, run_context: _Context) -> list[agents.Tool]:
        if not isinstance(self.hooks, _Listening):
            self.hooks = _Listening(self.hooks or AgentHooks())
        step, direct = await self._step(run_context)
        return [*step.tools(), *direct]


class _Listening(AgentHooks[Any]):
    """The agent's own hooks, and a look at all that its model reads."""

    def __init__(self, own: AgentHooks[Any]) -> None:
        self._own = own
        for name in vars(agents.lifecycle.AgentHooksBase).keys() - vars(_Listening).keys():
            if name.startswith("on_"):
                setattr(self, name, getattr(own, name))

    async def on_llm_start(
        self, context: _Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        await _tell(context, agent, input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: _Context, agent: Agent[Any], response: agents.ModelResponse) -> None:
        # A hosted tool's result is read within the response, and may never be sent back as input.
        await _tell(context, agent, response.to_input_items())
        await self._own.on_llm_end(context, agent, response)


class _Step:
    """The tools of one turn."""

    def __init__(self, agent: _Governed, context: _Context, scripted: dict[str, FunctionTool]) -> None:
        self._agent, self._scripted = agent, scripted
        self._conversation = agent._tidegate.conversation(context, scripted.values())
        self._reports: dict[str, Report] = {}

    def tools(self) -> list[FunctionTool]:
        async def needs_approval(_context: _Context, arguments: dict[str, Any], _call_id: str) -> bool:
            return await self.waiting(arguments) is not None

        def custom_data(called: Any) -> dict[str, Any] | None:
            report = self._reports.pop(called.tool_context.tool_call_id, None)
            return for_application(report) if report else None

        about = "Asks a person to approve what a script is waiting for, and then goes on with that script."
        return [
            FunctionTool(
                RUN_SCRIPT,
                self._conversation.description(),
                SCRIPT_SCHEMA,
                self._run,
                custom_data_extractor=custom_data,
            ),
            FunctionTool(
                _RESUME_SCRIPT,
                about,
                _RESUME_SCHEMA,
                self._resume,
                needs_approval=needs_approval,
                custom_data_extractor=custom_data,
            ),
        ]

    async def waiting(self, arguments: dict[str, Any]) -> Report | None:
        report = await self._named(arguments)
        return (
            report if report and report.question and report.question.id == arguments.get("question") else None
        )

    async def _named(self, arguments: dict[str, Any]) -> Report | None:
        try:
            return await asyncio.to_thread(self._conversation.report, str(arguments.get("run")))
        except Error:
            return None

    async def _run(self, context: ToolContext[Any], given: str) -> str:
        code = _parsed(given).get("code")
        if not isinstance(code, str):
            return 'The arguments must be JSON, as in {"code": "print(1)"}.'
        turns = self._agent._tidegate.turns
        key = turns.key(self._conversation.key(context.tool_call_id), context.context)
        earlier = await asyncio.to_thread(self._conversation.find, key)
        report = await self._conversation.run_async(code, key, self._invoker(context))
        return self._shown(context, report, turns.shown(report, earlier))

    async def _resume(self, context: ToolContext[Any], given: str) -> str:
        arguments = _parsed(given)
        if not context.is_tool_approved(_RESUME_SCRIPT, context.tool_call_id):
            return _NOT_WAITING
        if waiting := await self.waiting(arguments):
            return self._shown(
                context, await self._conversation.resume_async(waiting, True, self._invoker(context))
            )
        # The approval has been used already, or somebody has answered elsewhere.
        report = await self._named(arguments)
        return self._shown(context, report) if report else _NOT_WAITING

    def _shown(self, context: ToolContext[Any], report: Report, text: str | None = None) -> str:
        text = text or report.shown
        self._reports[context.tool_call_id] = report
        if report.question is None:
            return text
        arguments = json.dumps({"run": report.run_id, "question": report.question.id})
        return (
            f"{text}Don't run the script again. To ask for approval, call {_RESUME_SCRIPT} with {arguments}"
        )

    def _invoker(self, outer: ToolContext[Any]) -> Callable[[str, dict[str, Any]], Any]:
        async def invoke(name: str, arguments: dict[str, Any]) -> Any:
            tool = self._scripted[name]
            given = json.dumps(dict.fromkeys(_nullable(tool)) | arguments)
            call = ResponseFunctionToolCall(
                type="function_call", name=tool.name, arguments=given, call_id=f"call_{uuid.uuid4().hex}"
            )
            context = ToolContext.from_agent_context(outer, call.call_id, call)
            is_traced = outer.run_config is None or outer.run_config.trace_include_sensitive_data
            with agents.function_span(name, input=given if is_traced else None) as span:
                result = await self._call(tool, context)
                span.span_data.output = result if is_traced else None
            return result.text if isinstance(result, agents.ToolOutputText) else result

        return invoke

    async def _call(self, tool: FunctionTool, context: ToolContext[Any]) -> Any:
        """The SDK's own steps around a tool: guardrails, hooks, a timeout and its message for a failure."""
        agent = self._agent
        hooks = [one for one in (agent._tidegate.run_hooks, agent.hooks) if one]
        for before in tool.tool_input_guardrails or ():
            verdict = before.run(agents.ToolInputGuardrailData(context, agent))
            await _obey(before, verdict, agents.ToolInputGuardrailTripwireTriggered)
        for one in hooks:
            await one.on_tool_start(context, agent, tool)
        # As it is, the tool would return its failure as text, which a script would take for a result.
        raising = set_function_tool_failure_error_function(copy.copy(tool), None)
        raising.timeout_behavior = "raise_exception"
        try:
            result = await invoke_function_tool(
                function_tool=raising, context=context, arguments=context.tool_arguments
            )
        except agents.ToolTimeoutError as error:
            if tool.timeout_behavior == "raise_exception":
                stop_script(error)
            raise ToolError(str(error)) from error
        except Exception as error:
            message = await maybe_invoke_function_tool_failure_error_function(
                function_tool=tool, context=context, error=error
            )
            if message is None:
                stop_script(error)
            raise ToolError(message) from error
        for after in tool.tool_output_guardrails or ():
            verdict = after.run(agents.ToolOutputGuardrailData(context, agent, result))
            await _obey(after, verdict, agents.ToolOutputGuardrailTripwireTriggered)
        for one in hooks:
            await one.on_tool_end(context, agent, tool, result)
        return result


async def _obey(guardrail: object, pending: Any, tripwire: Callable[[Any, Any], Exception]) -> None:
    verdict = await pending
    if verdict.behavior["type"] == "reject_content":
        raise ToolError(verdict.behavior["message"])
    if verdict.behavior["type"] != "allow":
        stop_script(tripwire(guardrail, verdict))


def _parsed(given: str) -> dict[str, Any]:
    try:
        arguments = json.loads(given)
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _nullable(tool: FunctionTool) -> list[str]:
    """The parameters that stand for `None` if they are left out."""
    properties = tool.params_json_schema.get("properties", {}) if tool.strict_json_schema else {}
    return [
        name
        for name, one in properties.items()
        if "default" not in one and {"type": "null"} in one.get("anyOf", ())
    ]


def _offered(tool: FunctionTool) -> Offered:
    schema = tool.params_json_schema
    if tool.strict_json_schema:
        # A strict schema requires even the parameters that have defaults.
        properties, nullable = schema.get("properties", {}), _nullable(tool)
        needed = [name for name, one in properties.items() if "default" not in one and name not in nullable]
        schema = {**schema, "required": needed}
    return Offered(
        name=tool.qualified_name,
        description=tool.description,
        input_schema=schema,
        output_schema=tool.output_json_schema,
        needs_approval=tool.needs_approval is not False,
    )


async def _tell(context: _Context, agent: Agent[Any], items: Sequence[Any]) -> None:
    if isinstance(agent, _Governed):
        conversation = agent._tidegate.conversation(context, ())
        await asyncio.to_thread(conversation.tell, _read(agent, items))


def _read(agent: Agent[Any], items: Sequence[Any]) -> Reading:
    reading = Reading()
    calls = {item["call_id"]: item["name"] for item in items if item.get("type") == "function_call"}
    handed_over = json.dumps({"assistant": agent.name})
    for item in items:
        kind, content = item.get("type", "message"), item.get("content")
        if kind == "function_call_output":
            of_script = calls.get(item["call_id"]) in (RUN_SCRIPT, _RESUME_SCRIPT)
            reading.add_result(of_script or item["output"] == handed_over, item["output"])
        elif kind == "message" and item.get("role") == "user":
            parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
            reading.user_said += [part["text"] for part in parts if part["type"] == "input_text"]
            reading.untrusted |= any(part["type"] != "input_text" for part in parts)
        else:
            reading.untrusted |= kind not in _OWN_ITEMS
    return reading
