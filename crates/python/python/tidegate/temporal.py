"""Running a script once under Temporal, with its approvals as signals. It needs `tidegate[temporal]`.

Temporal decides when and where a script runs. The runtime's state holds the run, so an activity that is tried again,
on any worker, finds it by its key and goes on where its journal ends.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

try:
    from temporalio import activity, workflow
    from temporalio.common import RetryPolicy
    from temporalio.exceptions import ApplicationError
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "tidegate.temporal needs: pip install 'tidegate[temporal]'", name=missing.name
    ) from missing

from ._data import Labelled
from ._report import Answer, Report
from ._runtime import Runtime

__all__ = ["Approval", "Outcome", "RunScript", "Script", "Step", "Waiting", "script_activity"]

_ACTIVITY = "tidegate.run_script"
_LARGEST_PART = 256 << 10
"""In bytes of JSON. All of an outcome's parts must fit in Temporal's 2 MB."""


@dataclass(frozen=True)
class Script:
    """What the workflow is started with. Temporal's history keeps all of it."""

    code: str
    inputs: dict[str, Any] = field(default_factory=dict)
    input_labels: dict[str, list[str]] = field(default_factory=dict)
    """The labels of each input that has some, such as the `labels` of the outcome that it came from."""
    author: list[str] = field(default_factory=list)
    user_said: list[str] = field(default_factory=list)
    session: str | None = None
    key: str | None = None
    """What makes the run happen once. The default stands for this workflow, with its retries and resets."""
    approval_seconds: float = 24 * 60 * 60
    """How long a question waits, after which it is denied."""
    heartbeat_seconds: float = 30
    """How long a worker may be silent before its run goes to another."""


@dataclass(frozen=True)
class Approval:
    """A person's answer to the question with this id."""

    question: str
    approve: bool
    by: str
    """The name for the journal."""
    remember: bool = False


@dataclass(frozen=True)
class Step:
    """What the activity is given: a script with its key, and the answer to a question that it waits on."""

    script: Script
    key: str
    approval: Approval | None = None


@dataclass(frozen=True)
class Waiting:
    """A question that waits for a person."""

    id: str
    run_id: str
    capability: str
    target: str
    text: str
    """The question in words, with its arguments and where they came from."""


@dataclass(frozen=True)
class Outcome:
    """A run's report, cut to what Temporal can carry."""

    run_id: str
    status: str
    shown: str
    """The text for the model."""
    value: Any
    output: str
    error: str | None
    labels: list[str]
    waiting: Waiting | None
    cut: list[str]
    """The parts that were too large to be whole. A value that was is `None`."""


def script_activity(runtime: Runtime) -> Callable[[Step], Awaitable[Outcome]]:
    """The activity, for a worker. It takes a script as far as it can go, and is safe to repeat."""

    @activity.defn(name=_ACTIVITY)
    async def run_script(step: Step) -> Outcome:
        return _outcome(await _with_heartbeats(asyncio.ensure_future(_advance(runtime, step))))

    return run_script


async def _with_heartbeats(work: asyncio.Future[Report]) -> Report:
    timeout = activity.info().heartbeat_timeout or timedelta(seconds=30)
    while not work.done():
        try:
            activity.heartbeat()
            await asyncio.wait([work], timeout=timeout.total_seconds() / 3)
        except asyncio.CancelledError:
            # Cancelling ends a run for good. A worker that is shut down, or was taken for dead, lets it finish.
            why = activity.cancellation_details()
            if why is None or why.cancel_requested:
                work.cancel()
                await asyncio.wait([work])
                raise
    return work.result()


async def _advance(runtime: Runtime, step: Step) -> Report:
    report, approval = await _by_key(runtime, step), step.approval
    if approval and report.question and report.question.id == approval.question:
        answer = Answer.APPROVE_AND_REMEMBER if approval.approve and approval.remember else approval.approve
        report = await runtime.resume_async(
            report.run_id, answer, answering=approval.question, answered_by=approval.by
        )
    if report.error:
        # A run that lost its store or its lease fails here, and yet stands unfinished there.
        report = await _by_key(runtime, step)
    return report


