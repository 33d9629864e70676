"""INI files: sections of options, with defaults and interpolation."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, ItemsView, Iterable, Iterator, MutableMapping

from _configparser_errors import (
    DuplicateOptionError,
    DuplicateSectionError,
    Error,
    InterpolationDepthError,
    InterpolationError,
    InterpolationMissingOptionError,
    InterpolationSyntaxError,
    MissingSectionHeaderError,
    NoOptionError,
    NoSectionError,
    ParsingError,
)

__all__ = [
    "DEFAULTSECT",
    "BasicInterpolation",
    "ConfigParser",
    "DuplicateOptionError",
    "DuplicateSectionError",
    "Error",
    "ExtendedInterpolation",
    "Interpolation",
    "InterpolationDepthError",
    "InterpolationError",
    "InterpolationMissingOptionError",
    "InterpolationSyntaxError",
    "MissingSectionHeaderError",
    "NoOptionError",
    "NoSectionError",
    "ParsingError",
    "RawConfigParser",
    "SectionProxy",
]

DEFAULTSECT = "DEFAULT"
_ABSENT = object()


class Interpolation:
    """Leaves values as they are. A subclass can change one as it is got, set, read or written."""

    def before_get(
        self, parser: RawConfigParser, section: str, option: str, value: str, defaults: dict
    ) -> str:
        return value

    def before_set(self, parser: RawConfigParser, section: str, option: str, value: str) -> str:
        return value

    before_read = before_write = before_set


class BasicInterpolation(Interpolation):
    """`%(option)s` stands for another option of the section, and `%%` for a percent sign."""

    _mark = "%"
    _opening = "("
    _pattern = r"%(?:%|\(([^)]+)\)s)?"

    def _target(self, section: str, reference: str) -> tuple[str, str]:
        return section, reference

    def before_set(self, parser: RawConfigParser, section: str, option: str, value: str) -> str:
        for found in re.finditer(self._pattern, value):
            if found.group() == self._mark:
                raise ValueError(f"invalid interpolation syntax in {value!r} at position {found.start()}")
        return value

    def before_get(
        self, parser: RawConfigParser, section: str, option: str, value: str, defaults: dict
    ) -> str:
        raw = value

        def expand(text: str, within: str, depth: int) -> str:
            if depth > 10:
                raise InterpolationDepthError(option, section, raw)
            return re.sub(self._pattern, lambda found: replace(found, within, depth), text)

        def replace(found: re.Match, within: str, depth: int) -> str:
            mark, rest = self._mark, found.string[found.start() :]
            if found.group() == mark * 2:
                return mark
            if found.group() == mark:
                problem = f"'{mark}' must be followed by '{mark}' or '{self._opening}', found:"
                if rest[1:2] == self._opening:
                    problem = "bad interpolation variable reference"
                raise InterpolationSyntaxError(option, section, f"{problem} {rest!r}")
            within, name = self._target(within, found[1])
            own = defaults.get(parser.optionxform(name)) if within == section else None
            value = parser.get(within, name, raw=True, fallback=None) if own is None else own
            if value is None:
                raise InterpolationMissingOptionError(option, section, raw, found[1])
            return expand(value, within, depth + 1) if mark in value else value

        return expand(raw, section, 1) if self._mark in raw else raw


class ExtendedInterpolation(BasicInterpolation):
    """`${option}` and `${section:option}` stand for other options, and `$$` for a dollar sign."""

    _mark = "$"
    _opening = "{"
    _pattern = r"\$(?:\$|\{([^}]+)\})?"

    def _target(self, section: str, reference: str) -> tuple[str, str]:
        named, _, option = reference.rpartition(":")
        return named or section, option


class SectionProxy(MutableMapping):
    """One section of a parser, as a mapping."""

    def __init__(self, parser: RawConfigParser, name: str) -> None:
        self.parser = parser
        self.name = name

    def __repr__(self) -> str:
        return f"<Section: {self.name}>"

    def __iter__(self) -> Iterator[str]:
        parser = self.parser
        return iter(
            list(parser.defaults()) if self.name == parser.default_section else parser.options(self.name)
        )

    def __len__(self) -> int:
        return len(list(self.__iter__()))

    def __contains__(self, key: str) -> bool:
        return self.parser.has_option(self.name, key)

    def __getitem__(self, key: str) -> str:
        if key not in self:
            raise KeyError(key)
        return self.parser.get(self.name, key)

    def __setitem__(self, key: str, value: str) -> None:
        self.parser._check_types(self.name, key, value)
        self.parser.set(self.name, key, value)

    def get(self, option: str, fallback: object = None, **how: object) -> object:
        return self.parser.get(self.name, option, fallback=fallback, **how)

    def __delitem__(self, key: str) -> None:
        if not self.parser.remove_option(self.name, key):
            raise KeyError(key)

    def __getattr__(self, name: str) -> Callable:
        """`getint` and the parser's other getters, for this section."""
        if not name.startswith("get") or not hasattr(self.parser, name):
            raise AttributeError(f"'SectionProxy' object has no attribute '{name}'")
        getter = getattr(self.parser, name)
        return lambda option, fallback=None, **how: getter(self.name, option, fallback=fallback, **how)


