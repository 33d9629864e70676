# Arguments for the sweeps. Each sample is built from a world: `clean`, or the labelled `dirty`.
# ruff: noqa: F821 - the host gives `clean` as an input
import array
import ast
import asyncio
import collections
import concurrent.futures
import configparser
import csv
import dataclasses
import datetime
import decimal
import email
import email.message
import enum
import fractions
import gzip
import hashlib
import io
import ipaddress
import itertools
import logging
import pathlib
import random
import re
import string
import struct
import tarfile
import textwrap
import uuid
import xml.etree.ElementTree
import zipfile
import zlib
import zoneinfo


@dataclasses.dataclass(order=True)
class Point:
    x: int
    y: int = 0


class Colour(enum.Enum):
    RED = 0
    GREEN = 1
    BLUE = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Custom:
    """Its special methods are script code, which natives reach by asking."""

    def __init__(self, n):
        self.a = n

    def __repr__(self):
        return f"Custom({self.a})"

    def __eq__(self, other):
        return self.a == 1

    def __lt__(self, other):
        return self.a < 2

    def __hash__(self):
        return self.a

    def __len__(self):
        return self.a

    def __index__(self):
        return self.a

    def __iter__(self):
        return iter(range(self.a))


def grown(empty, items):
    """A container whose shape is labelled, while the reference to it is not."""
    (empty.extend if hasattr(empty, "extend") else empty.update)(items)
    return empty


def written(text):
    buffer = io.StringIO()
    buffer.write(text + "\n")
    buffer.seek(0)
    return buffer


def configured(number):
    parser = configparser.ConfigParser()
    parser.read_string(f"[a]\na = {number}\n")
    return parser


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", text)
    return buffer


def tarred(text):
    info = tarfile.TarInfo("a")
    buffer, info.size = io.BytesIO(), len(text.encode())
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(info, io.BytesIO(text.encode()))
    return io.BytesIO(buffer.getvalue())


def settled(value):
    future = concurrent.futures.Future()
    future.set_result(value)
    return future


async def later(value):
    return value


def doubler(factor):
    return lambda *args, **kwargs: factor * 2


def field(name):
    return lambda w: w[name]


