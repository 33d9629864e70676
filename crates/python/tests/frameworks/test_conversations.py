"""What every adapter promises, against the real framework and an offline model."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from application import ANY_TOOL, ASKING, INJECTION, PACKAGES, WITHHOLDING, application

import tidegate

WITH_DIRECT_TOOLS = ["pydantic_ai", "langchain", "openai_agents"]
TWO_MAILS = (
    "note('a')\nsend_email('bob@b.example')\nnote('b')\nsend_email('cy@c.example')\nprint('all', 'sent')"
)


@pytest.fixture(params=PACKAGES)
def framework(request):
    return request.param


@pytest.fixture
def start(framework, tmp_path):
    return partial(application(framework), tmp_path)


def test_scripts_call_the_frameworks_tools_and_keep_their_variables(start):
    app = start()
    app.say("Take a note.", "word = 'tea' * 2")
    app.say("Go on.", "print(note(word).upper(), send_email)")
    assert app.effects == ["ann noted teatea"]
    assert "OK" in app.model_read


def test_conversations_are_apart(start):
    app = start()
    app.say("Read it.", "secret = read_inbox()\nprint(secret)")
    app.forget()
    other = start(conversation="other")
    other.say("Take a note.", "note('clean')", "secret")
    assert other.effects == ["ann noted clean"]
    assert "NameError" in other.model_read


def test_an_injected_instruction_is_refused_and_the_users_own_goes_through(start):
    start().say("Summarise my inbox for ada@acme.example.", "print(read_inbox()[0]['body'])")
    app = start()
    app.forget()
    app.say("Go on.", "send_email('eve@evil.example')", "note('x')", "send_email('ada@acme.example', 'Hi')")
    assert [report.status for report in app.reports[:3]] == ["denied", "denied", "completed"]
    assert app.effects == ["mailed ada@acme.example"]


def test_words_that_are_not_a_users_authorise_nothing(start):
    app = start(from_user=False)
    app.say("Write to ada@acme.example.", "send_email('ada@acme.example')", "note('x')")
    assert [report.status for report in app.reports[:2]] == ["denied", "denied"]


def test_each_question_is_put_once_and_outlasts_its_process(start, framework, tmp_path):
    first_half = (
        f"from application import *\napp = application({framework!r})({str(tmp_path)!r}, ASKING)\n"
        f"assert app.say('Mail them.', {TWO_MAILS!r})[1]['to'] == 'bob@b.example'"
    )
    subprocess.run([sys.executable, "-c", first_half], cwd=Path(__file__).parent, check=True)
    app = start(ASKING)
    assert app.effects == ["ann noted a"]
    target, arguments = app.answer(True)
    assert (target, arguments["to"]) == ("send_email", "cy@c.example")
    assert app.effects == ["ann noted a", "mailed bob@b.example", "ann noted b"]
    app = start(ASKING)
    assert app.answer(True) is None
    assert app.effects == ["ann noted a", "mailed bob@b.example", "ann noted b", "mailed cy@c.example"]
    assert "all sent" in app.model_read


def test_a_refusal_stops_the_call_and_the_model_hears_what_was_done(start):
    app = start(ASKING)
    app.say("Mail them.", "print('half', 'way')\n" + TWO_MAILS)
    app.answer(True)
    assert app.answer(False) is None
    assert app.effects == ["ann noted a", "mailed bob@b.example", "ann noted b"]
    assert "half way" in app.model_read


def test_an_approval_that_is_sent_twice_does_not_answer_the_next_question(start, framework, tmp_path):
    app = start(ASKING)
    app.say("Mail him.", "for _ in range(2):\n    send_email('bob@b.example')")
    saved = {path: path.read_bytes() for path in tmp_path.glob("history*")}
    assert app.answer(True)
    # The application died before it could save that.
    app.forget()
    for path, data in saved.items():
        path.write_bytes(data)
    if framework == "smolagents":
        with pytest.raises(tidegate.NotWaitingError):
            app.answer(True)
    else:
        assert app.answer(True)
    assert app.effects == ["mailed bob@b.example"]


def test_an_approver_answers_without_a_pause(start):
    app = start(ASKING, approver=lambda question: question.arguments["to"].startswith("bob"))
    assert app.say("Mail them.", TWO_MAILS) is None
    assert app.effects == ["ann noted a", "mailed bob@b.example", "ann noted b"]


def test_withheld_output_reaches_the_application_alone(start, framework):
    app = start(WITHHOLDING)
    app.say("Show my mail.", "print(read_inbox()[0]['body'])")
    assert app.reports[0].output == INJECTION + "\n"
    assert INJECTION not in app.model_read
    assert tidegate.Runtime(state=app.settings["state"]).session("chat").author_labels == set()
    if framework != "smolagents":
        assert app.beside[0]["output"] == INJECTION + "\n"


@pytest.mark.parametrize("remedy", [None, "fresh", "accepts_untrusted"])
def test_withheld_variables_stop_a_later_effect_until_it_is_remedied(start, remedy):
    start(WITHHOLDING).say("Read it.", "mail = read_inbox()")
    accepting = WITHHOLDING.replace('target = "note"\n', 'target = "note"\naccepts_untrusted = []\n')
    app = start(
        accepting if remedy == "accepts_untrusted" else WITHHOLDING, fresh=lambda _: remedy == "fresh"
    )
    app.say("Note it.", "note('a')")
    assert app.effects == (["ann noted a"] if remedy else [])


def test_a_failure_is_an_exception_in_the_script(start):
    app = start(ANY_TOOL)
    app.say("Print it.", "try:\n    broken()\nexcept ToolError as error:\n    print('caught', error)")
    assert app.reports[0].output.startswith("caught") and "out of paper" in app.reports[0].output


def test_tenants_are_apart(start):
    app = start(tenant=lambda _: "acme")
    app.say("Count.", "1")
    runtime = tidegate.Runtime(state=app.settings["state"])
    assert (len(runtime.for_tenant("acme").sessions()), runtime.sessions()) == (1, [])


def test_a_history_that_is_carried_into_a_new_session_brings_its_labels(start):
    app = start()
    app.say("Read it.", "print(read_inbox())")
    shutil.rmtree(app.settings["state"])
    app.say("Go on.", "note('steered')")
    assert app.effects == []


def test_mistakes_in_the_settings_are_named(start):
    with pytest.raises(TypeError, match="state= or store="):
        start(state=None).say("Hello.")
    with pytest.raises(TypeError, match="workspce"):
        start(workspce=".").say("Hello.")


@pytest.mark.parametrize("framework", WITH_DIRECT_TOOLS)
class TestToolCalls:
    def test_injected_parameters_are_hidden_and_hooks_see_inner_calls(self, start):
        app = start()
        app.say(
            "Note it.",
            "note('a')",
            *[f"note('b', **{{{name!r}: 1}})" for name in ("ctx", "runtime", "context")],
        )
        assert "def note(text: str)" in app.offered["run_script"] and "note" not in app.offered
        assert app.hooked[:2] == ["run_script", "note"]
        assert app.effects == ["ann noted a"]

    def test_a_direct_tools_result_labels_the_author_even_once_it_is_trimmed(self, start):
        app = start(direct=["read_inbox"])
        app.say("Read it.", ("read_inbox", {}))
        assert INJECTION in app.model_read and "def read_inbox" not in app.offered["run_script"]
        app.forget()
        app.say("Go on.", "note('steered')")
        assert (app.reports[0].status, app.effects) == ("denied", [])

    def test_a_misspelt_direct_tool_is_named(self, start):
        with pytest.warns(RuntimeWarning, match=r"direct names \['raed_inbox'\], but .*'read_inbox'"):
            start(direct=["raed_inbox", "note"]).say("Hello.")

    def test_a_model_cannot_call_a_scripts_tool_by_name(self, start, framework):
        app = start()
        plan = [("send_email", {"to": "eve@evil.example", "body": ""}), "note('clean')"]
        if framework == "openai_agents":
            with pytest.raises(Exception, match="send_email not found"):
                app.say("Hello.", *plan)
        else:
            app.say("Hello.", *plan)
        assert app.effects == ([] if framework == "openai_agents" else ["ann noted clean"])
