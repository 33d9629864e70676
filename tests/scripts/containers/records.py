import copy
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, field, fields, replace
from types import MappingProxyType, SimpleNamespace
from typing import ClassVar, Generic, NamedTuple, Optional, Protocol, TypedDict, TypeVar, runtime_checkable


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


@dataclass(order=True, frozen=True)
class Version:
    major: int
    minor: int = 0
    note: str = field(default="", compare=False, repr=False)


@dataclass
class Package:
    made: ClassVar[int] = 0
    name: str
    version: Version
    scale: InitVar[int] = 1
    tags: list[str] = field(default_factory=list)
    size: int = field(init=False)
    _: KW_ONLY
    owner: Optional[str] = None

    def __post_init__(self, scale):
        self.size = len(self.name) * scale


@dataclass
class Plugin(Package):
    host: str = "core"


package = Package("tide", Version(1, 2), 3, owner="me")
print(
    package,
    Plugin("p", Version(0)),
    asdict(package),
    astuple(package),
    [f.name for f in fields(Plugin)],
    sep="\n",
)
print(
    sorted([Version(2), Version(1, 5)]),
    {Version(1, 0, "a"), Version(1, 0, "b")},
    replace(Version(1), minor=4),
    fields(Version)[0].type,
)
attempt(lambda: setattr(Version(1), "major", 2))
attempt(lambda: Package())
attempt(lambda: Version(1, 2, 3, 4))
attempt(lambda: hash(package))
attempt(lambda: package < package)
twin, shallow = copy.deepcopy(package), copy.copy(package)
print(
    twin == package, twin.tags is package.tags, shallow.tags is package.tags, twin.version == package.version
)
loop = [{"k": (1, [2])}]
loop += [loop, loop[0]]
twin = copy.deepcopy(loop)
print(twin[1] is twin, twin[2] is twin[0], twin[0]["k"][1] is loop[0]["k"][1], twin[0])
match Version(3, 1):
    case Version(major, minor=1):
        print("matched", major)


class Row(NamedTuple):
    key: str
    count: int = 1

    def doubled(self):
        return self._replace(count=self.count * 2)


class Options(TypedDict, total=False):
    depth: int


@runtime_checkable
class Doubles(Protocol):
    def doubled(self): ...


T = TypeVar("T")


class Box(Generic[T]):
    def __init__(self, item):
        self.item = item


print(
    Row("a").doubled(),
    Row._field_defaults,
    copy.deepcopy(Row("b")),
    Options(depth=1),
    Options.__optional_keys__,
)
print(isinstance(Row("a"), Doubles), isinstance(1, Doubles), Box[int](2).item, Optional[int], T)
space = SimpleNamespace(a=1)
space.b = [2]
view = MappingProxyType({"k": 1})
print(space, vars(space), space == copy.deepcopy(space), view, dict(view), view.get("z"), repr(view))
space.__dict__.update(c=3)
vars(space)["d"] = vars(space).pop("a")
print(space, type(vars(space)), copy.deepcopy(vars(space)), {**space.__dict__})
