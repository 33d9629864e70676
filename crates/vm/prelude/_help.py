"""`help`, which only a person's session has."""

from __future__ import annotations

import textwrap

import _host
from builtins import agent_describe, agent_list, tool_describe, tool_list

__all__ = []

_NOTHING = object()
_WIDTH = 88


def help(topic: object = _NOTHING) -> None:
    """Says what a value is, how to call it and what it holds."""
    if topic is _NOTHING:
        print("help(x) describes a function, class, module, tool or value, and dir() lists your variables.")
        return
    kind = type(topic).__name__
    if kind == "tool":
        parts = _tool(topic)
    elif kind == "module":
        parts = [f"module {topic.__name__}", _members(topic)]
    elif _host.signature(topic):
        parts = _function(topic)
    else:
        parts = _class(topic if isinstance(topic, type) else type(topic), topic)
    print(parts[0])
    for part in filter(None, parts[1:]):
        print(textwrap.indent(part, "    "))


def _function(function: object) -> list[str]:
    parameters, capability = _host.signature(function)
    return [_call(function.__name__, parameters), _docstring(function), capability and f"asks for {capability}"]


def _class(cls: type, topic: object) -> list[str]:
    heading = f"class {cls.__name__}" if topic is cls else f"an instance of {cls.__name__}"
    signature = topic is cls and cls.__init__ != object.__init__ and _host.signature(cls.__init__)
    if signature:
        heading = _call(heading, signature[0][1:])
    return [heading, _docstring(cls), _members(topic)]


def _tool(handle: object) -> list[str]:
    family, _, path = repr(handle)[1:-1].partition(".")
    names, describe = (tool_list(), tool_describe) if family == "tools" else (agent_list(), agent_describe)
    spelt = {name.replace("-", "_"): name for name in names}
    path = path.replace("-", "_")
    if path not in spelt:
        below = [name for name in spelt if not path or name.startswith(path + ".")]
        return [repr(handle), _wrapped("members", below) or f"there are no {family} here"]
    spec = describe(spelt[path])
    schema = spec["input_schema"] if isinstance(spec["input_schema"], dict) else {}
    fields, required = schema.get("properties", {}), schema.get("required", [])
    parameters = [name if name in required else f"{name}=..." for name in fields] or ["**arguments"]
    heading = f"{family}.{path}({', '.join(parameters)})"
    return [heading, spec["description"], *(_field(name, field) for name, field in fields.items())]


def _field(name: str, schema: object) -> str:
    told = [str(schema[key]) for key in ("type", "description") if isinstance(schema, dict) and key in schema]
    return told and f"{name}: {'; '.join(told)}"


def _call(name: str, parameters: list[tuple]) -> str:
    return f"{name}({', '.join(_parameter(*parameter) for parameter in parameters)})"


def _parameter(name: str, default: object = _NOTHING) -> str:
    if default is _NOTHING:
        return name
    is_literal = default is None or isinstance(default, (int, float, str, bytes))
    return f"{name}={default!r}" if is_literal else f"{name}=..."


def _docstring(owner: object) -> str:
    first, _, rest = str(owner.__doc__ or "").partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def _members(owner: object) -> str:
    return _wrapped("members", [name for name in dir(owner) if not name.startswith("_")])


def _wrapped(heading: str, names: list[str]) -> str:
    return names and textwrap.fill(f"{heading}: {', '.join(names)}", _WIDTH, subsequent_indent="    ")
