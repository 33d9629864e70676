"""Runtimes and sessions."""

from __future__ import annotations

import copy
import inspect
import logging
import os
import warnings
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextvars import copy_context
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native, _telemetry
from ._limits import Limits
from ._policy import Checker, Floor, floor_layer, layers
from ._report import Answer, Check, Question, Report, answer_name, read_check, read_question
from ._store import Adapted, Store
from ._tools import Registered, Syscall, Tool
from ._workers import awaited

if TYPE_CHECKING:
    from typing_extensions import Unpack

Approver = Callable[[Question], "bool | Answer | Awaitable[bool | Answer]"]
Functions = Mapping[str, "Tool | Callable[..., Any]"]


class Options(TypedDict, total=False):
    """What any run or resume may be given."""

    limits: Limits | None
    cancel: _native.Cancel | None
    approver: Approver | None
    on_output: Callable[[str], object] | None
    on_stderr: Callable[[str], object] | None
    on_event: Callable[[dict[str, Any]], object] | None
    trace_parent: str | None
    """The W3C `traceparent` to put the run's span under. The default is the current OpenTelemetry span."""


class RunOptions(Options, total=False):
    inputs: Mapping[str, Any] | None
    """Globals for the script: plain data, or `Labelled`."""
    author: Sequence[str] | None
    """The labels of what the script's author has read."""
    user_said: str | Sequence[str] | None
    """The user's own words, which feed the set `user` for the rest of the session or run."""
    sets: Mapping[str, Iterable[str | int | float]] | None
    """Values to add to sets, likewise. They are never patterns."""
    name: str | None
    key: str | None
    """Makes the run happen once: a second call gets the first one's report. It needs `state`."""
    fresh: bool
    """Drops a session's variables first. All that protects it stays."""
    suspend_on_ask: bool
    """With no approver, whether a question suspends the run. The default is to deny."""


class ResumeOptions(Options, total=False):
    answering: str | None
    """The id of the question that the answer is for."""
    answered_by: str | None


