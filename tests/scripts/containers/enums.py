import json
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum, auto, unique


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Color(Enum):
    RED = auto()
    GREEN = 5
    BLUE = auto()
    CRIMSON = 1

    @property
    def label(self):
        return self.name.title()

    @classmethod
    def _missing_(cls, value):
        return cls.__members__.get(str(value).upper())


class Level(IntEnum):
    LOW = 1
    HIGH = 2


class Mode(StrEnum):
    FAST = auto()


class State(str, Enum):
    OPEN = "open"


class Planet(Enum):
    EARTH = (6, 2)

    def __init__(self, mass, radius):
        self.density = mass / radius


class Access(Flag):
    READ = auto()
    WRITE = auto()
    BOTH = READ | WRITE
    RUN = auto()


class Bits(IntFlag):
    A = 1
    B = 2


print(
    list(Color),
    len(Color),
    Color(5),
    Color["BLUE"].value,
    Color("red").label,
    Color.CRIMSON is Color.RED,
    Color.RED in Color,
)
print(
    Color,
    list(reversed(Level)),
    list(Color.__members__),
    {Color.RED: 1}[Color(1)],
    Color.RED == 1,
    f"{Color.RED:>10}",
)
for member in (Level.HIGH, Mode.FAST, State.OPEN):
    print(
        member,
        repr(member),
        f"{member}",
        member == member.value,
        json.dumps(member),
        type(member)(member.value) is member,
    )
print(
    Level.LOW + 1,
    max(Level),
    f"{Level.LOW:03d}",
    State.OPEN.upper(),
    {"open": 1}[State.OPEN],
    Planet.EARTH.density,
    Planet((6, 2)),
)
print(
    list(Access),
    Access.READ | Access.RUN,
    Access.BOTH,
    repr(~Access.READ),
    Access.READ in Access.BOTH,
    repr(Access(0)),
    bool(Access(0)),
)
print(repr(Bits.A | 2), Bits.A | Bits.B, list(Enum("Size", "S M")))
attempt(lambda: Color(9))
attempt(lambda: Color["PINK"])
attempt(lambda: Color.RED < Color.BLUE)
attempt(lambda: unique(Color))
match Color(6):
    case Color.BLUE:
        print("blue")
