# Cases on both sides of each shortcut that the interpreter takes.
from dataclasses import dataclass, field


def attempt(action):
    try:
        print(action())
    except (TypeError, AttributeError, OverflowError) as error:
        print(type(error).__name__, error)


def mix(a, b=2, /, c=3, *, d, e=5):
    return a, b, c, d, e


class Box:
    size = 1

    def __init__(self, width, height=1):
        self.width, self.height = width, height

    def grown(self, by=1, both=False):
        return Box(height=self.height + by * both, width=self.width + by)

    @property
    def area(self):
        return self.width * self.height

    def __add__(self, other):
        print("add")
        return Box(self.width + other.width) if isinstance(other, Box) else NotImplemented


class Mirror:
    def __radd__(self, other):
        return "reflected"


@dataclass
class Row:
    self: int
    tags: tuple = ()
    late: int = field(default=7, kw_only=True)


for _ in range(3):
    for action in [
        lambda: mix(1, e=0, d=4), lambda: mix(1, 2, d=4, c=9), lambda: mix(1, c=1), lambda: mix(1, b=1, d=2),
        lambda: mix(1, 2, 3, c=1, d=2), lambda: mix(1, d=1, z=2), lambda: Box(2).grown(both=True, by=3).area,
        lambda: Box(height=2), lambda: (Box(1) + Box(2)).area, lambda: Box(1) + Mirror(), lambda: Box(1) + 1,
        lambda: Row(late=1, self=2), lambda: Row(1, (2,)), lambda: Row(), lambda: Row(1, 2, 3), lambda: Row(1, what=2),
        lambda: setattr(Box(1), "area", 2), lambda: [x**2 for x in (1.5, -3.0, 3)], lambda: [x**0.5 for x in (2, 0.0, 6.25)],
    ]:
        attempt(action)
    Box.size += 1
    print(Box(1).size)
Box.area = property(lambda self: "replaced")
print(Box(1).area)

nan = float("nan")
print((1, "a") < (1, "b"), (1, 2.5) > (1, 2), (nan,) == (nan,), (1, 2) < (1, 2, 0), "é" > "z", "" < "a", (0.0,) == (-0.0,))
print({(1, "a"): 1}[(1.0, "a")], (True, "a") in {(1, "a")}, min(3, True, 1), max(1, 2.0, 2), min(4, 2, 9))
print([word == word[:-1] + "x" for word in ("x", "ab", "abcdx", "abcdefghi", "a" * 16 + "x")])
print([(seq[1:], seq[-2:], seq[:-9], seq[3:1], seq[True:9]) for seq in ("abcd", "äbcd", [1, 2, 3], (1, 2, 3))])
print([text.strip(" é") for text in ("éa ", " a", "é", "")], "\u00a0a\x1c ".strip(), "a\u2003b c".split())
print([n for n in range(10, 0, -4)], [n for n in range(2**63 - 3, 2**63 - 1, 5)], [n for n in range(0, 0, 2)])
