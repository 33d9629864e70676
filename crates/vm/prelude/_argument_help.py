"""The usage line and the help page of an `argparse` parser, for a terminal of 80 columns."""

from __future__ import annotations

import re
import textwrap
from typing import Any

SUPPRESS = "==SUPPRESS=="
_WIDTH = 78
_FORMS = {None: "{0}", "?": "[{0}]", "*": "[{0} ...]", "+": "{0} [{0} ...]", "...": "...", "A...": "{0} ..."}


def _placeholder(argument: Any) -> str | tuple:
    if argument.metavar is not None:
        return argument.metavar
    if argument.choices is not None:
        return "{" + ",".join(str(choice) for choice in argument.choices) + "}"
    return argument.dest.upper() if argument.option_strings else argument.dest


def _values(argument: Any) -> str:
    name = _placeholder(argument)
    if isinstance(name, tuple):
        return " ".join(name)
    return (
        _FORMS[argument.nargs].format(name) if argument.nargs in _FORMS else " ".join([name] * argument.nargs)
    )


def _spelling(argument: Any) -> str:
    flags = argument.option_strings
    if argument.nargs == 0:
        return " | ".join(flags) if argument.action == "store_either" else flags[0]
    return " ".join([*flags[:1], _values(argument)])


def _synopsis(parser: Any, arguments: list) -> list[str]:
    """The pieces of a usage line, between which it may be broken."""
    arguments, parts = [argument for argument in arguments if argument.help != SUPPRESS], []
    while arguments:
        groups = [
            group for group in parser._exclusive if group.arguments == arguments[: len(group.arguments) or 1]
        ]
        members = groups[0].arguments if groups else arguments[:1]
        text = " | ".join(_spelling(member) for member in members)
        if groups[0].required if groups else members[0].required or not members[0].option_strings:
            parts.append(f"({text})" if len(members) > 1 else text)
        else:
            parts.append(f"[{text}]")
        del arguments[: len(members)]
    return re.findall(r"\(.*?\)+(?!\S)|\[.*?\]+(?!\S)|\S+", " ".join(parts))


def _lines(parts: list[str], indent: int) -> list[str]:
    lines = []
    for part in parts:
        if lines and indent + len(lines[-1]) + 1 + len(part) <= _WIDTH:
            lines[-1] += " " + part
        else:
            lines.append(part)
    return lines


class HelpFormatter:
    def __init__(self, prog: str) -> None:
        self._prog = prog

    def _paragraph(self, text: str, indent: str) -> str:
        return textwrap.fill(" ".join(text.split()), _WIDTH, initial_indent=indent, subsequent_indent=indent)

    def _wrap(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(" ".join(text.split()), width)

    def _help(self, argument: Any) -> str:
        return argument.help

    def command_prefix(self, parser: Any) -> str:
        positionals = [argument for argument in parser._arguments if not argument.option_strings]
        return " ".join([self._prog, *_synopsis(parser, positionals)])

    def usage(self, parser: Any) -> str:
        if parser.usage is not None:
            return "usage: " + parser.usage % {"prog": self._prog}
        options = _synopsis(parser, [argument for argument in parser._arguments if argument.option_strings])
        values = _synopsis(
            parser, [argument for argument in parser._arguments if not argument.option_strings]
        )
        start = f"usage: {self._prog}"
        if len(whole := " ".join([start, *options, *values])) <= _WIDTH:
            return whole
        indent = len(start) + 1
        return f"{start} " + ("\n" + " " * indent).join(_lines(options, indent) + _lines(values, indent))

    def _rows(self, argument: Any) -> list[tuple[str, str]]:
        values = "" if argument.nargs == 0 else " " + _values(argument)
        heading = ", ".join(flag + values for flag in argument.option_strings) or _placeholder(argument)
        fields = {**vars(argument), "prog": self._prog, "type": getattr(argument.type, "__name__", None)}
        fields["choices"] = ", ".join(str(choice) for choice in argument.choices or ())
        own = (f"  {heading}", self._help(argument) % fields if argument.help else "")
        return [own, *[(f"    {name}", text or "") for name, text in argument.commands]]

    def page(self, parser: Any) -> str:
        def prose(text: str | None, indent: str = "") -> list[str]:
            return [self._paragraph(text.replace("%(prog)s", self._prog), indent)] if text else []

        shown = [argument for argument in parser._arguments if argument.help != SUPPRESS]
        # The width of a command is reckoned without its further indent.
        widths = [len(heading.strip()) + 4 for argument in shown for heading, _ in self._rows(argument)]
        column, blocks = min(max(widths, default=2), 24), [self.usage(parser), *prose(parser.description)]
        for section in parser._sections:
            lines = [paragraph + "\n" for paragraph in prose(section.description, "  ")]
            for heading, text in [
                row for item in section.arguments if item in shown for row in self._rows(item)
            ]:
                wrapped = self._wrap(text, _WIDTH - column)
                fits = wrapped and len(heading) + 2 <= column
                lines.append(heading.ljust(column) + wrapped.pop(0) if fits else heading)
                lines += [" " * column + line for line in wrapped]
            if lines:
                blocks.append("\n".join([f"{section.title}:", *lines] if section.title else lines))
        return re.sub(r"\n{3,}", "\n\n", "\n\n".join(blocks + prose(parser.epilog))).strip("\n") + "\n"


class RawDescriptionHelpFormatter(HelpFormatter):
    def _paragraph(self, text: str, indent: str) -> str:
        return "".join(indent + line for line in text.splitlines(True))


class RawTextHelpFormatter(RawDescriptionHelpFormatter):
    def _wrap(self, text: str, width: int) -> list[str]:
        return text.splitlines()


class ArgumentDefaultsHelpFormatter(HelpFormatter):
    def _help(self, argument: Any) -> str:
        can_default = argument.option_strings or argument.nargs in ("?", "*")
        is_unsaid = "%(default)" not in argument.help and argument.default != SUPPRESS
        return argument.help + (" (default: %(default)s)" if can_default and is_unsaid else "")
