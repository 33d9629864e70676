def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import collections, configparser, contextlib, copy, csv, functools, io, operator, os, pprint, traceback
from collections import abc


class Lower(collections.OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)


class Folded(collections.Counter):
    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)


class Shouting(csv.DictWriter):
    def writerow(self, row):
        return super().writerow({key: value.upper() for key, value in row.items()})


class Doubled(configparser.BasicInterpolation):
    def before_get(self, parser, section, option, value, defaults):
        return super().before_get(parser, section, option, value, defaults) * 2


class Rules:
    key = operator.itemgetter(0)
    order = functools.cmp_to_key(operator.sub)

    @functools.singledispatchmethod
    def kind(self, value):
        return "other"

    @kind.register(int | float)
    def _(self, value):
        return "number"


lower = Lower(A=1)
lower.update(B=2), lower.setdefault("C", 3)
out, parser = io.StringIO(), configparser.ConfigParser(interpolation=Doubled())
Shouting(out, ["a"]).writeheader()
parser.read_string("[s]\na = x\nb = %(a)s.")
print(list(lower), Folded("AB"), repr(out.getvalue()), parser["s"]["b"], isinstance(parser, abc.Mapping), parser["s"] == {"a": "xx", "b": "x.x."})
print(Rules().key("ab"), sorted([2, 1], key=Rules().order), Rules().kind(1.5), Rules().kind(""))
for kind in (collections.OrderedDict(), collections.defaultdict(int), collections.ChainMap(), collections.UserDict()):
    print(type({"a": 1} | kind).__name__, end=" ")
items = collections.UserList([1])
print(type([0] + items).__name__, type(2 * items).__name__, items >= [1], isinstance(collections.UserDict(), abc.Hashable))
match items:
    case [only]:
        print(only)

values = [[], (), "", bytearray(), {}, {}.keys(), {}.values(), set(), range(1), iter([]), (x for x in []), len, Rules, 1, items]
for interface in (abc.Hashable, abc.Iterable, abc.Iterator, abc.Reversible, abc.Generator, abc.Sized, abc.Callable, abc.Collection,
                  abc.Sequence, abc.MutableSequence, abc.Set, abc.Mapping, abc.MappingView):
    print(interface.__name__, "".join(str(+isinstance(value, interface)) for value in values), end=" ")
    show(lambda: type("Empty", (interface,), {})() and None)
print(isinstance(out, contextlib.AbstractContextManager), isinstance(type("P", (), {"__fspath__": str})(), os.PathLike))


class Connection:
    def __init__(self):
        self.name, self.socket = ["db"], "open"

    def __getstate__(self):
        return {"name": self.name}

    def __setstate__(self, state):
        self.name, self.socket = state["name"], "fresh"


class Made:
    def __reduce__(self):
        return list, ("ab",)


error, pair = OSError(2, "gone", "a.txt"), (1, "a")
error.add_note("a note")
print(vars(copy.deepcopy(Connection())), copy.copy(Made()), copy.deepcopy(pair) is pair, copy.copy(error) is error, copy.deepcopy(error))
print(traceback.format_exception_only(error)[1:], traceback.format_exception_only(csv.Error("x"))[0][-13:])
try:
    with contextlib.ExitStack() as stack:
        stack.callback(lambda: [][0])
        stack.callback(lambda: {}["k"])
        1 / 0
except IndexError as last:
    print(repr(last.__context__), type(last.__context__.__context__).__name__)
with contextlib.suppress(KeyError):
    raise ExceptionGroup("g", [KeyError()])
knot = []
knot.append(knot)
print(pprint.isrecursive(knot), pprint.isreadable([1, {"a": len}]), pprint.isreadable({"a": (1,)}))
pprint.pprint([bytearray(b"0123456789" * 5), type("Tags", (set,), {})(map(str, range(1000, 1008)))], width=36)
pprint.pprint(b"0123456789" * 5, width=30)