SAMPLES = {name: field(name) for name in clean if not isinstance(clean[name], (list, dict))}
SAMPLES |= {
    "big": lambda w: w["seven"] * 10**25,
    "bytes": lambda w: w["text"].encode(),
    "byte": lambda w: w["letter"].encode(),
    "bytearray": lambda w: grown(bytearray(), w["text"].encode()),
    "numbers": lambda w: list(w["numbers"]),
    "grown_list": lambda w: grown([], w["numbers"]),
    "list_holding": lambda w: [3, w["small"], 1],
    "chosen_list": lambda w: [[3, 1, 2], [2], []][w["which"]],
    "words": lambda w: list(w["words"]),
    "words_holding": lambda w: ["b", w["letter"], "a"],
    "pairs": lambda w: [("b", w["small"]), (w["letter"], 2)],
    "nested": lambda w: [grown([], w["numbers"]), [1]],
    "tuple": lambda w: tuple(w["numbers"]),
    "tuple_holding": lambda w: (w["small"], 2),
    "record": lambda w: dict(w["record"]),
    "grown_dict": lambda w: grown({}, w["record"]),
    "dict_holding": lambda w: {"a": w["letter"], "b": "x"},
    "dict_keyed": lambda w: {w["letter"]: 1, "c": 2},
    "dict_keys": lambda w: grown({}, w["record"]).keys(),
    "dict_values": lambda w: {"a": w["small"]}.values(),
    "dict_items": lambda w: {"a": w["small"]}.items(),
    "set": lambda w: grown(set(), w["numbers"]),
    "set_holding": lambda w: {w["small"], 2},
    "frozenset": lambda w: frozenset(w["numbers"]),
    "range": lambda w: range(w["small"]),
    "slice": lambda w: slice(w["small"], 3),
    "iterator": lambda w: iter(grown([], w["numbers"])),
    "generator": lambda w: (n for n in w["numbers"] + [1]),
    "yielding": lambda w: (n + w["small"] for n in [1, 2]),
    "coroutine": lambda w: later(w["small"]),
    "function": lambda w: doubler(w["small"]),
    "chosen_function": lambda w: [max, min, str][w["which"]],
    "class": lambda w: [int, str, Point][w["which"]],
    "dataclass": lambda w: [Point, Custom, Point][w["which"]],
    "custom": lambda w: Custom(w["small"]),
    "point": lambda w: Point(w["small"]),
    "colour": lambda w: Colour(w["which"]),
    "exception": lambda w: ValueError(w["letter"]),
    "property": lambda w: property(doubler(w["small"])),
    "deque": lambda w: grown(collections.deque(), w["numbers"]),
    "counter": lambda w: grown(collections.Counter(), w["words"]),
    "decimal": lambda w: decimal.Decimal(w["real"]),
    "ratio": lambda w: fractions.Fraction(w["seven"], 2),
    "timedelta": lambda w: datetime.timedelta(hours=w["seven"]),
    "date": lambda w: datetime.date(w["year"], 2, w["small"] + 1),
    "datetime": lambda w: datetime.datetime.fromisoformat(w["stamp"]),
    "zoned": lambda w: datetime.datetime(2024, 6, 1, tzinfo=zoneinfo.ZoneInfo(w["zone"])),
    "time": lambda w: datetime.time.fromisoformat(w["clock"]),
    "timezone": lambda w: datetime.timezone(datetime.timedelta(hours=w["seven"])),
    "zoneinfo": lambda w: zoneinfo.ZoneInfo(w["zone"]),
    "compiled": lambda w: re.compile(w["pattern"]),
    "match": lambda w: re.match(r"(?P<a>\w*)(.)?", w["text"]),
    "hash": lambda w: hashlib.sha256(w["text"].encode()),
    "buffer": lambda w: written(w["text"]),
    "csv_settings": lambda w: csv.reader([], delimiter=",;|"[w["which"]])._settings,
    "csv_reader": lambda w: csv.reader([w["text"], "a,b"]),
    "record_reader": lambda w: csv.DictReader(["a," + w["letter"], w["text"]]),
    "csv_writer": lambda w: csv.writer(io.StringIO(), delimiter=",;|"[w["which"]]),
    "record_writer": lambda w: csv.DictWriter(io.StringIO(), ["a", "b"], restval=w["letter"]),
    "packing": lambda w: "<" + "BHI"[w["which"]] * 2,
    "packer": lambda w: struct.Struct("<" + "BHI"[w["which"]] * 2),
    "path": lambda w: pathlib.Path(w["text"]),
    "byte_strings": lambda w: [w["letter"].encode(), b"b"],
    "bytes_buffer": lambda w: io.BytesIO(w["toml"].encode()),
    "json_buffer": lambda w: io.StringIO(w["json"]),
    "suffix": lambda w: ".x" + w["letter"],
    "absolute": lambda w: "/a/" + w["letter"],
    "character_name": lambda w: ["SNOWMAN", "COMET", ""][w["which"]],
    "mail_date": lambda w: f"Tue, 02 Jan {w['year']} 03:04:05 +0000",
    "time_tuple": lambda w: (w["year"], 1, 2, 3, 4, 5, 0, 1, 0),
    "hexadecimal": lambda w: str(w["small"]) * 32,
    "uuid": lambda w: uuid.UUID(int=w["small"]),
    "flags": lambda w: Access(w["small"]),
    "sections": lambda w: {"a": {"a": w["small"]}},
    "parser": lambda w: configured(w["small"]),
    "section": lambda w: configured(w["small"])["a"],
    "log_record": lambda w: logging.LogRecord("a", 20, "a.py", 1, w["text"], (), None),
    "text_template": lambda w: string.Template(w["letter"] + " $a"),
    "wrapper": lambda w: textwrap.TextWrapper(width=w["small"] + 2),
    "ip4": lambda w: ipaddress.IPv4Address(w["small"]),
    "ip6": lambda w: ipaddress.IPv6Address(w["small"]),
    "net4": lambda w: ipaddress.IPv4Network(f"10.0.{w['small']}.0/30"),
    "net6": lambda w: ipaddress.IPv6Network(f"{w['small']}::/126"),
    "element": lambda w: xml.etree.ElementTree.fromstring(f"<a b='{w['small']}'><a>{w['letter']}</a></a>"),
    "message": lambda w: email.message_from_string(f"a: {w['small']}\n\n{w['text']}"),
    "array": lambda w: array.array("i", w["numbers"]),
    "tree": lambda w: ast.parse(f"'{w['letter']}'\na = {w['small']}"),
    "deflated": lambda w: zlib.compress(w["text"].encode()),
    "gzipped": lambda w: gzip.compress(w["text"].encode()),
    "deflater": lambda w: zlib.compressobj(w["small"])._state,
    "inflater": lambda w: (unpacker := zlib.decompressobj(), unpacker.decompress(b"\x78"))[0]._state,
    "zip_file": lambda w: zipfile.ZipFile(zipped(w["text"])),
    "tar_file": lambda w: tarfile.open(fileobj=tarred(w["text"])),
    "future": lambda w: settled(w["small"]),
    "node_classes": lambda w: {"Expr": (ast.Expr, ("value",)), "Constant": (ast.Constant, ("value",))},
    "method": lambda w: Custom(w["small"]).__len__,
    "tool": lambda w: getattr(tools, "t" + w["letter"]),
}


