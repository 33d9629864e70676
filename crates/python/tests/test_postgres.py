import os
import signal
from datetime import datetime, timedelta

import pytest
from postgres import Postgres

import tidegate

KEY = b"a key for tests and for nothing else"
ASKS = tidegate.Policy.from_toml("version = 1\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'")


@pytest.fixture(scope="module")
def database():
    server = Postgres()
    yield server.url
    server.close()


def test_a_waiting_run_is_found_and_resumed_under_a_new_key_at_another_path(database, tmp_path):
    def machine(name, **keys):
        (tmp_path / name).mkdir()
        place = {"workspace": tmp_path / name, "workspace_name": "w", "tenant": "acme"}
        return tidegate.Runtime(policy=ASKS, tools={"send": lambda: name}, state=database, **place, **keys)

    first = machine("first", journal_key=KEY)
    waiting, done = first.run("send()", suspend_on_ask=True), first.run("1")
    second = machine("second", journal_key=KEY + b"2", old_journal_keys=[KEY])

    def found(**filters):
        return [run["run_id"] for run in second.find_runs(**filters)["runs"]]

    hour_ago = datetime.now() - timedelta(hours=1)
    assert found(status="suspended", since=hour_ago) == [waiting.run_id]
    assert found(capability="tool.invoke", target="se*", decision="ask") == [waiting.run_id]
    assert found(until=hour_ago) == found(status="unfinished") == found(session="chat") == []
    assert found(limit=1) + found(after=second.find_runs(limit=1)["next"]) == [done.run_id, waiting.run_id]
    with pytest.raises(ValueError, match="status: unknown variant `done`"):
        found(status="done")
    assert second.resume(waiting.run_id, True).value == "second"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_makes_connections_of_its_own(database):
    runtime = tidegate.Runtime(state=database, journal_key=KEY, tenant="forks")
    runtime.session("chat").run("n = 1")
    if not (child := os.fork()):
        signal.alarm(30)
        try:
            os._exit(runtime.session("chat").run("n += 1").status != "completed")
        finally:
            os._exit(2)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    assert runtime.session("chat").run("n").value == 2
