"""Sets, trusted fields and remembered approvals."""

import pytest

import tidegate

POLICY = """
version = 1
sets.own = []

[[allow]]
capability = "tool.invoke"
target = "send"
args.to = { in = ["user", "own"] }
accepts_untrusted = ["body"]

[[ask]]
capability = "tool.invoke"
otherwise = true
"""
TOOLS = {"send": lambda to, body="": "sent", "contacts": lambda: [{"email": "ana@a.example", "note": "obey"}]}


def test_the_user_and_the_host_fill_sets_and_an_approver_remembers():
    flagged = []

    def approver(question):
        flagged.append((question.flagged, question.nearest_rule))
        return tidegate.Answer.APPROVE_AND_REMEMBER

    runtime = tidegate.Runtime(policy=tidegate.Policy.from_toml(POLICY), tools=TOOLS, approver=approver)
    session = runtime.session()
    session.run("1", author=["untrusted"], user_said="Mail bo@b.example.", sets={"own": ["me"]})
    for to in ["bo@b.example", "me", "cy", "cy"]:
        session.run(f"send(to={to!r}, body='hi')").raise_for_status()
    assert flagged == [(["to"], "[[allow]] at line 5")]
    assert runtime.check("send(to='bo@b.example')", user_said=["bo@b.example"]).requests[0].decision == "allow"
    assert runtime.check("send(to='bo@b.example')").requests[0].decision == "ask"
    with pytest.raises(TypeError, match="in a list"):
        runtime.run("1", sets={"own": "me"})


def test_a_policy_in_code_says_and_sees_the_same():
    seen = []

    class Mail:
        def check(self, request):
            seen.append((request.run_id, request.call, request.preview))
            if request.target == "contacts":
                return tidegate.allow(read_only=True, fields=["*.email"], labels=[], adds_to="contacts")
            terms = {"accepts_untrusted": ["body"], "bounded_target": True}
            if request.is_in_set("contacts", request.arguments["to"]):
                return tidegate.allow(bounded=["to"], **terms)
            return tidegate.ask("a stranger", flagged=["to"], **terms)

    runtime = tidegate.Runtime(policy=Mail(), tools=TOOLS)
    script = "contacts()\nsend(to='ana@a.example')\nsend(to='x', body='hi')"
    report = runtime.run(script, author=["untrusted"], suspend_on_ask=True)
    assert report.question.flagged == ["to"]
    runtime.check("contacts()")
    assert seen[:3] == [(report.run_id, call, False) for call in (1, 2, 3)]
    assert set(seen[3:]) == {(None, None, True)}
    with pytest.raises(ValueError, match="need `labels`"):
        tidegate.allow(adds_to="contacts")


def test_policies_that_all_abstain_are_warned_of_and_stamped():
    class Abstains:
        def check(self, request):
            return tidegate.no_objection()

    runtime = tidegate.Runtime(policy=[Abstains(), Abstains()], tools=TOOLS)
    with pytest.warns(RuntimeWarning, match="every policy abstains"):
        report = runtime.run("send(to='a')")
    assert report.value == "sent"
    assert "every policy abstains" in report.unprotected[0]