def knotted(container):
    if isinstance(container, list):
        container.append(container)
    else:
        container["a"] = container
    return container


def nest(depth):
    nested = []
    for _ in range(depth):
        nested = [nested]
    return nested


def doubled(times):
    shared = ()
    for _ in range(times):
        shared = (shared, shared)
    return shared


class Hostile:
    """Empties the call's other arguments whenever it is asked anything, and answers with the wrong type."""

    victims = ()

    def meddle(self, *args):
        for victim in Hostile.victims:
            if isinstance(victim, (list, dict, set, bytearray, collections.deque)):
                victim.clear()
        return 1

    __eq__ = __lt__ = __gt__ = __hash__ = __index__ = __len__ = __call__ = __repr__ = __iter__ = meddle


AWKWARD = {
    "none": lambda: None,
    "minus_one": lambda: -1,
    "zero": lambda: 0,
    "large": lambda: 2**31,
    "largest": lambda: 2**63 - 1,
    "smallest": lambda: -(2**63),
    "beyond": lambda: -(10**400),
    "nan": lambda: float("nan"),
    "infinite": lambda: float("inf"),
    "huge_real": lambda: -1e308,
    "tiny_real": lambda: 5e-324,
    "empty_text": lambda: "",
    "odd_text": lambda: "\U0010ffffİß\0{%\\(",
    "digits_text": lambda: "9" * 40,
    "long_text": lambda: "é(" * 20_000,
    "odd_bytes": lambda: b"\xff\x00\xc3",
    "empty_list": lambda: [],
    "empty_dict": lambda: {},
    "mixed_list": lambda: [None, 2**63 - 1, "é", [], float("nan")],
    "knotted_list": lambda: knotted([]),
    "knotted_dict": lambda: knotted({}),
    "deep": lambda: nest(1500),
    "shared": lambda: doubled(60),
    "endless_range": lambda: range(-(2**63), 2**63 - 1),
    "endless": lambda: itertools.repeat(1),
    "wild_slice": lambda: slice(2**63 - 1, -(2**63), -(2**63)),
    "far_date": lambda: datetime.datetime.max,
    "far_span": lambda: datetime.timedelta.min,
    "far_decimal": lambda: decimal.Decimal("9e999999"),
    "type": lambda: object,
    "hostile": Hostile,
    "hostile_items": lambda: [Hostile(), Hostile(), Hostile()],
}


NOT_PLAIN = re.compile(r"\w\(|<|\.\.\.")


def state(value):
    """The contents of a value whose repr does not show them."""
    if isinstance(value, (io.StringIO, io.BytesIO)) and not value.closed:
        return [value.getvalue(), value.tell()]
    return value.hexdigest() if isinstance(value, type(EMPTY_HASH)) else value


def unfold(value):
    """What can be learnt from a result by using it up."""
    if asyncio.iscoroutine(value):
        return asyncio.run(value)
    if hasattr(type(value), "__next__") and not isinstance(value, (io.StringIO, io.BytesIO)):
        return list(itertools.islice(value, 5))
    return state(value)


EMPTY_HASH = hashlib.md5()
WRAPPERS = (collections.UserDict, collections.UserList)


