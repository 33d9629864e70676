"""A tool gets what it declares, and the policy judges the same."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import functools
import sqlite3
import uuid
from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict

import pydantic
import pytest
from pydantic import BaseModel, Field
from typing_extensions import Unpack

import tidegate

OPEN = tidegate.Policy.from_toml("version = 1\n[[allow]]\ncapability = 'tool.invoke'\nread_only = true")


def run(code, **tools):
    return tidegate.Runtime(policy=OPEN, tools=tools).run(code)


def taking(hint):
    def tool(x):
        return repr(x)

    tool.__annotations__ = {"x": hint}
    return tool


class Size(enum.IntEnum):
    SMALL = 1


class Point(TypedDict):
    day: datetime.date


@dataclasses.dataclass
class Trip:
    stops: list[Point]


class Card(BaseModel, strict=True):
    kind: Literal["card"]
    until: datetime.date


class Cash(BaseModel):
    kind: Literal["cash"]


DAY = datetime.date(2024, 1, 2)


@pytest.mark.parametrize(
    ("hint", "good", "built", "bad"),
    [
        (decimal.Decimal, "'1.50'", decimal.Decimal("1.50"), "'lots'"),
        (uuid.UUID, repr("0" * 32), uuid.UUID(int=0), "'nonsense'"),
        (Annotated[int, Field(le=5)], "5", 5, "9"),
        (Annotated[list[int], pydantic.BeforeValidator(str.split)], "'1 2'", [1, 2], "'a'"),
        (int, "4 / 2", 2, "'2'"),
        (bytes, "b'\\xff'", b"\xff", "1"),
        (dict[Size, str], "{1: 'a'}", {Size.SMALL: "a"}, "{2: 'a'}"),
        (tuple[int, set[str]], "(1, ['a'])", (1, {"a"}), "(1,)"),
        (Iterable[datetime.date], "['2024-01-02']", [DAY], "['x']"),
        (Annotated[str, Field(pattern=r"^\w+$")], "'é'", "é", "'a b'"),
        (Trip, "{'stops': [{'day': '2024-01-02'}]}", Trip([{"day": DAY}]), "{'stops': [], 'stpos': 1}"),
        (
            Card | Cash,
            "{'kind': 'card', 'until': '2024-01-02'}",
            Card(kind="card", until=DAY),
            "{'kind': 'card'}",
        ),
    ],
)
def test_an_argument_is_built_or_refused_by_name(hint, good, built, bad):
    assert run(f"f({good})", f=taking(hint)).value == repr(built)
    error = run(f"f({bad})", f=taking(hint)).error
    assert error.type == "TypeError" and "f(): `x" in error.message


def test_every_kind_of_parameter_binds():
    def mixed(a: int = 1, b: int = 2, /, _c: int = Field(3, le=5), *, copy: Size = Size.SMALL, **more: Size):
        return repr((a, b, _c, copy, more))

    def total(first: int, *rest: int):
        return first + sum(rest)

    def spread(sender: Annotated[str, Field(alias="from")], **point: Unpack[Point]):
        return [sender, point["day"].year]

    assert run("f(b=5, z=1)", f=mixed).value == repr((1, 5, 3, Size.SMALL, {"z": Size.SMALL}))
    assert "takes 3 positional" in run("f(1, 2, 3, 1)", f=mixed).error.message
    assert run("f(1, rest=[2, 3])", f=total).value == 6
    assert run("f(from_='a', day='2024-01-02')", f=spread).value == ["a", 2024]
    assert run("f('x')", f=functools.partial(lambda tenant, text: text, tenant="ours")).value == "x"


def test_a_class_defined_beside_its_tool_is_found():
    class Local(BaseModel):
        n: int

    def tool(x: Local) -> Local:
        return Local(n=x.n + 1)

    report = tidegate.Runtime(policy=OPEN, tools={"f": tool}).run("f({'n': 1})")
    assert report.value == {"n": 2}


class Order(BaseModel):
    order_id: int = Field(alias="orderId")
    price: decimal.Decimal
    when: datetime.date
    note: str = None
    internal: str = Field("x", exclude=True)

    @pydantic.computed_field
    def double(self) -> decimal.Decimal:
        return self.price * 2

    @pydantic.field_serializer("when")
    def year(self, when):
        return when.year


def test_a_valid_result_fits_its_own_schema_and_a_wrong_one_does_not():
    def order() -> list[Order]:
        return [Order(orderId=1, price=decimal.Decimal("1E+2"), when=DAY)]

    def stamp() -> Annotated[datetime.date, pydantic.PlainSerializer(lambda day: day.year, int)]:
        return DAY

    def wrong() -> int:
        return "three"

    expected = {"order_id": 1, "price": "1E+2", "when": 2024, "note": None, "double": "2E+2"}
    assert run("order(), stamp()", order=order, stamp=stamp).value == [[expected], 2024]
    assert "doesn't fit" in run("wrong()", wrong=wrong).error.message


class Mail(BaseModel, str_strip_whitespace=True, str_to_lower=True):
    to: str = Field(exclude=True)
    key: pydantic.SecretStr


def test_the_policy_and_the_approver_see_what_the_tool_gets_through_a_restart(tmp_path):
    seen, got = [], []

    class Asks:
        def check(self, request):
            seen.append(dict(request.arguments))
            return tidegate.ask("why not")

    def pay(
        mail: Mail, cents: Annotated[int, pydantic.AfterValidator(lambda n: n * 100)], fee: decimal.Decimal
    ):
        got.append((mail.to, cents, fee))

    def runtime():
        return tidegate.Runtime(policy=Asks(), tools={"pay": pay}, state=tmp_path)

    call = "pay({'to': ' ADA ', 'key': 'k', 'ignored': 1}, 5, '1.50')"
    waiting = runtime().run(f"{call}\n{call}", suspend_on_ask=True)
    expected = {"mail": {"to": "ada", "key": "k"}, "cents": 500, "fee": 1.5}
    assert waiting.question.arguments == expected
    assert runtime().resume(waiting.run_id, True).status == "suspended"
    assert runtime().resume(waiting.run_id, True).status == "completed"
    assert got == [("ada", 500, decimal.Decimal("1.50"))] * 2
    assert all(arguments == expected for arguments in seen)
    assert tidegate.Runtime(state=tmp_path).replay(waiting.run_id).status == "completed"


def test_an_approval_is_void_if_the_arguments_now_come_to_something_else(tmp_path):
    def runtime(rate):
        tool = taking(Annotated[int, pydantic.AfterValidator(lambda n: n * rate)])
        policy = tidegate.Policy.from_toml("version = 1\n[[ask]]\ncapability = 'tool.invoke'")
        return tidegate.Runtime(policy=policy, tools={"pay": tool}, state=tmp_path)

    assert runtime(2).run("pay(x=[])", suspend_on_ask=True).status == "failed"
    waiting = runtime(2).run("pay(5)", suspend_on_ask=True)
    assert "no longer come to what was judged" in runtime(3).resume(waiting.run_id, True).error.message


def test_what_cannot_be_served_is_refused_when_it_is_registered():
    for hint in (sqlite3.Connection, "Unheard"):
        with pytest.raises(TypeError, match="the parameter 'x' of the tool 'f'"):
            run("", f=taking(hint))
    with pytest.raises(tidegate.Error, match=r"tools\.app\.read_file"):
        run("", read_file=lambda: 1)

    def query(text: str, database: sqlite3.Connection | None = None):
        return text

    with pytest.warns(RuntimeWarning, match="scripts can't set it"):
        assert "`database` is not accepted" in run("f('a', database=1)", f=query).error.message


def test_a_tool_can_be_made_from_a_schema():
    async def forward(arguments, call):
        return [arguments, call.tenant]

    schema = {"type": "object", "properties": {"to": {"type": "string"}, "call": {}}, "required": ["to"]}
    tool = tidegate.Tool.from_schema(schema, forward, description="Sends.")
    assert run("send('ada', call=1)", send=tool).value == [{"to": "ada", "call": 1}, ""]
    assert "`to` must be a string" in run("send(1)", send=tool).error.message


class Pub(BaseModel):
    name: str


class Priv(Pub):
    pw: str


class Shy(Priv):
    def model_dump(self, **options):
        return {**super().model_dump(**options), "pw": "***"}


class Tree(TypedDict):
    owner: Pub
    below: list[Tree]


@dataclasses.dataclass
class Row:
    name: str


@dataclasses.dataclass
class WideRow(Row):
    pw: str


PRIV, ALL, FEW = Priv(name="a", pw="s"), {"name": "a", "pw": "s"}, {"name": "a"}


@pytest.mark.parametrize(
    ("hint", "result", "expected"),
    [
        (Pub, PRIV, FEW),
        (list[Pub], (PRIV, ALL, WideRow("a", "s")), [FEW] * 3),
        (dict[int, Pub | None], {1: PRIV, 2: None}, {"1": FEW, "2": None}),
        (tuple[Pub, Priv], (PRIV, PRIV), [FEW, ALL]),
        (list[Pub | Priv], [PRIV, ALL, FEW], [ALL, ALL, FEW]),
        (list[Pub | Point], [PRIV, ALL], [FEW, FEW]),
        (Row, WideRow("a", "s"), FEW),
        (
            Tree,
            {"owner": PRIV, "below": [{"owner": ALL, "below": [], "pw": "s"}]},
            {"owner": FEW, "below": [{"owner": FEW, "below": []}]},
        ),
        (list[Shy], [Shy(**ALL)], [{"name": "a", "pw": "***"}]),
        (list[pydantic.SerializeAsAny[Pub]], [PRIV], [ALL]),
        (list, [PRIV], [ALL]),
        (None, [PRIV], [ALL]),
    ],
)
def test_a_result_has_only_the_fields_that_its_annotation_declares(hint, result, expected):
    def plain():
        return result

    async def labelled():
        return tidegate.Labelled(result, "private")

    plain.__annotations__ = labelled.__annotations__ = {"return": hint} if hint else {}
    assert run("f(), g()", f=plain, g=labelled).value == [expected] * 2


def test_star_args_beside_star_kwargs_is_filled_only_if_it_has_a_type():
    def tool(*args, **kwargs):
        return [args, kwargs]

    def typed(*args: int, **kwargs):
        return [args, kwargs]

    assert run("f(args=[3], more=4), f()", f=tool).value == [[[], {"args": [3], "more": 4}], [[], {}]]
    assert run("f(args=[3], more=4)", f=typed).value == [[3], {"more": 4}]


@pytest.mark.parametrize("settings", [{}, {"populate_by_name": True}, {"extra": "forbid"}])
def test_a_field_is_taken_by_its_alias_or_its_name_and_judged_by_its_alias(settings):
    class Letter(BaseModel, **settings):
        sender: str = Field(alias="from")
        reply_to: Pub | None = Field(None, alias="replyTo")

    def echo(letter: Letter) -> Letter:
        return letter

    seen = []

    class Sees:
        def check(self, request):
            seen.append(request.arguments["letter"])
            return tidegate.allow(accepts_untrusted=["letter"], bounded_target=True)

    runtime = tidegate.Runtime(policy=[OPEN, Sees()], tools={"f": echo})
    letter = {"from": "a", "replyTo": FEW}
    assert runtime.run(f"f(f({letter}))").value == {"sender": "a", "reply_to": FEW}
    assert seen == [letter] * 2
    assert "letter.from" in runtime.run("f({})").error.message
    assert "letter.sender" in runtime.run("f({'sender': 1})").error.message
