# An instruction calls a special method directly, and still deals with whatever that returns.
from collections import namedtuple
from dataclasses import dataclass, field


class Gives:
    def __init__(self, result):
        self.result = result

    def __len__(self):
        return self.result

    def __lt__(self, other):
        return self.result

    def __eq__(self, other):
        return self.result

    def __contains__(self, item):
        return self.result

    def __str__(self):
        return self.result

    def __iter__(self):
        return self.result

    def __repr__(self):
        return "Gives"


class Other:
    def __gt__(self, other):
        return "reflected"


class Three:
    def __index__(self):
        return 3

    def __repr__(self):
        return "Three"


def attempt(work):
    try:
        return work()
    except (TypeError, ValueError, AttributeError) as error:
        return type(error).__name__


for result in (True, False, 0, 2, "", "text", None, [], Gives(0), Gives(1)):
    x = Gives(result)
    print([x < 1, x == 1], x != 1, 1 in x, 1 not in x, "yes" if x < 1 else "no", "yes" if x != 1 else "no", "yes" if 1 not in x else "no", attempt(lambda: str(x)))
for result in (True, 0, 2, -1, "text", Three()):
    print(attempt(lambda: len(Gives(result))), attempt(lambda: list(map(len, [Gives(result)]))))
for result in (True, 0, 2, "text"):
    print(attempt(lambda: not Gives(result)), attempt(lambda: "yes" if Gives(result) else "no"))
for result in (iter("ab"), "ab", (n for n in (1, 2))):
    print(attempt(lambda: [item for item in Gives(result)]))
x = Gives(NotImplemented)
print(x < Other(), "yes" if x < Other() else "no", x == x, x != x, x == 1, attempt(lambda: x < 1))


@dataclass
class Basket:
    owner: str
    items: list = field(default_factory=list)
    tags: set = field(default_factory=set)

    def __post_init__(self):
        self.items.append(self.owner)


print(Basket("a"), Basket("b", ["c"]), Basket(tags={1}, owner="d"), attempt(Basket))
Wide = namedtuple("Wide", [f"f{n}" for n in range(300)], defaults=[0])
Pair = namedtuple("Pair", "self cls")
print(Wide(*range(299)).f298, Wide(*range(299), f299=7)[-1], Pair(cls=1, self=2), attempt(lambda: setattr(Pair(1, 2), "cls", 3)))
