"""Prints a script of generated cases, one line of output each, for CPython and Tidegate to agree on.

Usage: generate.py TOPIC SEED COUNT

A topic is a module in `topics/` with `SETUP`, the source that the cases need, and `case(rng)`, which gives
one expression, on the last line after any statements that it needs.
"""

import importlib
import random
import sys

# Tidegate words its errors as CPython 3.11 does. Under another version only their classes are compared.
ERROR = (
    "type(error).__name__, ascii(str(error))" if sys.version_info[:2] == (3, 11) else "type(error).__base__"
)

CHECK = f"""
def check(case):
    try:
        print(ascii(case()))
    except Exception as error:
        print({ERROR})
"""


def main():
    name, seed, count = sys.argv[1:]
    topic = importlib.import_module(f"topics.{name}")
    rng = random.Random(int(seed))
    print(topic.SETUP, CHECK, sep="\n")
    for _ in range(int(count)):
        *statements, expression = topic.case(rng).split("\n")
        print(*statements, f"check(lambda: {expression})", sep="\n")


if __name__ == "__main__":
    main()
