"""One rule for data: what goes in comes out, or there is an error that names the field."""

import collections
import datetime
import decimal
import enum
import random
import sqlite3
import struct
import uuid
from typing import Any

import pydantic
import pytest

import tidegate

OPEN = tidegate.Policy.from_toml("version = 1\n[[allow]]\ncapability = 'tool.invoke'\nread_only = true")


def run(code, limits=None, **tools):
    return tidegate.Runtime(policy=OPEN, tools=tools).run(code, limits=limits)


def sample(rng, depth=0):
    makers = [
        lambda: rng.choice([None, True, False, -0.0, float("nan"), float("inf")]),
        lambda: rng.getrandbits(rng.randrange(1, 300)) * rng.choice([1, -1]),
        lambda: struct.unpack("d", rng.randbytes(8))[0],
        lambda: "".join(rng.choices('a$"\\\n\0é😀', k=rng.randrange(6))),
        lambda: rng.randbytes(rng.randrange(4)),
        lambda: [sample(rng, depth + 1) for _ in range(rng.randrange(4))],
        lambda: {rng.choice(["z", "a", "$int", ""]): sample(rng, depth + 1) for _ in range(rng.randrange(4))},
    ]
    return rng.choice(makers if depth < 3 else makers[:5])()


class Box(pydantic.BaseModel):
    inside: Any


def test_any_value_passes_an_input_a_tool_a_model_and_a_resume(tmp_path):
    def boxed(box: Box) -> Box:
        return box

    rules = "version = 1\n[[allow]]\ncapability = 'tool.invoke'\n[[ask]]\ncapability = 'agent.call'"
    settings = {"tools": {"echo": lambda v: v}, "agents": {"boxed": boxed}, "state": tmp_path}
    runtime, rng = tidegate.Runtime(policy=tidegate.Policy.from_toml(rules), **settings), random.Random(1)
    for _ in range(100):
        # Bytes that are UTF-8 would be text in a model's JSON, so there is always one that is not.
        value = [sample(rng), b"\xff"]
        code = "agents.boxed({'inside': echo(v)})['inside']"
        waiting = runtime.run(code, inputs={"v": value}, suspend_on_ask=True)
        assert repr(waiting.question.arguments["box"]["inside"]) == repr(value)
        assert repr(runtime.resume(waiting.run_id, True).value) == repr(value)


class Colour(enum.Enum):
    RED = 1


def test_the_types_of_a_database_row_cross_anywhere():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    day = datetime.date(2024, 1, 2)
    pairs = [
        (decimal.Decimal("1.10"), "1.10"),
        (datetime.datetime(2024, 1, 2, 3, 4), "2024-01-02T03:04:00"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ({"b", "a"}, ["a", "b"]),
        ({2024: 3, day: 1, Colour.RED: 2, None: 0}, {"2024": 3, "2024-01-02": 1, "1": 2, "null": 0}),
        (collections.deque([memoryview(b"x")]), [b"x"]),
        (database.execute("select 1 as id").fetchone(), {"id": 1}),
    ]
    assert run("rows()", rows=lambda: [{"cell": given} for given, _ in pairs]).value == [
        {"cell": expected} for _, expected in pairs
    ]


@pytest.mark.parametrize("cell", [object(), {1: "a", "1": "b"}, {(1, 2): 3}, "\ud800", iter(range(3))])
def test_what_cannot_cross_is_named(cell):
    assert "`[1].cell` is wrong" in run("rows()", rows=lambda: [0, {"cell": cell}]).error.message


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda: ["x" * 10**5] * 10**6,
        lambda: [[[None] * 10**4] * 10**4] * 10**4,
        lambda: Box(inside=[[[None] * 10**4] * 10**4] * 10**4),
        lambda: range(10**12),
    ],
)
def test_a_result_is_bounded_before_it_is_copied(make, inline):
    report = run("big()", tidegate.Limits(value_size=1 << 20), big=tidegate.Tool(make, inline=inline))
    assert (report.status, report.error.limit) == ("limit", "value_size")


def test_a_report_keeps_a_value_that_its_json_cannot():
    report = run("[float('inf')]")
    assert (report.status, report.value, report.error) == ("completed", [float("inf")], None)
    assert "`value[0]`" in report.to_dict()["error"]["message"]