class RawConfigParser(MutableMapping):
    """A parser that doesn't interpolate unless it is told how."""

    BOOLEAN_STATES = dict(
        zip(["1", "yes", "true", "on", "0", "no", "false", "off"], [True] * 4 + [False] * 4)
    )
    _DEFAULT_INTERPOLATION = None

    def __init__(
        self,
        defaults: dict | None = None,
        dict_type: type = dict,
        allow_no_value: bool = False,
        *,
        delimiters: tuple[str, ...] = ("=", ":"),
        comment_prefixes: tuple[str, ...] = ("#", ";"),
        inline_comment_prefixes: tuple[str, ...] | None = None,
        strict: bool = True,
        empty_lines_in_values: bool = True,
        default_section: str = DEFAULTSECT,
        interpolation: object = _ABSENT,
        converters: dict | None = None,
    ) -> None:
        self.default_section = default_section
        self._dict = dict_type
        self._sections = {default_section: dict_type()}
        self._allow_no_value = allow_no_value
        self._delimiters = tuple(delimiters)
        self._comment_prefixes = tuple(comment_prefixes or ())
        self._inline_prefixes = tuple(inline_comment_prefixes or ())
        self._strict = strict
        self._empty_lines_in_values = empty_lines_in_values
        self._interpolation = Interpolation()
        for name, convert in (converters or {}).items():
            setattr(self, f"get{name}", self._getter(convert))
        self.read_dict({default_section: defaults or {}})
        chosen = self._DEFAULT_INTERPOLATION if interpolation is _ABSENT else interpolation
        if not (chosen is None or isinstance(chosen, Interpolation)):
            raise TypeError(
                f"interpolation= must be None or an instance of Interpolation; got {type(chosen)}"
            )
        self._interpolation = chosen or self._interpolation

    def _check_types(self, section: object, option: object = "", value: object = "") -> None:
        for what, given in (("section names", section), ("option keys", option), ("option values", value)):
            if not isinstance(given, str) and not (
                what == "option values" and given is None and self._allow_no_value
            ):
                raise TypeError(f"{what} must be strings")

    def optionxform(self, optionstr: str) -> str:
        return optionstr.lower()

    def _own(self, section: str) -> dict:
        options = self._sections.get(section or self.default_section)
        if options is None:
            raise NoSectionError(section)
        return options

    def defaults(self) -> dict:
        return self._sections[self.default_section]

    def sections(self) -> list[str]:
        return list(self._sections)[1:]

    def has_section(self, section: str) -> bool:
        return section != self.default_section and section in self._sections

    def add_section(self, section: str) -> None:
        if section == self.default_section:
            raise ValueError(f"Invalid section name: {section!r}")
        if section in self._sections:
            raise DuplicateSectionError(section)
        self._sections[section] = self._dict()

    def remove_section(self, section: str) -> bool:
        return self.has_section(section) and self._sections.pop(section) is not None

    def options(self, section: str) -> list[str]:
        if not self.has_section(section):
            raise NoSectionError(section)
        return list(self._own(section) | self.defaults())

    def has_option(self, section: str, option: str) -> bool:
        if section and section not in self._sections:
            return False
        option = self.optionxform(option)
        return option in self._own(section) or option in self.defaults()

    def remove_option(self, section: str, option: str) -> bool:
        return self._own(section).pop(self.optionxform(option), _ABSENT) is not _ABSENT

    def set(self, section: str, option: str, value: str | None = None) -> None:
        if value:
            value = self._interpolation.before_set(self, section, option, value)
        self._own(section)[self.optionxform(option)] = value

    def get(
        self,
        section: str,
        option: str,
        *,
        raw: bool = False,
        vars: dict | None = None,
        fallback: object = _ABSENT,
    ) -> object:
        if fallback is not _ABSENT and section not in self._sections:
            return fallback
        option = self.optionxform(option)
        given = {
            self.optionxform(name): value if value is None else str(value)
            for name, value in (vars or {}).items()
        }
        for options in (given, self._own(section), self.defaults()):
            if option in options:
                if raw or options[option] is None:
                    return options[option]
                visible = ChainMap(given, self._own(section), self.defaults())
                return self._interpolation.before_get(self, section, option, options[option], visible)
        if fallback is _ABSENT:
            raise NoOptionError(option, section)
        return fallback

    def _getter(self, convert: Callable) -> Callable:
        def get(section: str, option: str, *, fallback: object = _ABSENT, **how: object) -> object:
            try:
                return convert(self.get(section, option, **how))
            except (NoSectionError, NoOptionError):
                if fallback is _ABSENT:
                    raise
                return fallback

        return get

    def _boolean(self, text: str) -> bool:
        if text.lower() not in self.BOOLEAN_STATES:
            raise ValueError(f"Not a boolean: {text}")
        return self.BOOLEAN_STATES[text.lower()]

    def getint(self, section: str, option: str, **how: object) -> object:
        return self._getter(int)(section, option, **how)

    def getfloat(self, section: str, option: str, **how: object) -> object:
        return self._getter(float)(section, option, **how)

    def getboolean(self, section: str, option: str, **how: object) -> object:
        return self._getter(self._boolean)(section, option, **how)

    def items(self, section: object = _ABSENT, raw: bool = False, vars: dict | None = None) -> list[tuple]:
        if section is _ABSENT:
            return ItemsView(self)
        return [
            (name, self.get(section, name, raw=raw, vars=vars))
            for name in self.defaults() | self._own(section)
        ]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._sections))

    def __len__(self) -> int:
        return len(self._sections)

    def clear(self) -> None:
        for section in self.sections():
            del self[section]

    def popitem(self) -> tuple[str, SectionProxy]:
        if not self.sections():
            raise KeyError
        return self.sections()[0], self.pop(self.sections()[0])

    def __contains__(self, key: str) -> bool:
        return key in self._sections

    def __getitem__(self, key: str) -> SectionProxy:
        if key not in self._sections:
            raise KeyError(key)
        return SectionProxy(self, key)

    def __setitem__(self, key: str, value: dict) -> None:
        options = dict(value.items())
        self._sections[key] = self._dict()
        self.read_dict({key: options})

    def __delitem__(self, key: str) -> None:
        if key == self.default_section:
            raise ValueError("Cannot remove the default section.")
        del self._sections[key]

    def read_dict(self, dictionary: dict, source: str = "<dict>") -> None:
        seen = set()
        for section, options in dictionary.items():
            self._sections.setdefault(str(section), self._dict())
            for option, value in options.items():
                place = str(section), self.optionxform(str(option))
                if self._strict and place in seen:
                    raise DuplicateOptionError(*place, source, None)
                seen.add(place)
                self.set(str(section), str(option), None if value is None else str(value))

    def read(self, filenames: object, encoding: str | None = None) -> list[str]:
        """Reads those of the files that exist. A refusal is raised, never skipped."""
        found = []
        for name in (
            [filenames] if isinstance(filenames, str) or hasattr(filenames, "__fspath__") else filenames
        ):
            try:
                with open(name, encoding=encoding) as file:
                    self.read_file(file, str(name))
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
                continue
            found.append(str(name))
        return found

    def read_string(self, string: str, source: str = "<string>") -> None:
        self.read_file(re.findall(r"[^\n]*\n|[^\n]+", string), source)

    def _without_comment(self, line: str) -> str | None:
        """The line's text, or None if it is all comment."""
        text = line.strip().removeprefix("\ufeff")
        if text.startswith(self._comment_prefixes + self._inline_prefixes):
            return None
        for prefix in self._inline_prefixes:
            text = text.partition(" " + prefix)[0].partition("\t" + prefix)[0]
        return text.rstrip()

    def read_file(self, f: Iterable[str], source: str | None = None) -> None:
        source = source or getattr(f, "name", "<???>")
        seen, entries, bad_lines = set(), [], []
        section, value_lines, option_indent = None, None, 0
        for number, line in enumerate(f, 1):
            text, indent = self._without_comment(line), len(line) - len(line.lstrip())
            if not text:
                if not self._empty_lines_in_values:
                    value_lines = None
                elif text is not None and value_lines is not None:
                    value_lines.append("")
            elif value_lines is not None and indent > option_indent:
                value_lines.append(text)
            elif text[0] == "[" and text.rfind("]") > 1:
                section, value_lines = text[1 : text.rfind("]")], None
                if self._strict and section in seen and section != self.default_section:
                    raise DuplicateSectionError(section, source, number)
                seen.add(section)
                self._sections.setdefault(section, self._dict())
            elif section is None:
                raise MissingSectionHeaderError(source, number, line)
            else:
                cuts = [(text.index(mark), len(mark)) for mark in self._delimiters if mark in text]
                end, width = min(cuts, default=(len(text), 0))
                if end == 0 or not (cuts or self._allow_no_value):
                    bad_lines.append((number, repr(line)))
                    continue
                option = self.optionxform(text[:end].rstrip())
                if self._strict and (section, option) in seen:
                    raise DuplicateOptionError(section, option, source, number)
                seen.add((section, option))
                value_lines, option_indent = [text[end + width :].strip()] if cuts else None, indent
                entries.append((section, option, value_lines))
        for section, option, lines in entries:
            self._sections[section][option] = lines and self._interpolation.before_read(
                self, section, option, "\n".join(lines).rstrip()
            )
        if bad_lines:
            raise ParsingError(source, bad_lines)

    def write(self, fp: object, space_around_delimiters: bool = True) -> None:
        delimiter = f" {self._delimiters[0]} " if space_around_delimiters else self._delimiters[0]
        for section, options in self._sections.items():
            if options or section != self.default_section:
                fp.write(f"[{section}]\n")
                for option, value in options.items():
                    value = self._interpolation.before_write(self, section, option, value)
                    text = (
                        ""
                        if value is None and self._allow_no_value
                        else delimiter + str(value).replace("\n", "\n\t")
                    )
                    fp.write(f"{option}{text}\n")
                fp.write("\n")


class ConfigParser(RawConfigParser):
    """A parser whose values are strings, with basic interpolation."""

    _DEFAULT_INTERPOLATION = BasicInterpolation()

    def set(self, section: str, option: str, value: str | None = None) -> None:
        self._check_types("", option, value)
        super().set(section, option, value)

    def add_section(self, section: str) -> None:
        self._check_types(section)
        super().add_section(section)
