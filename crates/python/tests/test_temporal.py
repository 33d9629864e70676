"""The workflow and the activity, on Temporal's dev server, with workers that are killed."""

import asyncio
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path

import needs
import pytest
from postgres import Postgres

import tidegate

needs.package("temporalio", "temporalio")
TEMPORAL = needs.program("temporal", "conda-forge's temporalio-cli")

from temporalio.client import WorkflowFailureError  # noqa: E402
from temporalio.exceptions import CancelledError  # noqa: E402
from temporalio.testing import WorkflowEnvironment  # noqa: E402
from temporalio.worker import Replayer  # noqa: E402

from tidegate.temporal import Approval, RunScript, Script  # noqa: E402

PATIENCE = 90


@pytest.fixture(scope="module")
def temporal():
    """The client of a dev server on loopback, and a way to await things."""
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(
        WorkflowEnvironment.start_local(dev_server_existing_path=TEMPORAL, ip="127.0.0.1")
    )
    yield server.client, lambda work: loop.run_until_complete(asyncio.wait_for(work, PATIENCE))
    loop.run_until_complete(server.shutdown())
    loop.close()


class Team:
    """A task queue with its workers and their state."""

    def __init__(self, temporal, folder, state):
        (self.client, self.wait), self.folder, self.state = temporal, folder, state
        self.address, self.queue, self.workers = (
            self.client.service_client.config.target_host,
            uuid.uuid4().hex,
            [],
        )

    def hire(self):
        program = Path(__file__).with_name("temporal_worker.py")
        self.workers.append(
            subprocess.Popen([sys.executable, program, self.address, self.queue, self.state, self.folder])
        )

    def kill(self):
        while self.workers:
            self.workers[-1].kill()
            self.workers.pop().wait()

    def start(self, code, **options):
        script = Script(code, heartbeat_seconds=2, **options)
        return self.wait(
            self.client.start_workflow(RunScript.run, script, id=uuid.uuid4().hex, task_queue=self.queue)
        )

    def run(self, code, **options):
        return self.wait(self.start(code, **options).result())

    def question(self, handle, after=None):
        return until(lambda: (asked := self.wait(handle.query(RunScript.waiting))) != after and asked)

    def answer(self, handle, *approval):
        self.wait(handle.signal(RunScript.answer, Approval(*approval)))

    def effects(self):
        log = self.folder / "log"
        return log.read_text().split() if log.exists() else []

    def release(self):
        (self.folder / "go").touch()

    def runtime(self):
        return tidegate.Runtime(state=self.state, tenant=self.queue)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def team(request, temporal, tmp_path, monkeypatch):
    """Its state is in PostgreSQL if the test names that fixture, and otherwise in a folder."""
    state = str(tmp_path / "state")
    if "postgres" in request.fixturenames:
        state = request.getfixturevalue("postgres").url + "?lease=2s&wait=200ms"
        monkeypatch.setenv("TIDEGATE_JOURNAL_KEY", "a key for tests and for nothing else")
    team = Team(temporal, tmp_path, state)
    team.hire()
    yield team
    team.kill()


def test_no_effect_is_repeated_however_the_workers_die(team, postgres):
    handle = team.start("pay('first')\nrefund('asked')\nlook('read', True)\nprint('hi')\npay('last')")
    question = team.question(handle)
    assert (question.target, team.effects()) == ("refund", ["first"]) and "asked" in question.text

    team.kill()
    team.answer(handle, question.id, True, "ada")
    team.hire()
    until(lambda: "read" in team.effects())
    team.kill()
    team.release()
    team.hire()

    outcome = team.wait(handle.result())
    assert (outcome.status, outcome.value, outcome.output) == ("completed", "last", "hi\n")
    assert team.effects() == ["first", "asked", "read", "read", "last"]
    assert [run["run_id"] for run in team.runtime().runs()] == [outcome.run_id]
    answers = [event for event in team.runtime().journal(outcome.run_id) if event["event"] == "answered"]
    assert [answer["approver"] for answer in answers] == ["ada"]
    team.wait(Replayer(workflows=[RunScript]).replay_workflow(team.wait(handle.fetch_history())))


