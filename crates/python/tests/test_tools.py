import asyncio
import contextvars
import dataclasses
import functools
import threading
from typing import Annotated, Literal

import pydantic
import pytest

import tidegate

OPEN = tidegate.Policy.from_toml(
    "version = 1\n[[allow]]\ncapability = ['tool.invoke', 'agent.call']\nread_only = true"
)
GATHER = "import asyncio\nawait asyncio.gather(*[meet(n) for n in range(5)])"


def run(code, **tools):
    return tidegate.Runtime(policy=OPEN, tools=tools).run(code)


@dataclasses.dataclass
class Address:
    host: str
    port: int = 25


class Person(pydantic.BaseModel):
    name: str


class Team(pydantic.BaseModel):
    people: list[Person]


def send(
    to: list[Address], team: Team | None = None, tone: Annotated[Literal["a", "b"], "How."] = "a"
) -> str:
    """Sends it."""
    return f"{to[0].port} {team and team.people[0].name} {tone}"


def test_signatures_and_docstrings_describe_a_tool():
    prompt = tidegate.Runtime(policy=OPEN, tools={"send": send}).prompt()
    assert all(words in prompt for words in ["def send(", "Sends it.", "How.", "-> str"])


def test_arguments_are_checked_and_built():
    assert run("send([{'host': 'h'}], {'people': [{'name': 'Ada'}]})", send=send).value == "25 Ada a"
    for call, words in [
        ("send([{'host': 1}])", "`to[0].host` must be a string"),
        ("send([], {'people': [{}]})", "`team.people[0].name` is required"),
        ("send([], tone='c')", "`tone` must be one of"),
        ("send([], bcc=1)", "`bcc` is not accepted"),
    ]:
        assert words in run(call, send=send).error.message


@pytest.mark.parametrize("inline", [False, True])
def test_failures_are_tool_errors(inline):
    def fail(how):
        if how == "own":
            raise tidegate.ToolError("just this")
        return {}["k"] if how == "bug" else object()

    errors = [
        run(f"f({how!r})", f=tidegate.Tool(fail, inline=inline)).error for how in ["own", "bug", "data"]
    ]
    assert {error.type for error in errors} == {"ToolError"}
    assert [error.message[:19] for error in errors] == ["just this", "KeyError: 'k'", "TypeError: a object"]


def test_what_a_partial_binds_is_out_of_a_scripts_reach():
    def query(text, tenant, **more):
        return tenant

    bound = functools.partial(query, tenant="ours")
    assert run("q('x')", q=bound).value == "ours"
    assert run("q('x', tenant='theirs')", q=bound).status == "failed"
    assert "tenant" not in tidegate.Runtime(policy=OPEN, tools={"q": bound}).prompt()


def test_plain_functions_overlap():
    barrier = threading.Barrier(5, timeout=20)
    assert run(GATHER, meet=lambda n: [barrier.wait(), n][1]).value == [0, 1, 2, 3, 4]


def test_async_functions_overlap_on_the_callers_loop():
    async def main():
        loop, arrived, everyone = asyncio.get_running_loop(), [], asyncio.Event()

        async def meet(n: int) -> bool:
            arrived.append(n)
            if len(arrived) == 5:
                everyone.set()
            await everyone.wait()
            return asyncio.get_running_loop() is loop

        return await tidegate.Runtime(policy=OPEN, tools={"meet": meet}).run_async(GATHER)

    assert asyncio.run(main()).value == [True] * 5


def test_every_kind_of_tool_sees_the_callers_context():
    user = contextvars.ContextVar("user")

    async def later():
        return user.get()

    tools = {"a": lambda: user.get(), "b": later, "c": tidegate.Tool(lambda: user.get(), inline=True)}
    runtime = tidegate.Runtime(policy=OPEN, tools=tools)
    user.set("ada")
    assert runtime.run("[a(), b(), c()]").value == ["ada"] * 3
    assert asyncio.run(runtime.run_async("[a(), b(), c()]")).value == ["ada"] * 3


def test_a_timeout_reaches_plain_and_async_functions():
    told = threading.Semaphore(0)

    def plain(call: tidegate.ToolCall):
        if call.wait(60):
            told.release()

    async def awaiting():
        try:
            await asyncio.sleep(60)
        finally:
            told.release()

    for function in (plain, awaiting):
        assert "timed out" in run("slow()", slow=tidegate.Tool(function, timeout=0.3)).error.message
        assert told.acquire(timeout=20)


def test_an_agent_takes_any_payload_and_knows_its_call():
    def critic(text, call: tidegate.ToolCall):
        return [text, call.tenant, call.answer_schema]

    runtime = tidegate.Runtime(policy=OPEN, agents={"critic": critic}).for_tenant("acme")
    assert runtime.run("agents.critic(text='a')").value == ["a", "acme", None]
    assert runtime.run("agent_call('critic', 'b', {'type': 'array'})").value == [
        "b",
        "acme",
        {"type": "array"},
    ]


def test_a_tool_can_run_a_script_itself():
    inner = tidegate.Runtime(policy=OPEN, tools={"one": lambda: 1})
    nested = tidegate.Tool(lambda: inner.run("one()").value, inline=True)
    assert run("nested() + one()", nested=nested, one=lambda: 1).value == 2
