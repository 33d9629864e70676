"""Layers, recorded policies, and testing a policy on recorded runs."""

from typing import Annotated

import pytest
from pydantic import AfterValidator

import tidegate

PAYS = "version = 1\n[[allow]]\ncapability = 'tool.invoke'\n"


def test_layers_are_named_in_decisions_and_kept(tmp_path):
    files = {"team.toml": PAYS, "org.toml": "version = 1\n[[deny]]\ncapability = 'tool.invoke'\ntarget = 'b'"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    policy = tidegate.Policy.from_files([tmp_path / name for name in files])
    runtime = tidegate.Runtime(
        policy=policy, tools={"a": lambda: 1, "b": lambda: 2}, state=tmp_path / "state"
    )
    report = runtime.run("a()\nb()")
    assert [one.rule for one in report.requests] == [
        "[[allow]] at line 2 of team.toml",
        "[[deny]] at line 2 of org.toml",
    ]
    recorded = runtime.recorded_policy(runtime.journal(report.run_id)[0]["policy_digest"])
    assert {file["name"]: file["text"] for file in recorded["files"]} == files
    with pytest.raises(tidegate.Error, match="from_files"):
        tidegate.Runtime(policy=[policy, policy])


def test_a_policy_is_tested_on_arguments_as_the_tool_got_them(tmp_path):
    paid = []

    def pay(amount: Annotated[int, AfterValidator(abs)], note: str) -> None:
        paid.append(amount)

    runtime = tidegate.Runtime(policy=tidegate.Policy.from_toml(PAYS), tools={"pay": pay}, state=tmp_path)
    scripts = ["pay(-5, '')", "pay(-500, '')", "pay(-5, 'x' * 5000)"]
    ids = [runtime.run(script).raise_for_status().run_id for script in scripts]
    found = runtime.test_policy(
        tidegate.Policy.from_toml(PAYS + "args.amount = { max = 100 }\nother_args = 'note'")
    )
    assert [(change["run_id"], change["now"]["decision"]) for change in found["changes"]] == [
        (ids[1], "deny")
    ]
    assert [(one["run_id"], "converted" in one["reason"]) for one in found["unjudged"]] == [(ids[2], True)]
    assert runtime.test_policy(tidegate.Policy.from_toml(PAYS), ids[1:])["judged"] == 2
    assert paid == [5, 500, 5]