def shown(value):
    """The value part by part if it is plain data, and otherwise as text."""
    text = repr(value)
    return text if NOT_PLAIN.search(text) or isinstance(value, WRAPPERS) else value


def attempt(call):
    """The exception of a call, or its result followed by its arguments as it left them."""
    arguments = []
    try:
        result = unfold(call(lambda argument: arguments.append(argument) or argument))
    except BaseException as error:
        return [repr(error), "raised"]
    return [shown(result)] + [shown(state(argument)) for argument in arguments]


def fault(function, receiver, names, keyword):
    """Why a call with these samples fails, or None."""
    try:
        arguments = ([receiver()] if receiver else []) + [SAMPLES[name](clean) for name in names]
        keywords = {keyword: arguments.pop()} if keyword else {}
        result = function(*arguments, **keywords)
        if hasattr(result, "__next__") and not isinstance(result, type):
            next(result, None)
    except BaseException as error:
        return str(error)
    return "not implemented" if result is NotImplemented else None


def search(function, receivers, keywords, left_out):
    """Calls that succeed, as (receiver's index, samples, keyword). Each has a sample that no earlier one had there."""
    dice = random.Random(1)
    names = [name for name in SAMPLES if name not in left_out]
    found = []
    for count in range(7):
        used = set()
        wanted = len(found) + (1 if count == 0 else 4 if count < 3 else 2)
        firsts = dice.sample(names, len(names))
        for turn in range(
            [len(receivers), len(names) * min(len(receivers), 2), 300, 300, 100, 20, 20][count]
        ):
            # Arguments are often alike, so each sample is first tried in all places at once.
            alike = turn < len(names) or count == 1
            chosen = (
                [firsts[turn % len(names)]] * count if alike else dice.choices(names + LIKELY * 6, k=count)
            )
            places = set(enumerate(chosen))
            if count and places <= used:
                continue
            index = (turn + turn // len(names)) % len(receivers)
            reason = fault(function, receivers[index], chosen, None)
            if reason is None:
                used |= places
                found.append([index, chosen, None])
            if len(found) == wanted or (
                reason and re.search(r"\) (takes|missing)|expected .*argument", reason)
            ):
                break
    for index, chosen, _ in found[:1]:
        for keyword in keywords:
            for name in LIKELY + names:
                reason = fault(function, receivers[index], chosen + [name], keyword)
                if reason is None:
                    found.append([index, chosen + [name], keyword])
                if reason is None or "keyword" in reason or "multiple values" in reason:
                    break
    return found


LIKELY = ["small", "letter", "text", "numbers", "function", "words", "real", "pattern"]
OPERATORS = """add sub mul truediv floordiv mod pow and or xor neg abs eq lt hash bool len iter next getitem setitem delitem
contains call str repr format int float round iadd ior reversed enter""".split()


def exports(module):
    """The names of a module's callables, each with the members that it has as a class of the prelude's."""
    found = {}
    for name in dir(module):
        value = getattr(module, name, None)
        if callable(value) and not name.startswith("_"):
            found[name] = members(value) if isinstance(value, type) else []
    return found


def members(cls):
    def is_python(value):
        return isinstance(value, (property, classmethod, staticmethod, type(unfold)))

    own = [
        name
        for base in cls.__mro__
        for name, value in getattr(base, "__dict__", {}).items()
        if is_python(value)
    ]
    return sorted({name for name in own if not name.startswith("_") or name.strip("_") in OPERATORS})


def member(name):
    def use(receiver, *args, **kwargs):
        value = getattr(receiver, name)
        if callable(value):
            return value(*args, **kwargs)
        if args or kwargs:
            raise TypeError(f"{name}() takes no arguments")
        return value

    return use


def instances(class_name):
    """The samples that are instances of a class."""
    fits = []
    for name, sample in SAMPLES.items():
        kinds = type(sample(clean)).__mro__
        if any(kind.__name__ == class_name for kind in kinds):
            fits.append(name)
    return fits


def provoke(call):
    """Make a call, and use whatever comes of it."""
    Hostile.victims = []
    try:
        repr(unfold(call(lambda argument: Hostile.victims.append(argument) or argument)))
    except BaseException as error:
        if "can't call an object's own special methods" in repr(error):
            print("lacks a task")
