def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import collections, csv, enum, io, typing
from dataclasses import KW_ONLY, InitVar, dataclass, field, fields, make_dataclass


@dataclass(frozen=True)
class Frozen:
    a: int = 1


@dataclass
class Thawed:
    a: int = 1


def derived(base, namespace={}, **options):
    return lambda: dataclass(type("C", (base,), namespace), **options).__name__


def with_default(default):
    return lambda: make_dataclass("C", [("a", object, default)]).__name__


show(derived(Frozen), derived(Thawed, frozen=True), derived(Frozen, frozen=True), derived(object, {"__ge__": max}, order=True))
show(derived(object, {"__setattr__": max}, frozen=True), derived(object, {"__hash__": max}, unsafe_hash=True))
show(*map(with_default, (Thawed(), Frozen(), bytearray(), collections.deque(), ([],), collections.UserList())))
show(lambda: make_dataclass("C", ["a", "a"]), lambda: make_dataclass("C", [("a",)]), lambda: make_dataclass("C", [("a", KW_ONLY), ("b", KW_ONLY)]))
show(lambda: make_dataclass("C", [("a", InitVar[int], field(default_factory=int))]), lambda: hash(Thawed()))
show(lambda: hash(dataclass(type("C", (Thawed,), {}), unsafe_hash=True)()) == hash((1,)), lambda: Frozen.__dataclass_params__.frozen)
show(lambda: fields(make_dataclass("C", [("a", typing.ClassVar[int], 2)], bases=(Thawed,))))


def enumeration(base=enum.Enum, **body):
    return lambda: list(base("E", body))


show(enumeration(_odd_=1), enumeration(mro=1), enumeration(enum.StrEnum, A=1), enumeration(_order_="B A", A=1, B=2))
show(enumeration(A=enum.nonmember(1), B=enum.member(len)), enumeration(A=(enum.auto(), "x"), B=(enum.auto(), "y")), lambda: enum.Enum("E", "A A"))
show(lambda: enum.Enum("E", {"A": (1, 2)})(1, 2), lambda: enum.Enum("E", "A B", type=int).B + 1, lambda: 1 in enum.Flag("F", "A").A)


class Lenient(enum.Enum):
    _ignore_ = ["scratch"]
    scratch = 5
    A = 1

    @classmethod
    def _missing_(cls, value):
        return value


@dataclass
class Legs:
    legs: int


class Animal(Legs, enum.Enum):
    DOG = 4


show(lambda: list(Lenient), lambda: Lenient(2), lambda: Animal.DOG.legs, lambda: collections.namedtuple("a b", "x"))


class Partial(csv.Dialect):
    delimiter = ";"


for options in ({"delimiter": "\n"}, {"delimiter": '"'}, {"escapechar": ","}, {"lineterminator": 4}, {"quoting": 9}, {"dialect": Partial}):
    show(lambda: csv.writer(io.StringIO(), **options).dialect.delimiter)
show(Partial, lambda: csv.register_dialect(1), lambda: csv.field_size_limit("9"))
