"""The public names and signatures. After a deliberate change: `INSTA_UPDATE=always pytest`."""

import enum
import functools
import inspect
import os
from pathlib import Path

import tidegate
from tidegate._runtime import ResumeOptions, RunOptions

SNAPSHOT = Path(__file__).with_name("surface.txt")


def describe(name, thing):
    if inspect.isclass(thing):
        yield from describe_class(name, thing)
    elif callable(thing):
        prefix = "async def" if inspect.iscoroutinefunction(thing) else "def"
        yield f"{prefix} {name}{inspect.signature(thing)}"
    elif isinstance(thing, property | functools.cached_property):
        getter = thing.fget if isinstance(thing, property) else thing.func
        yield f"{name}: {getter.__annotations__['return']}"
    else:
        yield name


def describe_class(name, kind):
    yield f"class {name}({', '.join(base.__name__ for base in kind.__bases__)})"
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in kind)
        return
    for member in sorted(vars(kind)):
        is_public = member == "__init__" or not member.startswith("_")
        if is_public and member not in getattr(kind, "__dataclass_fields__", ()):
            yield from describe(f"{name}.{member}", getattr(kind, member))


def test_the_public_surface_has_not_changed():
    lines = [line for name in sorted(tidegate.__all__) for line in describe(name, getattr(tidegate, name))]
    for options in RunOptions, ResumeOptions:
        lines.append(f"{options.__name__}: {', '.join(sorted(options.__annotations__))}")
    if os.environ.get("INSTA_UPDATE") == "always":
        SNAPSHOT.write_text("\n".join(lines) + "\n")
    assert lines == SNAPSHOT.read_text().splitlines()
