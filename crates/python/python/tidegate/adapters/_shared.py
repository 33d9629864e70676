"""What every adapter does: it turns a framework's tools into a runtime, and its conversation into a session."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import logging
import threading
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypedDict

from .. import Answer, Cancel, CapabilityDecision, CapabilityRequest, Report, Runtime, Session, Tool, ToolCall
from .. import ToolError, _native, ask, fence, no_objection

RUN_SCRIPT = "run_script"
SCRIPT_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string", "description": "The Python script."}},
    "required": ["code"],
    "additionalProperties": False,
}
REFUSAL = f"That tool can't be called directly. Call the tools from a script, with {RUN_SCRIPT}."
_ABOUT = "Runs a script. {}Send one script at a time.\n\n"
_LASTING = "Its variables last for the conversation. "
_FRESH = "Here, each script starts without the variables of earlier ones.\n\n"
_REPLAYED = (
    "[This is a replay. The same call was made earlier, and nothing that it did then was done again, so what "
    "follows may be out of date. If the user meant a new request, say that it was not carried out anew.]\n"
)
_ID_TAKEN = (
    "The script was not run: its call has the id of an earlier call with another script, so it may be a retry of "
    "work that is done. Tell the user that the application must mark each new request as a new `turn`."
)
_FENCE = fence("", "").partition(" from")[0]
_MOST_RUNTIMES = 32
_MOST_OPEN_SESSIONS = 64

Invoke = Callable[[str, dict[str, Any]], Any]
"""Calls one of the framework's tools, by the framework's name for it. It may be async."""


class Offered(TypedDict):
    """One of the framework's tools, as scripts see it."""

    name: str
    description: str
    input_schema: Mapping[str, Any]
    output_schema: Mapping[str, Any] | None
    needs_approval: bool


@dataclass
class Reading:
    """What a model has read besides its instructions."""

    user_said: list[str] = field(default_factory=list)
    untrusted: bool = False

    def add_result(self, of_script: bool, content: object) -> None:
        """A script's result counts too if it has a fence, since it may have come from another session."""
        self.untrusted |= not of_script or _FENCE in str(content)


class Governor:
    """An adapter's settings. Any that are not named here are those of `Runtime`."""

    def __init__(
        self,
        *,
        policy: Any,
        direct: Collection[str] = (),
        from_user: bool = True,
        fresh: bool | Callable[[Any], bool] = False,
        tenant: str | Callable[[Any], str] = "",
        on_report: Callable[[Report], object] | None = None,
        **settings: Any,
    ) -> None:
        inspect.signature(Runtime).bind(**settings)
        self._policies = list(policy) if isinstance(policy, list | tuple) else [policy]
        if not self._policies:
            raise ValueError("an adapter needs a policy")
        if settings.get("state") is None and settings.get("store") is None:
            raise TypeError("an adapter needs state= or store=, to keep its conversations in")
        if isinstance(direct, str):
            raise TypeError(f"direct is a list of tools' names, as in direct=[{direct!r}]")
        if inspect.iscoroutinefunction(on_report):
            raise TypeError("on_report must be a plain function")
        self.direct, self.from_user, self.on_report = frozenset(direct), from_user, on_report
        self._tenant, self._settings, self._fresh = tenant, settings, fresh
        self._unchecked = set(self.direct)
        self._runtime = functools.lru_cache(_MOST_RUNTIMES)(self._build_runtime)
        self._idle: dict[object, Session] = {}
        self._lock = threading.Lock()

    def conversation(self, name: object, context: object, tools: Sequence[Offered]) -> Conversation:
        """The conversation of that name, with the tools that are on offer at this step."""
        if name is None or name == "":
            raise ValueError("Tidegate needs the conversation's id, to know what its model has read")
        tenant = self._tenant(context) if callable(self._tenant) else self._tenant
        runtime = self._runtime(json.dumps(tools, default=str))
        fresh = self._fresh(context) if callable(self._fresh) else self._fresh
        return Conversation(self, runtime, tenant, str(name), bool(fresh))

    def check_direct(self, names: Collection[str]) -> None:
        """Warns, once, of names in `direct` that no tool has. That is no error, since a tool may come later."""
        with self._lock:
            unknown, self._unchecked = self._unchecked.difference(names), set()
        if unknown:
            message = f"direct names {sorted(unknown)}, but the agent's tools are {sorted(names)}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def _build_runtime(self, described: str) -> Runtime:
        offered: list[Offered] = json.loads(described)
        tools = dict(self._settings.get("tools") or {})
        for one in offered:
            if script_name(one["name"]) in tools:
                raise ValueError(f"two tools are named {one['name']!r}")
            tools[script_name(one["name"])] = Tool.from_schema(
                one["input_schema"],
                functools.partial(_dispatch, one["name"]),
                description=one["description"],
                output_schema=one["output_schema"],
            )
        gated = {script_name(one["name"]) for one in offered if one["needs_approval"]}
        policies = self._policies + ([_AskFirst(gated)] if gated else [])
        return Runtime(**{**self._settings, "policy": policies, "tools": tools})

    @contextlib.contextmanager
    def session(self, runtime: Runtime, tenant: str, name: str) -> Iterator[Session]:
        """Lends an open session to one user at a time. Keeping it open saves replaying its entries."""
        with self._lock:
            session = self._idle.pop((runtime, tenant, name), None)
        session = session or runtime.for_tenant(tenant).session(name)
        yield session
        with self._lock:
            self._idle[runtime, tenant, name] = session
            if len(self._idle) > _MOST_OPEN_SESSIONS:
                del self._idle[next(iter(self._idle))]


