import asyncio
import contextvars
import threading

import pytest

import tidegate

ANY_TOOL = tidegate.Policy().allow("tool.invoke")


def test_thousands_of_runs_wait_with_no_thread_each():
    count, threads = 3000, []

    async def main():
        arrived, everyone = [], asyncio.Event()

        async def meet():
            arrived.append(1)
            if len(arrived) == count:
                threads.append(threading.active_count())
                everyone.set()
            await everyone.wait()

        runtime = tidegate.Runtime(policy=ANY_TOOL, tools={"meet": meet}, limits=tidegate.Limits(time=300))
        return await asyncio.gather(*[runtime.run_async("meet()") for _ in range(count)])

    assert {report.status for report in asyncio.run(main())} == {"completed"}
    assert threads[0] < 100


def test_every_callback_of_an_awaited_run_has_the_callers_context():
    user, seen = contextvars.ContextVar("user"), []

    def note(*_):
        seen.append(user.get())

    class Noting:
        def check(self, request):
            note()
            return tidegate.allow(read_only=True)

    async def later():
        note()

    async def main():
        tools = {"later": later, "plain": lambda: note(), "inline": tidegate.Tool(lambda: note(), inline=True)}
        runtime = tidegate.Runtime(policy=Noting(), tools=tools)
        user.set("ada")
        report = await runtime.run_async("later()\nplain()\ninline()\nprint()", on_output=note)
        report.raise_for_status()

    asyncio.run(main())
    assert seen == ["ada"] * 7


def test_an_async_listener_is_refused():
    async def audit(event):
        pass

    with pytest.raises(TypeError, match="never awaited"):
        tidegate.Runtime().run("1", on_event=audit)
