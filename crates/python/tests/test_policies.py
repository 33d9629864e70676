import asyncio

import pytest

import tidegate

ASKING = tidegate.Policy.from_toml("version = 1\n[[ask]]\ncapability = 'tool.invoke'\nreason = 'it leaves'")


class Checking:
    def __init__(self, check):
        self.check = check


def test_a_policy_sees_arguments_and_labels_and_gives_terms():
    seen = []

    def check(request):
        seen.append(request)
        return tidegate.allow(read_only=request.target == "fetch", accepts_untrusted=["body"])

    runtime = tidegate.Runtime(
        policy=Checking(check), tools={"fetch": lambda: "page", "send": lambda **_: None}
    )
    result = runtime.run("page = fetch()\nsend(to='me', body=page)\nsend(to=page)")
    assert [request.decision for request in result.requests] == ["allow", "allow", "deny"]
    assert (seen[1].arguments, seen[1].line, seen[1].seen_labels) == (
        {"to": "me", "body": "page"},
        2,
        {"untrusted"},
    )
    assert (seen[1].labels("to"), seen[1].labels("body")) == (set(), {"untrusted"})
    assert seen[1].sources["body"][0].origin == "tool fetch"


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    "check", [lambda _: 1 / 0, lambda _: True, lambda _: None, lambda _: tidegate.deny("no")]
)
def test_anything_but_an_allow_denies_and_the_strictest_layer_wins(check):
    runtime = tidegate.Runtime(policy=[tidegate.Policy().allow("memory.read"), Checking(check)])
    assert runtime.run("memory_keys()").status == "denied"


async def agree(question):
    return question.arguments == {"to": b"ada"} and "it leaves" in str(question)


@pytest.mark.parametrize(
    ("approver", "status"),
    [
        (lambda _: True, "completed"),
        (agree, "completed"),
        (lambda _: tidegate.Answer.SUSPEND, "suspended"),
        (lambda _: False, "denied"),
        (lambda _: "yes", "denied"),
        (lambda _: 1 / 0, "denied"),
        (None, "denied"),
    ],
)
def test_approvers(approver, status):
    runtime = tidegate.Runtime(policy=ASKING, tools={"send": lambda to: None}, approver=approver)
    assert runtime.run("send(to=b'ada')").status == status
    assert asyncio.run(runtime.run_async("send(to=b'ada')")).status == status


def test_a_stored_run_resumes_once_in_another_runtime(tmp_path):
    sent = []

    def runtime():
        return tidegate.Runtime(policy=ASKING, tools={"send": lambda to: sent.append(to)}, state=tmp_path)

    waiting = runtime().run("print('a')\nsend(to='ada')\nprint('b')", suspend_on_ask=True)
    assert [run["status"] for run in runtime().runs()] == ["suspended"]
    resuming = runtime().resume_async(
        waiting.run_id, True, answering=waiting.question.id, answered_by="grace"
    )
    result = asyncio.run(resuming)
    assert (result.output, result.requests[0].approver, sent) == ("a\nb\n", "grace", ["ada"])
    with pytest.raises(tidegate.NotWaitingError):
        runtime().resume(waiting.run_id, True)
    assert runtime().replay(waiting.run_id).to_dict() == result.to_dict()
    assert runtime().journal(waiting.run_id)[-1]["event"] == "ended"
    assert (runtime().prune(0), sent) == (1, ["ada"])


def test_a_session_keeps_variables_and_resumes():
    session = tidegate.Runtime(policy=ASKING, tools={"send": lambda to: to}).session()
    session.run("to = 'ada'")
    assert session.run("answer = send(to=to)", suspend_on_ask=True).question.arguments == {"to": "ada"}
    assert (session.resume(True).status, session.author_labels) == ("completed", set())
    assert (asyncio.run(session.run_async("answer")).value, session.author_labels) == ("ada", {"untrusted"})


def test_check_lists_requests_without_running():
    runtime = tidegate.Runtime(policy=ASKING, tools={"send": lambda to: 1 / 0})
    check = runtime.check("send(to=to)\nread_file('a')", inputs=["to"])
    assert [(one.target, one.decision, one.line) for one in check.requests] == [
        ("send", "ask", 1),
        ("a", "deny", 2),
    ]
    assert (check.status, check.problems, check.error.line) == ("denied", [], 2)
    assert runtime.check("sned()").error.type == "NameError"


def test_a_policy_can_charge_a_budget():
    budget = tidegate.Budget(name="refunds", per="session", sum={"amount": 0.3})
    policy = Checking(lambda _: tidegate.allow(read_only=True).charging(budget))
    session = tidegate.Runtime(policy=policy, tools={"refund": lambda amount: None}).session()
    reports = [session.run(f"refund(amount={amount})") for amount in (0.1, 0.2, 0.01)]
    assert [report.status for report in reports] == ["completed", "completed", "denied"]
    assert reports[2].requests[0].by == "budget"
    with pytest.raises(ValueError, match="needs `calls`"):
        tidegate.Budget(name="nothing", per="run")
