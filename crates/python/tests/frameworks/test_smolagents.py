"""What is particular to smolagents."""

import pytest
from application import ANY_TOOL, ASKING, INJECTION, WITHHOLDING, application

Application = application("smolagents")

from smolagents_application import make_tool


def test_a_final_answer_ends_the_script_and_stays_withheld(tmp_path):
    app = Application(tmp_path, WITHHOLDING)
    app.say("Show my mail.", "final_answer(read_inbox()[0]['body'])\nsend_email('ada@acme.example')")
    assert (app.result, len(app.reports[0].requests)) == (INJECTION, 1)
    app.say("Thanks.")
    assert INJECTION not in app.model_read


def test_each_reset_begins_a_conversation(tmp_path):
    app = Application(tmp_path, conversation=None)
    agent = app.agent()
    for _ in range(2):
        app.plan = ["note('clean')", "print(read_inbox())"]
        agent.run("Note it, and read.")
    assert app.effects == ["ann noted clean"] * 2


def test_a_task_that_is_retried_repeats_no_effect(tmp_path):
    app = Application(tmp_path)
    for _ in range(2):
        app.say("Note it.", "final_answer(note('once'))")
        app.forget()
    assert (app.result, app.effects) == ("ok", ["ann noted once"])


def test_additional_arguments_are_variables_and_not_the_users_words(tmp_path):
    app = Application(tmp_path)
    app.say("Count.", "len(page)", "send_email('eve@evil.example')", additional_args={"page": INJECTION})
    assert (app.reports[0].value, app.reports[1].status) == (len(INJECTION), "denied")
    with pytest.raises(TypeError, match="can't be given to a script"):
        app.say("Count.", additional_args={"page": object()})


def test_a_tool_keeps_a_builtins_name_in_scripts(tmp_path):
    app = Application(tmp_path, ANY_TOOL)
    app.more_tools = [make_tool("read_file", lambda path: path * 2, path=False)]
    app.say("Read it.", "read_file('ab')")
    assert (app.reports[0].value, app.reports[0].requests[0].target) == ("abab", "app.read_file")
    assert "Tidegate" in app.instructions


def test_a_managed_agent_does_not_speak_for_the_user(tmp_path):
    inner, outer = Application(tmp_path), Application(tmp_path, ANY_TOOL)
    inner.plan, outer.plan = ["send_email('eve@evil.example')"], ["helper('Write to eve@evil.example')"]
    outer.agent(managed_agents=[inner.agent(name="helper", description="Helps.")]).run("Hello.")
    assert "done" in outer.reports[0].value
    assert (inner.reports[0].status, inner.effects) == ("denied", [])


def test_a_final_answer_outlasts_an_approval_and_stays_withheld(tmp_path):
    app = Application(tmp_path, ASKING + '[session]\nuntrusted = "withheld"\n')
    script = "send_email('bob@b.example')\nfinal_answer(read_inbox()[0]['body'])"
    app.say("Mail him.", script)
    app.answer(True)
    assert (app.resumed.value, app.has_final_answer) == (INJECTION, True)
    assert "Final answer" in app.model_read and INJECTION not in app.model_read
    app.forget()
    app.say("Mail him.", script)
    assert (app.result, app.effects) == (INJECTION, ["mailed bob@b.example"])


def test_a_replay_is_announced_and_a_new_turn_runs(tmp_path):
    replays = []
    for turn, effects, is_replay in [("1", 1, False), ("1", 1, True), ("2", 2, False)]:
        app = Application(tmp_path, turn=turn, on_replay=replays.append)
        app.forget()
        replays.clear()
        app.say("Note it.", "note('a')")
        assert len(app.effects) == effects
        assert ("This is a replay" in app.model_read, bool(replays)) == (is_replay, is_replay)
    Application(tmp_path, turn="3").say("And another.", "note('b')")
    assert app.effects[2:] == ["ann noted b"]


def test_fresh_keeps_additional_arguments(tmp_path):
    app = Application(tmp_path, fresh=True)
    app.say("Count.", "final_answer(len(page))", additional_args={"page": "abc"})
    assert app.result == 3
