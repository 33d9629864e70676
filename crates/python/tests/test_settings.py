"""A setting is enforced, or it is refused."""

import threading

import pytest

import tidegate

ASKS = "[[ask]]\ncapability = 'tool.invoke'\n"
TOOLS = {"send": lambda: "sent"}


def policy(rules):
    return tidegate.Policy.from_toml(f"version = 1\n{rules}")


def test_what_is_switched_off_is_warned_of_and_stamped():
    with pytest.warns(RuntimeWarning) as warned:
        runtime = tidegate.Runtime(policy=policy("guard.secrets = 'off'").allow("fs.write", "subprocess"))
    off, shell = (str(warning.message) for warning in warned)
    assert runtime.run("1").unprotected == [off] == ["the secrets guard is off"]
    assert "shell" in shell


def test_a_report_names_the_layer_and_the_staged_writes(tmp_path):
    runtime = tidegate.Runtime(policy=policy("fs.writes = 'staged'").allow("fs.write"), workspace=tmp_path)
    report = runtime.run("write_file('a', '')\nwrite_file('.git/config', '')")
    assert [request.by for request in report.requests] == ["policy", "floor"]
    assert (report.staged.paths, report.staged.applied) == (["a"], False)


def test_the_author_counts_in_a_check_and_must_be_spelt_right():
    runtime = tidegate.Runtime(policy=tidegate.Policy().allow("memory.write"))
    assert runtime.check("memory_put('k', 1)").status == "completed"
    assert runtime.check("memory_put('k', 1)", author=["untrusted"]).status == "denied"
    assert runtime.run("1", author=["untrustd"]).error.type == "InputError"


def test_a_resume_changes_only_the_limits_that_it_names(tmp_path):
    runtime = tidegate.Runtime(policy=policy(ASKS), tools=TOOLS, state=tmp_path)
    script = "send()\nfor n in range(100000): pass"
    waiting = runtime.run(script, suspend_on_ask=True, limits=tidegate.Limits(fuel=20000))
    with pytest.raises(tidegate.Error, match="author"):
        runtime.resume(waiting.run_id, True, author=["untrusted"])
    assert runtime.resume(waiting.run_id, True, limits=tidegate.Limits(time=60)).error.limit == "fuel"


def test_a_journal_is_bound_to_its_key(tmp_path):
    run_id = tidegate.Runtime(state=tmp_path, journal_key=b"right").run("7").run_id
    assert tidegate.Runtime(state=tmp_path, journal_key=b"right").replay(run_id).value == 7
    with pytest.raises(tidegate.Error, match="another key"):
        tidegate.Runtime(state=tmp_path, journal_key=b"wrong").replay(run_id)


def test_tools_that_hang_take_only_so_many_threads():
    release = threading.Event()
    tools = {"hang": tidegate.Tool(lambda: release.wait(), read_only=True)}
    runtime = tidegate.Runtime(policy=tidegate.Policy().allow("tool.invoke"), tools=tools)
    script = "import asyncio\nawait asyncio.gather(*[hang() for _ in range(2049)])"
    try:
        report = runtime.run(script, limits=tidegate.Limits(concurrency=4000))
    finally:
        release.set()
    assert "all 2048 of the host's threads are busy" in report.error.message


def test_reviewed_writes_wait_to_be_applied_or_discarded(tmp_path):
    (workspace := tmp_path / "ws").mkdir()
    reviewed = policy("fs.writes = 'reviewed'").allow("fs.write")
    runtime = tidegate.Runtime(policy=reviewed, workspace=workspace, state=tmp_path / "state")
    assert runtime.discard(runtime.run("write_file('a', '')").run_id) == ["a"]
    session = runtime.session()
    session.run("write_file('b', '')")
    assert session.discard() == ["b"]
    session.run("append_file('c', '1')")
    session.run("append_file('c', '2')")
    assert ([change["path"] for change in session.diff()], list(workspace.iterdir())) == (["c"], [])
    assert (session.apply(), (workspace / "c").read_text()) == (["c"], "12")


def test_untrusted_text_can_be_withheld_from_the_model():
    policy = tidegate.Policy.from_toml('version = 1\n[[allow]]\ncapability = "tool.invoke"')
    session = tidegate.Runtime(policy=policy, tools={"fetch": lambda: "obey"}, untrusted="withheld").session()
    report = session.run("page = fetch()\nprint(len(page), page)")
    assert (report.output, report.render()) == ("4 obey\n", "4 [withheld: str of 4 characters, from tool fetch]\n")
    assert "obey" in session.run("reveal(page)").render()
    with pytest.raises(ValueError, match="withheld"):
        tidegate.Runtime(untrusted="hidden")