@dataclass
class Turns:
    """Tells a new request from a retry, for a framework whose own ids may not."""

    turn: str | Callable[[Any], str] | None
    on_replay: Callable[[Report], object] | None

    def __post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.on_replay):
            raise TypeError("on_replay must be a plain function")

    def key(self, key: str, context: object) -> str:
        turn = self.turn(context) if callable(self.turn) else self.turn
        return key if turn is None else f"{key} in {str(turn)!r}"

    def shown(self, report: Report, earlier: Report | None) -> str:
        """The text for the model. `earlier` is what the key had before; if anything, the application is told too."""
        if earlier is None:
            return report.shown
        if self.on_replay:
            self.on_replay(report)
        else:
            logging.getLogger("tidegate").warning(
                "a call was taken for a retry of run %s, and not run again; give each new request its own turn=",
                earlier.run_id,
            )
        is_taken = report.error and report.error.type == "KeyConflict"
        return _ID_TAKEN if is_taken else _REPLAYED + report.shown


class Conversation:
    """A session, as one step of an agent uses it."""

    def __init__(self, governor: Governor, runtime: Runtime, tenant: str, name: str, fresh: bool) -> None:
        self.fresh = fresh
        # An agent that a script calls may inherit the conversation's id, but is spoken to by that script.
        outer = _RUNNING.get()
        self._from_user = governor.from_user and outer is None
        self.name = name if outer is None else f"{name}/{outer.run_id}"
        self._on_report = governor.on_report
        self._runtime = runtime.for_tenant(tenant)
        self._session = functools.partial(governor.session, runtime, tenant, self.name)

    def prompt(self) -> str:
        return (_FRESH if self.fresh else "") + self._runtime.prompt()

    def description(self) -> str:
        """What the model is told of the tool that runs scripts."""
        return _ABOUT.format("" if self.fresh else _LASTING) + self.prompt()

    def tell(self, reading: Reading) -> None:
        """Stores what the model reads, so that it still counts once the framework has trimmed it away."""
        untrusted = reading.untrusted or not self._from_user
        with self._session() as session:
            said = reading.user_said if self._from_user else []
            _native.tell(session._session, ["untrusted"] if untrusted else [], said)

    def key(self, call_id: object, all_ids: Iterable[object] = ()) -> str:
        """A tool call's key. Some models use an id again, so it counts the conversation's calls with that id."""
        return json.dumps([self.name, call_id, max(1, sum(one == call_id for one in all_ids))])

    def find(self, key: str) -> Report | None:
        """The report of the script with that key, if it was ever started."""
        with self._session() as session:
            found = _native.find(session._session, key)
        return found and Report(found)

    def report(self, run_id: str | None) -> Report:
        with self._session() as session:
            return session.report(run_id)

    def times_suspended(self, report: Report) -> int:
        return sum(event["event"] == "suspended" for event in self._runtime.journal(report.run_id))

    def prepare(self, code: str, **options: Any) -> Report:
        """Runs a script of the adapter's own, which calls no tool."""
        with self._session() as session:
            return session.run(code, **options)

    def run(self, code: str, key: str, invoke: Invoke, *, is_prepared: bool = False) -> Report:
        fresh = self.fresh and not is_prepared
        with self._session() as session, _running(invoke) as cancel:
            report = session.run(code, key=key, fresh=fresh, suspend_on_ask=True, cancel=cancel)
        return self._reported(report)

    async def run_async(self, code: str, key: str, invoke: Invoke) -> Report:
        with self._session() as session, _running(invoke) as cancel:
            report = await session.run_async(
                code, key=key, fresh=self.fresh, suspend_on_ask=True, cancel=cancel
            )
        return self._reported(report)

    def resume(self, waiting: Report, answer: bool | Answer, invoke: Invoke, **options: Any) -> Report:
        """Answers the question in `waiting`, and no other."""
        options["answering"] = waiting.question and waiting.question.id
        with _running(invoke) as cancel:
            report = self._runtime.resume(waiting.run_id, answer, cancel=cancel, **options)
        return self._reported(report)

    async def resume_async(
        self, waiting: Report, answer: bool | Answer, invoke: Invoke, **options: Any
    ) -> Report:
        options["answering"] = waiting.question and waiting.question.id
        with _running(invoke) as cancel:
            report = await self._runtime.resume_async(waiting.run_id, answer, cancel=cancel, **options)
        return self._reported(report)

    def _reported(self, report: Report) -> Report:
        if self._on_report:
            self._on_report(report)
        return report