async def _by_key(runtime: Runtime, step: Step) -> Report:
    """Starts the run, takes it up if its worker died, or else gives its report as it stands."""
    script = step.script
    if unknown := script.input_labels.keys() - script.inputs.keys():
        raise ApplicationError(
            f"there is no input to label called {min(unknown)!r}", type="InputError", non_retryable=True
        )
    runner = runtime if script.session is None else await asyncio.to_thread(runtime.session, script.session)
    report = await runner.run_async(
        script.code,
        key=step.key,
        inputs={
            name: Labelled(value, script.input_labels.get(name, ())) for name, value in script.inputs.items()
        },
        author=script.author,
        user_said=script.user_said,
        name=activity.info().workflow_id,
        suspend_on_ask=True,
    )
    # A script can raise an error of any name, but not without a line.
    if (error := report.error) and error.line is None:
        if error.type in ("Busy", "JournalError", "KeyConflict", "InputError"):
            is_lasting = error.type in ("KeyConflict", "InputError")
            raise ApplicationError(error.message, type=error.type, non_retryable=is_lasting)
    return report


def _outcome(report: Report) -> Outcome:
    document, cut = report.to_dict(), []

    def fitted(name: str, text: str) -> str:
        kept = text
        while len(json.dumps(kept)) > _LARGEST_PART:
            kept = kept[: min(len(kept), _LARGEST_PART) * 3 // 4]
        if kept == text:
            return text
        cut.append(name)
        return f"{kept}\n[{len(text) - len(kept)} more characters are NOT shown here]"

    value, error, question = document["value"], document["error"], report.question
    if len(json.dumps(value)) > _LARGEST_PART:
        value = None
        cut.append("value")
    waiting = None
    if question is not None:
        text = fitted("waiting", str(question))
        waiting = Waiting(question.id, report.run_id, question.capability, question.target, text)
    return Outcome(
        run_id=report.run_id,
        status=document["status"],
        shown=fitted("shown", report.shown),
        value=value,
        output=fitted("output", report.output),
        error=fitted("error", f"{error['type']}: {error['message']}") if error else None,
        labels=sorted(report.labels),
        waiting=waiting,
        cut=cut,
    )


# Temporal's sandbox would import this package anew, which a native module doesn't allow.
@workflow.defn(name="tidegate.RunScript", sandboxed=False)
class RunScript:
    """Runs one script to its end. While a question waits, no worker holds anything."""

    def __init__(self) -> None:
        self._waiting: Waiting | None = None
        self._approvals: dict[str, Approval] = {}

    @workflow.run
    async def run(self, script: Script) -> Outcome:
        info = workflow.info()
        step = Step(script, script.key or f"temporal/{info.namespace}/{info.first_execution_run_id}")
        while True:
            outcome: Outcome = await workflow.execute_activity(
                _ACTIVITY,
                step,
                result_type=Outcome,
                # The run's own time limit bounds it, and heartbeats tell of a dead worker.
                start_to_close_timeout=timedelta(days=1),
                heartbeat_timeout=timedelta(seconds=script.heartbeat_seconds),
                retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=30)),
                # Were the workflow to end first, the activity would never hear that it was cancelled.
                cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
            )
            if outcome.waiting is None:
                return outcome
            if workflow.cancellation_reason() is not None:
                raise asyncio.CancelledError
            step = Step(script, step.key, await self._approval_of(outcome.waiting, script.approval_seconds))

    async def _approval_of(self, waiting: Waiting, seconds: float) -> Approval:
        self._waiting = waiting
        try:
            await workflow.wait_condition(lambda: waiting.id in self._approvals, timeout=seconds)
        except asyncio.TimeoutError:
            return Approval(waiting.id, approve=False, by="the workflow's timeout")
        finally:
            self._waiting = None
        return self._approvals.pop(waiting.id)

    @workflow.signal
    def answer(self, approval: Approval) -> None:
        """The first answer to a question counts, and for that question alone."""
        self._approvals.setdefault(approval.question, approval)

    @workflow.query
    def waiting(self) -> Waiting | None:
        """The question that waits, if one does."""
        return self._waiting
