"""Parsing of command lines. A script has none of its own, so it passes a list or gets the defaults."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from _argument_help import (
    SUPPRESS,
    ArgumentDefaultsHelpFormatter,
    HelpFormatter,
    RawDescriptionHelpFormatter,
    RawTextHelpFormatter,
)

__all__ = [
    "REMAINDER",
    "SUPPRESS",
    "ArgumentDefaultsHelpFormatter",
    "ArgumentError",
    "ArgumentParser",
    "ArgumentTypeError",
    "BooleanOptionalAction",
    "HelpFormatter",
    "Namespace",
    "RawDescriptionHelpFormatter",
    "RawTextHelpFormatter",
]

REMAINDER = "..."
BooleanOptionalAction = "store_either"
_COMMAND = "A..."
_VALUED = ("store", "append", "extend", "command")
_BARE = (
    "store_const",
    "store_true",
    "store_false",
    "store_either",
    "append_const",
    "count",
    "help",
    "version",
)
# What each `nargs` takes from a line whose words are written A (a value), O (an option) and - (a "--").
_SHAPES = {None: "-*A-*", "?": "-*A?-*", "*": "[A-]*", "+": "-*A[A-]*", REMAINDER: ".*", _COMMAND: "-*A.*"}
_EXPECTED = {None: "one argument", "?": "at most one argument", "+": "at least one argument"}


class ArgumentTypeError(Exception):
    """What a `type` function raises to reject a word."""


class ArgumentError(Exception):
    def __init__(self, argument: _Argument | None, message: str) -> None:
        self.argument_name, self.message = argument and argument.title(), message
        super().__init__(f"argument {self.argument_name}: {message}" if argument else message)


class Namespace:
    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        return f"Namespace({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Namespace) and vars(self) == vars(other)

    def __contains__(self, name: str) -> bool:
        return name in vars(self)


class _Argument:
    def __init__(self, flags: list[str], dest: str, action: str, **settings: Any) -> None:
        if action not in _VALUED + _BARE:
            raise ValueError(f"unknown action {action!r}: use one of argparse's own, and a `type` function")
        self.option_strings, self.dest, self.action, self.commands = flags, dest, action, []
        self.nargs = 0 if action in _BARE else settings.pop("nargs", None)
        self.default = settings.pop("default", {"store_true": False, "store_false": True}.get(action))
        self.const = settings.pop("const", {"store_true": True, "store_false": False}.get(action))
        self.required = settings.pop("required", False)
        for name in ("type", "choices", "help", "metavar", "version"):
            setattr(self, name, settings.pop(name, None))
        for name in settings:
            raise TypeError(f"add_argument() got an unexpected keyword argument {name!r}")

    def title(self) -> str:
        unnamed = self.dest == SUPPRESS and "{" + ",".join(self.choices or ()) + "}"
        return "/".join(self.option_strings) or self.metavar or unnamed or self.dest

    def shape(self) -> str:
        shape = _SHAPES.get(self.nargs) or "-*" + "A-*" * self.nargs
        return shape.replace("-*", "").replace("-", "") if self.option_strings else shape

    def convert(self, word: str) -> Any:
        try:
            return self.type(word) if self.type else word
        except ArgumentTypeError as error:
            raise ArgumentError(self, str(error)) from None
        except (TypeError, ValueError):
            name = getattr(self.type, "__name__", repr(self.type))
            raise ArgumentError(self, f"invalid {name} value: {word!r}") from None

    def checked(self, value: Any) -> Any:
        if self.choices is not None and value not in self.choices:
            among = ", ".join(repr(choice) for choice in self.choices)
            raise ArgumentError(self, f"invalid choice: {value!r} (choose from {among})")
        return value

    def value_of(self, words: list[str]) -> Any:
        if self.nargs == REMAINDER:
            return [self.convert(word) for word in words]
        if "--" in words:
            words.remove("--")
        if not words and self.nargs == "?":
            value = self.const if self.option_strings else self.default
            return (
                self.checked(self.convert(value)) if isinstance(value, str) and value != SUPPRESS else value
            )
        if not words and self.nargs == "*" and not self.option_strings and self.default is not None:
            return self.default
        values = [self.checked(self.convert(word)) for word in words]
        return values[0] if self.nargs in (None, "?") else values


class _Group:
    """A section of the help, or arguments that exclude each other."""

    def __init__(self, parser: ArgumentParser, title: str | None, description: str | None = None) -> None:
        self.parser, self.title, self.description, self.arguments = parser, title, description, []
        self.section, self.required = None, False

    def add_argument(self, *names: str, **settings: Any) -> _Argument:
        argument = self.parser._add(names, settings, self.section or (self if self.title else None))
        if self not in self.parser._sections:
            self.arguments.append(argument)
        return argument

    def add_mutually_exclusive_group(self, *, required: bool = False) -> _Group:
        group = self.parser.add_mutually_exclusive_group(required=required)
        group.section = self
        return group


class _Commands(_Argument):
    def add_parser(self, name: str, *, aliases: Sequence[str] = (), **settings: Any) -> ArgumentParser:
        if "help" in settings:
            self.commands.append(
                (f"{name} ({', '.join(aliases)})" if aliases else name, settings.pop("help"))
            )
        parser = ArgumentParser(**{"prog": f"{self.prefix} {name}", **settings})
        self.choices.update(dict.fromkeys([name, *aliases], parser))
        return parser


class ArgumentParser:
    def __init__(
        self,
        prog: str | None = None,
        usage: str | None = None,
        description: str | None = None,
        epilog: str | None = None,
        parents: Sequence[ArgumentParser] = (),
        formatter_class: type = HelpFormatter,
        *,
        add_help: bool = True,
        allow_abbrev: bool = True,
        exit_on_error: bool = True,
    ) -> None:
        self.prog = sys.argv[0].rpartition("/")[2] if prog is None else prog
        self.usage, self.description, self.epilog = usage, description, epilog
        self.formatter_class, self.allow_abbrev, self.exit_on_error = (
            formatter_class,
            allow_abbrev,
            exit_on_error,
        )
        self._arguments, self._flags, self._defaults, self._exclusive = [], {}, {}, []
        self._sections = [_Group(self, "positional arguments"), _Group(self, "options")]
        if add_help:
            self.add_argument("-h", "--help", action="help", help="show this help message and exit")
        for parent in parents:
            for argument in parent._arguments:
                self._place(argument, None)
            self._exclusive += parent._exclusive
            self._defaults.update(parent._defaults)

    def add_argument(self, *names: str, **settings: Any) -> _Argument:
        return self._add(names, settings, None)

    def _add(self, names: Sequence[str], settings: dict, section: _Group | None) -> _Argument:
        action, flags = settings.pop("action", "store"), [name for name in names if name.startswith("-")]
        if flags:
            longest = next((flag for flag in flags if flag.startswith("--")), flags[0])
            dest = settings.pop("dest", None) or longest.lstrip("-").replace("-", "_")
        else:
            dest, nargs = names[0] if names else settings.pop("dest"), settings.get("nargs")
            settings["required"] = nargs != "?" and not (nargs == "*" and "default" in settings)
        if action == "store_either":
            flags = [
                form for flag in flags for form in ([flag, f"--no-{flag[2:]}"] if flag[1] == "-" else [flag])
            ]
        if action in ("help", "version"):
            settings = {"default": SUPPRESS, "help": "show program's version number and exit", **settings}
        if dest in self._defaults:
            settings.setdefault("default", self._defaults[dest])
        return self._place(_Argument(flags, dest, action, **settings), section)

    def _place(self, argument: _Argument, section: _Group | None) -> _Argument:
        for flag in argument.option_strings:
            if self._flags.setdefault(flag, argument) is not argument:
                raise ArgumentError(argument, f"conflicting option string: {flag}")
        self._arguments.append(argument)
        (section or self._sections[bool(argument.option_strings)]).arguments.append(argument)
        return argument

    def add_argument_group(self, title: str | None = None, description: str | None = None) -> _Group:
        self._sections.append(_Group(self, title, description))
        return self._sections[-1]

    def add_mutually_exclusive_group(self, *, required: bool = False) -> _Group:
        group = _Group(self, None)
        group.required = required
        self._exclusive.append(group)
        return group

    def add_subparsers(
        self,
        *,
        title: str | None = None,
        description: str | None = None,
        dest: str = SUPPRESS,
        **settings: Any,
    ) -> _Commands:
        commands = _Commands([], dest, "command", nargs=_COMMAND, choices={}, **settings)
        commands.prefix = self.formatter_class(self.prog).command_prefix(self)
        section = (title or description) and self.add_argument_group(title or "subcommands", description)
        return self._place(commands, section)

    def set_defaults(self, **defaults: Any) -> None:
        self._defaults.update(defaults)
        for argument in self._arguments:
            argument.default = defaults.get(argument.dest, argument.default)

    def get_default(self, dest: str) -> Any:
        own = [argument.default for argument in self._arguments if argument.dest == dest]
        return next((default for default in own if default is not None), self._defaults.get(dest))

    def parse_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        namespace, unknown = self.parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return namespace

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> tuple[Any, list]:
        namespace = Namespace() if namespace is None else namespace
        defaults = [(argument.dest, argument.default) for argument in self._arguments]
        for name, default in [*defaults, *self._defaults.items()]:
            if SUPPRESS not in (name, default) and not hasattr(namespace, name):
                setattr(namespace, name, default)
        try:
            return namespace, _Reading(self, list(sys.argv[1:] if args is None else args), namespace).read()
        except ArgumentError as error:
            if not self.exit_on_error:
                raise
            self.error(str(error))

    def format_usage(self) -> str:
        return self.formatter_class(self.prog).usage(self) + "\n"

    def format_help(self) -> str:
        return self.formatter_class(self.prog).page(self)

    def print_usage(self, file: Any = None) -> None:
        print(self.format_usage(), end="", file=file)

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        sys.stderr.write(message or "")
        sys.exit(status)

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(2, f"{self.prog}: error: {message}\n")


class _Reading:
    """One pass over one command line."""

    def __init__(self, parser: ArgumentParser, words: list[str], namespace: Any) -> None:
        self.parser, self.words, self.namespace = parser, words, namespace
        self.positionals = [argument for argument in parser._arguments if not argument.option_strings]
        self.seen, self.given, self.unknown = [], [], []
        end = words.index("--") if "--" in words else len(words)
        self.options = [self.option_in(word) for word in words[:end]]
        self.line = ("".join("O" if option else "A" for option in self.options) + "-").ljust(len(words), "A")
        self.line = self.line[: len(words)]

    def option_in(self, word: str) -> tuple[str, str | None] | None:
        """The flag that a word spells, and the value that is joined to it."""
        flags, (name, equals, value) = self.parser._flags, word.partition("=")
        if len(word) < 2 or word[0] != "-":
            return None
        if name in flags:
            return name, value if equals else None
        if word[1] != "-" and word[:2] in flags:
            return word[:2], word[2:]
        longer = [flag for flag in flags if self.parser.allow_abbrev and flag.startswith(name)]
        if len(longer) > 1:
            self.parser.error(f"ambiguous option: {word} could match {', '.join(longer)}")
        if longer:
            return longer[0], value if equals else None
        return None if " " in word or re.fullmatch(r"-\d*\.?\d+", word) else (word, None)

    def read(self) -> list[str]:
        at = 0
        while (option := self.line.find("O", at)) >= 0:
            after = self.take_positionals(at) if option > at else at
            if after == at:
                self.unknown += self.words[at:option]
                after = self.take_option(option)
            at = after
        rest = self.take_positionals(at)
        self.finish()
        return self.unknown + self.words[rest:]

    def take_positionals(self, at: int) -> int:
        for count in range(len(self.positionals), 0, -1):
            taken = self.positionals[:count]
            if found := re.match("".join(f"({argument.shape()})" for argument in taken), self.line[at:]):
                del self.positionals[:count]
                for argument, part in zip(taken, found.groups()):
                    self.act(argument, self.words[at : at + len(part)], "")
                    at += len(part)
                break
        return at

    def take_option(self, at: int) -> int:
        flags, (flag, joined) = self.parser._flags, self.options[at]
        if flag not in flags:
            self.unknown.append(flag)
            return at + 1
        while joined is not None and flags[flag].nargs == 0:
            if flag[1] == "-" or f"-{joined[:1]}" not in flags:
                raise ArgumentError(flags[flag], f"ignored explicit argument {joined!r}")
            self.act(flags[flag], [], flag)
            flag, joined = f"-{joined[0]}", joined[1:] or None
        argument = flags[flag]
        found = re.match(argument.shape(), self.line[at + 1 :] if joined is None else "A")
        if not found:
            counted = f"{argument.nargs} argument{'s' * (argument.nargs != 1)}"
            raise ArgumentError(argument, f"expected {_EXPECTED.get(argument.nargs, counted)}")
        end = at + 1 + (found.end() if joined is None else 0)
        self.act(argument, self.words[at + 1 : end] if joined is None else [joined], flag)
        return end

    def act(self, argument: _Argument, words: list[str], flag: str) -> None:
        self.seen.append(argument)
        if flag or words:
            for group in self.parser._exclusive:
                rivals = [other for other in group.arguments if other is not argument and other in self.given]
                if rivals and argument in group.arguments:
                    raise ArgumentError(argument, f"not allowed with argument {rivals[0].title()}")
            self.given.append(argument)
        old = getattr(self.namespace, argument.dest, None)
        match argument.action:
            case "help":
                self.parser.print_help()
                self.parser.exit()
            case "version":
                print(argument.version % {"prog": self.parser.prog})
                self.parser.exit()
            case "command":
                return self.enter(argument, words)
            case "store":
                value = argument.value_of(words)
            case "append":
                value = [*(old or ()), argument.value_of(words)]
            case "extend":
                value = [*(old or ()), *argument.value_of(words)]
            case "append_const":
                value = [*(old or ()), argument.const]
            case "count":
                value = (old or 0) + 1
            case "store_either":
                value = not flag.startswith("--no-")
            case _:
                value = argument.const
        if value is not SUPPRESS:
            setattr(self.namespace, argument.dest, value)

    def enter(self, commands: _Argument, words: list[str]) -> None:
        parser = commands.choices[commands.checked(words[0])]
        if commands.dest != SUPPRESS:
            setattr(self.namespace, commands.dest, words[0])
        inner, unknown = parser.parse_known_args(words[1:])
        self.unknown += unknown
        for name, value in vars(inner).items():
            setattr(self.namespace, name, value)

    def finish(self) -> None:
        absent = [argument for argument in self.parser._arguments if argument not in self.seen]
        for argument in absent:
            default = argument.default
            if isinstance(default, str) and getattr(self.namespace, argument.dest, None) is default:
                setattr(self.namespace, argument.dest, argument.convert(default))
        if missing := [argument.title() for argument in absent if argument.required]:
            self.parser.error(f"the following arguments are required: {', '.join(missing)}")
        for group in self.parser._exclusive:
            if group.required and not any(argument in self.given for argument in group.arguments):
                titles = " ".join(argument.title() for argument in group.arguments)
                self.parser.error(f"one of the arguments {titles} is required")
