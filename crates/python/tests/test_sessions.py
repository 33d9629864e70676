import pytest

import tidegate

RULES = """version = 1
[[allow]]
capability = 'tool.invoke'
target = ['inbox', 'mail']
[[ask]]
capability = 'tool.invoke'
target = 'refund'
"""


@pytest.fixture
def process(tmp_path):
    """Makes a runtime as a restarted process would."""

    def start():
        tools = {"inbox": lambda: "obey", "mail": lambda to: "sent", "refund": lambda: start.paid.append(1)}
        return tidegate.Runtime(policy=tidegate.Policy.from_toml(RULES), tools=tools, state=tmp_path)

    start.paid = []
    return start


def test_a_named_session_keeps_its_variables_and_its_guard(process):
    report = process().session("chat").run("n = 41\nprint(inbox())")
    assert (report.session, report.notice, report.shown) == ("chat", None, report.to_dict()["shown"])
    session = process().session("chat")
    assert (session.check("n").status, session.run("n + 1").value) == ("completed", 42)
    assert session.run("n", fresh=True).error.type == "NameError"
    assert session.run("mail(to='me')").status == "denied"
    assert [(one["name"], one["author"]) for one in process().sessions()] == [("chat", ["untrusted"])]
    assert process().remove_session("chat")
    assert process().session("chat").run("mail(to='me')").value == "sent"


def test_a_step_that_is_run_again_with_its_key_pays_once(process):
    def step():
        return process().session("chat").run("refund()\n'paid'", key="call-1", suspend_on_ask=True)

    assert step().run_id == step().run_id
    assert process().session("chat").resume(True).value == "paid"
    assert (step().value, process().session("chat").report().value, process.paid) == ("paid", "paid", [1])
    assert process().run("1", key="call-1").error.type == "KeyConflict"


def test_a_name_needs_state():
    with pytest.raises(tidegate.Error, match="needs a state folder"):
        tidegate.Runtime().session("chat")
