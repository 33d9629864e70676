"""Governed code for smolagents: `code_mode(agent, policy=..., state=...)`."""

from __future__ import annotations

import hashlib
import json
import time
import uuid
from collections.abc import Callable
from typing import Any

from smolagents import ActionStep, CodeAgent, TaskStep, Timing
from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor

from .. import Answer, Labelled, NotWaitingError, Question, Report
from ._shared import Conversation, Governor, Offered, Reading, Turns, script_name

__all__ = ["Executor", "code_mode"]

_FINAL_ANSWER = "final_answer"
_BEFORE_SCRIPT = """
_final_answer = []

def final_answer(answer):
    _final_answer.append(answer)
    raise SystemExit
"""
_ARGUMENTS_FOLLOW = "\nYou have been provided with these additional arguments"
_JSON_TYPES = {"string", "boolean", "integer", "number", "array", "object", "null"}


def code_mode(
    agent: CodeAgent,
    *,
    conversation: str | None = None,
    turn: str | Callable[[Any], str] | None = None,
    on_replay: Callable[[Report], object] | None = None,
    **settings: Any,
) -> Executor:
    """Has `agent` run its code under a policy from now on, and gives the executor that does so.

    Without a `conversation` id, a new conversation begins whenever the agent's memory is reset. The rest are the
    settings of `tidegate.Runtime`, of which `policy` and one of `state` and `store` are needed, and `from_user`,
    `fresh` and `on_report`. `tenant`, `fresh` and `turn` may be functions of the agent.

    `turn` is the id of the user's request. Within one, the same code at the same step of the same task is taken
    for a retry, and `on_replay` gets its report.
    """
    if not isinstance(agent, CodeAgent):
        raise TypeError(f"only a CodeAgent runs code, and this is a {type(agent).__name__}")
    if "direct" in settings:
        raise TypeError("a CodeAgent has no direct tools")
    executor = Executor(agent, Governor(**settings), conversation, Turns(turn, on_replay))
    agent.python_executor = executor
    agent.instructions = "\n\n".join(filter(None, [agent.instructions, executor._open().prompt()]))
    agent.step_callbacks.register(ActionStep, executor._withhold_answer)
    return executor


class _Answered(Report):
    """The report of a script that gave a final answer, which is its `value`."""

    def __init__(self, report: Report, answer: Any) -> None:
        super().__init__(report._report)
        self._answer = answer

    @property
    def value(self) -> Any:
        return self._answer

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "value": self._answer}


