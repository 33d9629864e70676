from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from pprint import pformat, pp, pprint


@dataclass
class Job:
    name: str
    steps: list


data = {
    "words": "the quick brown fox jumps over the lazy dog\nand runs away",
    "numbers": list(range(0, 2000, 97)),
    "nested": [{"b": (1,), "a": {1, 2, 3}}, ("x" * 20, ["y" * 15, "z" * 15])],
    "job": Job("build", ["fetch sources", "compile", "test"]),
    "counts": Counter("mississippi river"),
    "ordered": OrderedDict(second=[1, 2, 3], first="value"),
    "groups": defaultdict(list, {"k": ["long enough to wrap"]}),
    "queue": deque(["first item", "second item", "third item"]),
}
pprint(data)
pprint(data, width=40, compact=True)
pp(data, indent=4, width=50)
pprint(data, depth=1)
pprint(data["words"], width=30)
print(pformat({2: 0, "a": 1, 1: 2}), pformat(10**7, underscore_numbers=True))
