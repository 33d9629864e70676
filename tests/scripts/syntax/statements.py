import asyncio
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass
from enum import Enum


class Colour(Enum):
    RED = 1


@dataclass
class Point:
    x: int
    y: int


def describe(subject):
    match subject:
        case None | True:
            return "constant"
        case Colour.RED | -1 | "red":
            return "value"
        case str(text) | bytes(text) if len(text) > 3:
            return f"long {text}"
        case [Point(0, y) as first, *others]:
            return f"{first} {y} {others}"
        case [first, *_, last]:
            return f"ends {first} {last}"
        case {"kind": "a", "size": int() as size, **rest}:
            return f"sized {size} {rest}"
        case Point(x=x, y=0):
            return f"axis {x}"
        case _:
            return "other"


for subject in [None, 1, Colour.RED, -1.0, "ab", "abcd", [Point(0, 1), 2], deque([1, 2]), range(3), Point(4, 0)]:
    print(describe(subject))
print(describe({"kind": "a", "size": 1, "z": 0}), describe({"kind": "a", "size": ""}))

with (
    nullcontext(1) as a,
    nullcontext((2, 3)) as (b, c),
):
    print(a, b, c)
try:
    with 1:
        pass
except TypeError as error:
    print(error)
try:
    error
except NameError as missing:
    print(missing)


def returns_the_error():
    try:
        raise KeyError(1)
    except KeyError as error:
        return error


print(repr(returns_the_error()), [last := n for n in range(3)], last)


class Session:
    async def __aenter__(self):
        return "open"

    async def __aexit__(self, kind, error, trace):
        print("closing", kind)
        return True


async def count(limit):
    for n in range(limit):
        yield n


async def double(n):
    return n * 2


async def main():
    async with Session() as state:
        async for n in count(5):
            if n == 2:
                break
            print(state, n)
        raise ValueError
    async for _ in count(0):
        pass
    else:
        print("exhausted")
    lazy = (await double(n) async for n in count(3))
    print([n async for n in lazy], {n: await double(n) for n in (1, 2)})


asyncio.run(main())