class Executor(PythonExecutor):  # type: ignore[misc]
    """Runs one agent's code. `code_mode` makes it."""

    def __init__(self, agent: CodeAgent, governor: Governor, conversation: str | None, turns: Turns) -> None:
        self._agent, self._governor, self._turns = agent, governor, turns
        self._inputs: dict[str, Labelled] = {}
        self._has_final_answer = False
        self._is_named = conversation is not None
        self._name = uuid.uuid4().hex if conversation is None else conversation
        self._tools: dict[str, Any] = {**agent.tools, **agent.managed_agents}
        self._steps_read = 0
        self._answer_shown: str | None = None

    @property
    def conversation(self) -> str:
        """The id of the conversation, by which another process can go on with it."""
        return self._name

    @property
    def question(self) -> Question | None:
        """What the last script is waiting for. Such a script interrupts its agent."""
        waiting = self._waiting()
        return waiting.question if waiting else None

    @property
    def has_final_answer(self) -> bool:
        """Whether the script that `resume` last went on with called `final_answer`, which ends the task."""
        return self._has_final_answer

    def resume(self, question_id: str, answer: bool | Answer, *, answered_by: str | None = None) -> Report:
        """Answers that question, goes on with its script, and adds the outcome to the agent's memory.

        If the script calls `final_answer`, the report's `value` is that answer.
        """
        waiting = self._waiting()
        if not (waiting and waiting.question and waiting.question.id == question_id):
            raise NotWaitingError("no script of this conversation is waiting on that question")
        conversation, self._has_final_answer = self._open(), False
        report = conversation.resume(waiting, answer, self._invoke, answered_by=answered_by)
        steps = self._agent.memory.steps
        told = f"The script that was waiting for approval has gone on, and is now {report.status}:\n{report.shown}"
        if report.status == "completed":
            after = _read_answer(conversation, report)
            if after.status != "completed":
                told += after.shown
            elif after.value:
                told += f"Final answer:\n{after.shown}"
                report = _Answered(report, self._tools[_FINAL_ANSWER](after.value[0]))
                self._has_final_answer = True
        steps.append(ActionStep(len(steps), Timing(time.time(), time.time()), observations=told))
        return report

    def send_tools(self, tools: dict[str, Any]) -> None:
        self._tools = tools

    def send_variables(self, variables: dict[str, Any]) -> None:
        """The agent calls this as each task begins."""
        self._steps_read, self._has_final_answer = 0, False
        if len(self._agent.memory.steps) == 1 and not self._is_named:
            self._name = uuid.uuid4().hex
        self._tell(self._open())
        self._inputs = {name: Labelled(value, "untrusted") for name, value in variables.items()}
        if variables:
            self._open().prepare("", inputs=self._inputs).raise_for_status()

    def __call__(self, code_action: str) -> CodeOutput:
        conversation = self._open()
        self._tell(conversation)
        step = self._key(conversation, len(self._agent.memory.steps), code_action)
        key = self._turns.key(step, self._agent)
        renamed = (name for name in self._tools if script_name(name) != name)
        setup = _BEFORE_SCRIPT + "".join(f"{name} = tools.{script_name(name)}\n" for name in renamed)
        inputs = self._inputs if conversation.fresh else None
        before = conversation.prepare(setup, key=f"{key} before", fresh=conversation.fresh, inputs=inputs)
        if before.status != "completed":
            raise InterpreterError(before.shown)
        if key != step:
            # Later turns must know this step for the session's own, without knowing its turn.
            conversation.prepare("", key=f"{step} own")
        earlier = conversation.find(key)
        report = conversation.run(code_action, key, self._invoke, is_prepared=True)
        shown = (f"[{before.notice}]\n" if before.notice else "") + self._turns.shown(report, earlier)
        if report.question:
            self._agent.interrupt()
            return CodeOutput(output=None, logs=shown, is_final_answer=False)
        if report.status != "completed":
            raise InterpreterError(shown)
        after = _read_answer(conversation, report)
        if after.status != "completed":
            raise InterpreterError(shown + after.shown)
        if not after.value:
            return CodeOutput(output=None, logs=shown, is_final_answer=False)
        self._answer_shown = f"Execution logs:\n{shown}Final answer:\n{after.shown}"
        answer = self._tools[_FINAL_ANSWER](after.value[0])
        return CodeOutput(output=answer, logs=shown, is_final_answer=True)

    def _withhold_answer(self, step: ActionStep) -> None:
        """The agent notes its whole answer in its memory, where the model would read it next."""
        if self._answer_shown is not None:
            step.observations, self._answer_shown = self._answer_shown, None

    def _open(self) -> Conversation:
        offered = [_offered(name, tool) for name, tool in self._tools.items() if name != _FINAL_ANSWER]
        return self._governor.conversation(self._name, self._agent, offered)

    def _invoke(self, name: str, arguments: dict[str, Any]) -> Any:
        return self._tools[name](**arguments)

    def _waiting(self) -> Report | None:
        try:
            report = self._open().report(None)
        except NotWaitingError:
            return None
        return report if report.question else None

    def _key(self, conversation: Conversation, position: int, code: str) -> str:
        """A step's id is only its place in the memory, which begins again at each reset."""
        tasks = [step.task for step in self._agent.memory.steps[:position] if isinstance(step, TaskStep)]
        return conversation.key(hashlib.sha256(json.dumps([tasks, position, code]).encode()).hexdigest())

    def _tell(self, conversation: Conversation) -> None:
        reading, steps = Reading(), self._agent.memory.steps
        # A manager gives its agents `inputs`, and writes their tasks.
        is_managed = hasattr(self._agent, "inputs")
        for position, step in enumerate(steps[self._steps_read :], self._steps_read):
            if isinstance(step, TaskStep):
                task, has_arguments, _ = step.task.partition(_ARGUMENTS_FOLLOW)
                reading.user_said += [] if is_managed else [task]
                reading.untrusted |= bool(is_managed or has_arguments or step.task_images)
            elif isinstance(step, ActionStep):
                key = self._key(conversation, position, step.code_action)
                is_own = not step.tool_calls or conversation.find(key) or conversation.find(f"{key} own")
                reading.add_result(bool(is_own) and not step.observations_images, step.observations)
        conversation.tell(reading)
        self._steps_read = len(steps)


def _read_answer(conversation: Conversation, report: Report) -> Report:
    """Its value lists what that script gave to `final_answer`. It has a key, since later scripts overwrite that."""
    return conversation.prepare("_final_answer", key=conversation.key(f"after {report.run_id}"))


def _offered(name: str, tool: Any) -> Offered:
    properties = {}
    for parameter, given in tool.inputs.items():
        schema = properties[parameter] = dict(given)
        kinds = schema.get("type", "any")
        if not _JSON_TYPES.issuperset([kinds] if isinstance(kinds, str) else kinds):
            schema.pop("type", None)
    required = [parameter for parameter, given in tool.inputs.items() if not given.get("nullable")]
    return Offered(
        name=name,
        description=tool.description,
        input_schema={"properties": properties, "required": required, "additionalProperties": False},
        output_schema=None,
        needs_approval=False,
    )
