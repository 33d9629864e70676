"""The wheel beside pydantic-monty, in one process: a fresh run, and a call of a Python tool.

pip install . pydantic-monty && python benches/python_host.py
"""

import statistics
import time
from collections.abc import Callable

import pydantic_monty

import tidegate

CALLS = 1000
LOOP = f"for _ in range({CALLS}):\n    noop()"


def noop() -> None:
    pass


def microseconds(work: Callable[[], object], repeats: int, share: int = 1) -> float:
    """The median over seven batches."""
    batches = []
    for _ in range(7):
        began = time.perf_counter()
        for _ in range(repeats):
            work()
        batches.append((time.perf_counter() - began) / repeats / share * 1e6)
    return statistics.median(batches)


def ours(code: str, inline: bool = False) -> Callable[[], object]:
    tools = {"noop": tidegate.Tool(noop, read_only=True, inline=inline)}
    runtime = tidegate.Runtime(policy=tidegate.Policy().allow("tool.invoke"), tools=tools)
    return lambda: runtime.run(code).raise_for_status().value


def main() -> None:
    with pydantic_monty.Monty() as pool:

        def theirs(code: str) -> Callable[[], object]:
            def run() -> object:
                with pool.checkout() as session:
                    return session.feed_run(code, external_lookup={"noop": noop})

            return run

        monty_call = microseconds(theirs(LOOP), 2, CALLS)
        rows = [
            ("a fresh run of 1 + 2", microseconds(ours("1 + 2"), 2000), microseconds(theirs("1 + 2"), 300)),
            ("a call of a Python tool", microseconds(ours(LOOP), 5, CALLS), monty_call),
            ("the same, inline", microseconds(ours(LOOP, inline=True), 5, CALLS), monty_call),
        ]
    print(f"{'':24} {'tidegate':>11} {'monty':>11}")
    for name, own, other in rows:
        print(f"{name:24} {own:8.1f} µs {other:8.1f} µs {other / own:6.1f}x")


if __name__ == "__main__":
    main()