class Runtime:
    """Runs scripts under one policy, with one set of tools. Any number of threads may share it.

    `policy` is a `Policy`, any object with `check(request)`, or a list of them, in which the
    strictest wins. Without a `workspace` there are no files. With a `state` folder or a `store`, runs
    are journalled and memory lasts. `environment` replaces the process's, for `env` requests.
    `state` may be a `postgres://` address, which needs a `journal_key` or `TIDEGATE_JOURNAL_KEY`.
    With `untrusted="withheld"`, here or in the policy file, a model is shown notes in place of untrusted text.
    Runs are exported as spans where the `OTEL_*` variables name a collector, unless `telemetry` is false.
    """

    def __init__(
        self,
        *,
        policy: _native.Policy | Checker | Sequence[_native.Policy | Checker] = (),
        tools: Functions | None = None,
        agents: Functions | None = None,
        workspace: str | os.PathLike[str] | None = None,
        state: str | os.PathLike[str] | None = None,
        limits: Limits | None = None,
        approver: Approver | None = None,
        approval_ttl: float | None = None,
        environment: Mapping[str, str] | None = None,
        journal_key: bytes | None = None,
        tenant: str = "",
        untrusted: Literal["shown", "withheld"] = "shown",
        syscalls: Mapping[str, Syscall] | None = None,
        floors: Sequence[Floor] = (),
        store: Store | None = None,
        telemetry: bool = True,
        workspace_name: str | None = None,
        old_journal_keys: Sequence[bytes] = (),
    ) -> None:
        if state is not None and store is not None:
            raise TypeError("give a state folder or a store, and not both")
        if untrusted not in ("shown", "withheld"):
            raise ValueError(f'untrusted is "shown" or "withheld", not {untrusted!r}')
        policies = policy if isinstance(policy, (list, tuple)) else [policy]
        settings = {
            "policies": layers(policies),  # type: ignore[arg-type]
            "tools": _registered("tools", tools),
            "agents": _registered("agents", agents),
            "syscalls": _registered_syscalls(syscalls or {}),
            "floors": [floor_layer(floor) for floor in floors],
            "store": None if store is None else Adapted(store),
            "workspace": workspace,
            "workspace_name": workspace_name,
            "old_journal_keys": old_journal_keys,
            "state": state,
            "limits": limits,
            "environment": None if environment is None else dict(environment),
            "journal_key": journal_key,
            "approval_ttl": approval_ttl,
            "tenant": tenant,
            "withholds": untrusted == "withheld",
            "telemetry": _telemetry.exporter() if telemetry else None,
        }
        self._engine = _native.Engine(settings)
        self._approver = approver and _asking(approver)
        for warning in self._engine.warnings():
            warnings.warn(warning, RuntimeWarning, stacklevel=2)

    def run(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """Runs a script, with the GIL released. Its failure or denial is a report, not an exception."""
        return Report(self._engine.run(code, self._native_options(options), (copy_context(), None)))

    async def run_async(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """Runs a script without blocking the event loop. Cancelling the task stops it."""
        return Report(await awaited(partial(self._engine.run_async, code), self._native_options(options)))

    def resume(self, run_id: str, answer: bool | Answer, **options: Unpack[ResumeOptions]) -> Report:
        """Answers a suspended run's question, and goes on with it. No effect is repeated."""
        resume = partial(self._engine.resume, run_id, answer_name(answer))
        return Report(resume(self._native_options(options), (copy_context(), None)))

    async def resume_async(
        self, run_id: str, answer: bool | Answer, **options: Unpack[ResumeOptions]
    ) -> Report:
        """`resume`, without blocking the event loop."""
        resume = partial(self._engine.resume_async, run_id, answer_name(answer))
        return Report(await awaited(resume, self._native_options(options)))

    def session(self, name: str | None = None) -> Session:
        """A series of runs that share their variables.

        One with a name is kept in the `state`, and any process can open it. The host must choose
        the name, and never the model.
        """
        return Session(self, name)

    def sessions(self) -> list[dict[str, Any]]:
        """The named sessions, in the order of their names."""
        return self._engine.sessions()

    def remove_session(self, name: str) -> bool:
        """Deletes a named session with all that protects it, and says whether there was one."""
        return self._engine.remove_session(name)

    def for_tenant(self, tenant: str) -> Runtime:
        """The same runtime, with another tenant's memory and runs."""
        other = copy.copy(self)
        other._engine = self._engine.for_tenant(tenant)
        return other

    def check(
        self,
        code: str,
        *,
        inputs: Collection[str] = (),
        author: Sequence[str] = (),
        user_said: str | Sequence[str] = (),
        sets: Mapping[str, Iterable[str | int | float]] | None = None,
    ) -> Check:
        """Lists what a script may ask for, with the policy's answers. `inputs` names its globals."""
        return read_check(*self._engine.check(code, list(inputs), author, user_said, sets or {}))

    def prompt(self) -> str:
        """The text that teaches a model this language, these tools and this policy."""
        return self._engine.prompt()

    def replay(self, run_id: str) -> Report:
        """Runs a stored script again against its journal. It changes nothing and calls no tool."""
        return Report(self._engine.replay(run_id))

    def runs(self) -> list[dict[str, Any]]:
        """The stored runs, oldest first."""
        return self._engine.runs()

    def find_runs(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        session: str | None = None,
        status: str | None = None,
        capability: str | None = None,
        target: str | None = None,
        decision: str | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> dict[str, Any]:
        """A page of the stored runs that fit, newest first, as `{"runs": [...], "next": cursor}`.

        Pass the cursor as `after` for the next page; on the last it is `None`. `capability`, `target`
        and `decision` must hold of one request. In `target`, `*` stands for any characters.
        """
        return self._engine.find_runs(
            {
                "since": since and since.astimezone(),
                "until": until and until.astimezone(),
                "session": session,
                "status": status,
                "capability": capability,
                "target": target,
                "decision": decision,
                "limit": limit,
                "after": after,
            }
        )

    def journal(self, run_id: str) -> list[dict[str, Any]]:
        """A stored run's events, once its hash chain has been checked."""
        return self._engine.journal(run_id)

    def recorded_policy(self, digest: str) -> dict[str, Any] | None:
        """The text of the policy that has the `policy_digest` of a stored run's event."""
        return self._engine.recorded_policy(digest)

    def test_policy(self, policy: _native.Policy, run_ids: Sequence[str] | None = None) -> dict[str, Any]:
        """The decisions of stored runs, by default all, that `policy` would change, as `policy test` gives them."""
        chosen = [run["run_id"] for run in self.runs()] if run_ids is None else run_ids
        return self._engine.test_policy(policy, chosen)

    def diff(self, run_id: str) -> list[dict[str, Any]]:
        """What a stored run's staged writes would change."""
        return self._engine.diff(run_id)

    def apply(self, run_id: str) -> list[str]:
        """Applies the staged writes that a run left behind, and gives the paths that changed."""
        return self._engine.apply(run_id)

    def discard(self, run_id: str) -> list[str]:
        """Drops the staged writes that a run left behind, and gives the paths that they would have changed."""
        return self._engine.discard(run_id)

    def prune(self, older_than: float) -> int:
        """Deletes stored runs that have been quiet for that many seconds, and says how many."""
        return self._engine.prune(older_than)

    def _native_options(self, options: Any) -> dict[str, Any]:
        native: dict[str, Any] = options
        if approver := native.get("approver"):
            native["approver"] = _asking(approver)
        elif self._approver:
            native["approver"] = self._approver
        if parent := _telemetry.current_parent():
            native["trace_parent"] = native.get("trace_parent") or parent
        return native


class Session:
    """Runs with one set of globals, one at a time.

    What a report shows labels the scripts that follow, since a model that has read untrusted text
    may write them to order. Only a new session starts clean.
    """

    def __init__(self, runtime: Runtime, name: str | None = None) -> None:
        self._session = runtime._engine.session(name)
        self._native_options = runtime._native_options

    def run(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """Runs the next script."""
        return Report(self._session.run(code, self._native_options(options), (copy_context(), None)))

    async def run_async(self, code: str, **options: Unpack[RunOptions]) -> Report:
        """Runs the next script without blocking the event loop."""
        return Report(await awaited(partial(self._session.run_async, code), self._native_options(options)))

    def resume(self, answer: bool | Answer, **options: Unpack[ResumeOptions]) -> Report:
        """Answers the question at which the last script was suspended, and goes on with it."""
        native = self._native_options(options)
        return Report(self._session.resume(answer_name(answer), native, (copy_context(), None)))

    async def resume_async(self, answer: bool | Answer, **options: Unpack[ResumeOptions]) -> Report:
        """`resume`, without blocking the event loop."""
        resume = partial(self._session.resume_async, answer_name(answer))
        return Report(await awaited(resume, self._native_options(options)))

    def report(self, run_id: str | None = None) -> Report:
        """The report of one of a named session's entries, by default its last, as it now stands."""
        return Report(self._session.report(run_id))

    def check(self, code: str, **options: Unpack[RunOptions]) -> Check:
        """Lists what the next script may ask for, given the session's variables and its author."""
        return read_check(*self._session.check(code, self._native_options(options), (copy_context(), None)))

    def diff(self) -> list[dict[str, Any]]:
        """What its scripts' writes add up to, under `writes = "reviewed"`."""
        return self._session.diff()

    def apply(self) -> list[str]:
        """Applies what `diff` would now show, and gives the paths that changed."""
        return self._session.apply()

    def discard(self) -> list[str]:
        """Drops what `diff` would now show, and gives the paths that it would have changed."""
        return self._session.discard()

    @property
    def author_labels(self) -> frozenset[str]:
        """The labels that the next script's literals will carry."""
        return frozenset(self._session.author_labels())


def _registered(kind: str, functions: Functions | None) -> list[Registered]:
    if not isinstance(functions, Mapping | None):
        raise TypeError(f"{kind} must map names to functions, as in {kind}={{'search': search}}")
    return [Registered(name, function) for name, function in (functions or {}).items()]


def _registered_syscalls(syscalls: Mapping[str, Syscall]) -> list[tuple[Registered, str]]:
    if not isinstance(syscalls, Mapping) or not all(isinstance(one, Syscall) for one in syscalls.values()):
        raise TypeError("syscalls must map names to tidegate.Syscall(function, capability)")
    return [(Registered(name, one.service), one.capability) for name, one in syscalls.items()]


def _asking(approver: Approver) -> Callable[[Any, _native.Job], Awaitable[str] | str]:
    """An approver in the form that a worker calls. Its failure denies, and is logged."""
    if not callable(approver):
        raise TypeError(f"an approver is a function of a Question, not {approver!r}")

    def failed() -> str:
        logging.getLogger("tidegate").exception("the approver failed, which denies")
        return answer_name(False)

    async def later(answer: Awaitable[bool | Answer]) -> str:
        try:
            return answer_name(await answer)
        except Exception:
            return failed()

    def ask(question: Any, _job: _native.Job) -> Awaitable[str] | str:
        try:
            answer = approver(read_question(question))
            return later(answer) if inspect.isawaitable(answer) else answer_name(answer)
        except Exception:
            return failed()

    return ask
