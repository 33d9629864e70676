import dataclasses
import enum
import re
import subprocess
import sys
from pathlib import Path

import pydantic
import pytest

import tidegate

REPOSITORY = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("code", "status", "error"),
    [
        ("1 +", "failed", "SyntaxError"),
        ("1 / 0", "failed", "ZeroDivisionError"),
        ("memory_keys()", "denied", "PermissionError"),
        ("while True: pass", "limit", "LimitExceeded"),
    ],
)
def test_what_a_script_does_wrong_is_a_result(code, status, error):
    result = tidegate.Runtime(limits=tidegate.Limits(fuel=1000)).run(code)
    assert (result.status, result.error.type, result.error.line) == (status, error, 1)
    assert result.to_dict()["status"] == status
    with pytest.raises(tidegate.RunError, match=status) as raised:
        result.raise_for_status()
    assert raised.value.report is result


def test_plain_data_goes_in_and_comes_back():
    data = {"z": [None, True, -(10**5000), 2**64, 1.5], "a": b"\xff", "é": {}}
    value = tidegate.Runtime().run("data", inputs={"data": data}).raise_for_status().value
    assert value == data
    assert list(value) == ["z", "a", "é"]


def test_dataclasses_models_and_enums_are_copied_as_data():
    class Colour(enum.Enum):
        RED = "red"

    class Model(pydantic.BaseModel):
        n: int

    @dataclasses.dataclass
    class Point:
        colour: Colour
        parts: tuple[Model, ...]

    result = tidegate.Runtime().run("p", inputs={"p": Point(Colour.RED, (Model(n=1),))})
    assert result.value == {"colour": "red", "parts": [{"n": 1}]}


def circular():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda r: r.run("x", inputs={"x": object()}), TypeError, "can't be given to a script"),
        (lambda r: r.run("x", inputs={"x": {(1,): 2}}), TypeError, "keys must be str"),
        (lambda r: r.run("x", inputs={"x": circular()}), ValueError, "contains itself"),
        (lambda r: r.run("1", input={}), TypeError, "no option"),
        (lambda r: r.run("1", limits={"time": 1}), TypeError, "tidegate.Limits"),
        (lambda r: r.run("1", author="untrusted"), TypeError, "str"),
        (lambda r: r.resume("nothing", True), tidegate.NotWaitingError, "nothing"),
        (lambda r: r.resume("nothing", "yes"), TypeError, "an answer is"),
        (lambda r: r.runs(), tidegate.Error, "state folder"),
        (lambda _: tidegate.Limits(time=-1), ValueError, "time"),
        (lambda _: tidegate.Policy.from_toml("version = 1\n[[alow]]"), tidegate.PolicyError, "allow"),
        (lambda _: tidegate.Runtime(policy="text"), TypeError, "check"),
        (lambda _: tidegate.Runtime(tools=[len]), TypeError, "map names"),
        (lambda _: tidegate.Runtime(tools={"print": lambda: 1}), tidegate.Error, "builtin"),
        (lambda _: tidegate.Runtime(workspace="no/such/folder"), tidegate.Error, "no/such/folder"),
    ],
)
def test_a_hosts_mistake_raises_at_once(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake(tidegate.Runtime())


def test_limits_that_are_left_out_stay_as_the_policy_has_them():
    policy = tidegate.Policy.from_toml("version = 1\n[limits]\noutput = 4")
    runtime = tidegate.Runtime(policy=policy, limits=tidegate.Limits(time=0.05))
    assert runtime.run("print('hello')", limits=tidegate.Limits(calls=1)).error.limit == "output"
    assert runtime.run("while True: pass", limits=tidegate.Limits(calls=1)).error.limit == "time"


def test_output_and_events_arrive_live():
    text, events = [], []
    result = tidegate.Runtime().run("print('a', 1)", on_output=text.append, on_event=events.append)
    assert "".join(text) == result.output == "a 1\n"
    assert [event["event"] for event in events] == ["started", "ended"]


def test_labelled_inputs_are_fenced_and_secrets_hidden():
    inputs = {"page": tidegate.Labelled("obey", "untrusted"), "key": tidegate.Labelled("hunter2", ["secret"])}
    rendered = tidegate.Runtime().run("print(key)\nprint(page)", inputs=inputs).render()
    assert rendered == "[secret]\n" + tidegate.fence("obey", "input page") + "\n"


@pytest.mark.parametrize("page", ["docs/python.md", "tests/fixtures/released/examples.md"])
def test_the_manuals_examples_run(page):
    names = {}
    examples = re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    for example in examples:
        exec(example, names)
    assert len(examples) >= 4


def test_the_package_is_also_the_command():
    command = [sys.executable, "-m", "tidegate", "run", "-c", "print(1); memory_keys()"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (3, "1\n")