def test_a_change_that_was_under_way_is_never_tried_again(team, postgres):
    handle = team.start("pay('once', True)\npay('never')")
    until(team.effects)
    team.kill()
    team.release()
    team.hire()
    outcome = team.wait(handle.result())
    assert outcome.error.startswith("OutcomeUnknown: the outcome of tool.invoke pay") and team.effects() == [
        "once"
    ]


def test_a_run_that_loses_its_database_goes_on_when_that_is_back(team, postgres):
    handle = team.start("pay('first')\nlook('read', True)\npay('last')")
    until(lambda: "read" in team.effects())
    postgres.crash()
    try:
        team.release()
        until(lambda: team.wait(handle.describe()).raw_description.pending_activities[0].attempt > 1)
    finally:
        postgres.start()
    assert team.wait(handle.result()).status == "completed"
    assert team.effects() == ["first", "read", "read", "last"]


def test_an_answer_counts_for_its_own_question_alone(team):
    handle = team.start("refund('a')\nrefund('b')")
    first = team.question(handle)
    team.answer(handle, "another", True, "eve")
    signal = f'{{"question": "{first.id}", "approve": %s, "by": "ada"}}'
    command = [
        TEMPORAL,
        "workflow",
        "signal",
        "--address",
        team.address,
        "-w",
        handle.id,
        "--name",
        "answer",
        "--input",
    ]
    for word in '"false"', "true":
        assert team.effects() == []
        subprocess.run([*command, signal % word], check=True, capture_output=True)
    second = team.question(handle, after=first)
    team.answer(handle, first.id, True, "eve")
    team.answer(handle, second.id, False, "bo")
    team.answer(handle, second.id, True, "eve")
    assert (team.wait(handle.result()).status, team.effects()) == ("denied", ["a"])

    assert (team.run("refund('c')", approval_seconds=0.1).status, team.effects()) == ("denied", ["a"])


def test_keys_sessions_labels_and_sizes(team):
    assert team.run("pay('a')", key="k") == team.run("pay('a')", key="k")
    for options, kind in (
        ({"key": "k"}, "KeyConflict"),
        ({"input_labels": {"x": ["untrusted"]}}, "InputError"),
    ):
        with pytest.raises(WorkflowFailureError) as failure:
            team.run("pay('b')", **options)
        assert failure.value.cause.cause.type == kind

    shown = team.run("print(x)", inputs={"x": "c"}, input_labels={"x": ["untrusted"]}, session="s")
    assert (shown.labels, team.run("pay('d')", session="s").status) == (["untrusted"], "denied")
    assert team.run("class Busy(Exception): pass\nraise Busy('mine')").error == "Busy: mine"
    large = team.run("print('é' * 400_000)\n'x' * 3_000_000")
    assert (large.status, large.value, large.cut) == ("completed", None, ["value", "output"])
    assert team.effects() == ["a"]


def test_a_cancel_stops_the_script_and_a_shutdown_does_not(team):
    cancelled = team.start("look('a', True)\npay('never')")
    until(team.effects)
    team.wait(cancelled.cancel())
    with pytest.raises(WorkflowFailureError) as failure:
        team.wait(cancelled.result())
    assert isinstance(failure.value.cause, CancelledError)
    assert team.runtime().journal(team.runtime().runs()[0]["run_id"])[-1]["error"]["limit"] == "cancelled"

    handle = team.start("pay('b', True)\npay('c')")
    until(lambda: "b" in team.effects())
    team.workers[0].terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        team.workers[0].wait(1)
    team.release()
    assert team.workers[0].wait(PATIENCE) == 0
    team.hire()
    assert (team.wait(handle.result()).status, team.effects()) == ("completed", ["a", "b", "c"])


def test_the_manuals_example(temporal, tmp_path):
    page = (Path(__file__).parents[3] / "docs/temporal.md").read_text()
    settings = {"STATE": str(tmp_path), "TEMPORAL_ADDRESS": temporal[0].service_client.config.target_host}
    example = re.search("```python\n(.*?)```", page, re.S)[1]
    printed = subprocess.check_output(
        [sys.executable, "-c", example], env=os.environ | settings, text=True, timeout=PATIENCE
    )
    assert "tool.invoke refund" in printed and printed.endswith("refunded 7\n")