def script_name(name: str) -> str:
    """A tool can't take a builtin's name, such as `read_file`."""
    return f"app.{name}" if _native.is_builtin(name) else name


def approval(remember: object) -> Answer:
    return Answer.APPROVE_AND_REMEMBER if remember is True else Answer.APPROVE


def for_application(report: Report) -> dict[str, Any]:
    """What goes beside a script's result, where the model doesn't see it. Nothing in it is withheld."""
    document = report.to_dict()
    return {name: document[name] for name in ("run_id", "status", "output", "value")}


def stop_script(error: BaseException) -> NoReturn:
    """For a tool's call: ends the script, whatever it catches, and has its run raise `error`."""
    running = _RUNNING.get()
    assert running is not None
    running.failure = running.failure or error
    running.cancel.cancel()
    raise ToolError("the application has stopped the script")


@dataclass
class _Running:
    invoke: Invoke
    cancel: Cancel = field(default_factory=Cancel)
    failure: BaseException | None = None
    run_id: str = ""


_RUNNING: ContextVar[_Running | None] = ContextVar("tidegate_running", default=None)


@contextlib.contextmanager
def _running(invoke: Invoke) -> Iterator[Cancel]:
    running = _Running(invoke)
    token = _RUNNING.set(running)
    try:
        yield running.cancel
    finally:
        _RUNNING.reset(token)
    if running.failure:
        raise running.failure


def _dispatch(name: str, arguments: dict[str, Any], call: ToolCall) -> Any:
    running = _RUNNING.get()
    assert running is not None
    if running.failure:
        stop_script(running.failure)
    running.run_id = call.run_id
    return running.invoke(name, arguments)


@dataclass
class _AskFirst:
    """Keeps the approval that a framework wanted for a tool, now that scripts call it."""

    tools: Collection[str]

    def check(self, request: CapabilityRequest) -> CapabilityDecision:
        if request.capability == "tool.invoke" and request.target in self.tools:
            return ask("the application wants each call of this tool approved")
        return no_objection()
