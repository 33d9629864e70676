"""Character classes, `$` templates and a formatter to subclass."""

from __future__ import annotations

from _formatting import pieces

__all__ = [
    "Formatter",
    "Template",
    "ascii_letters",
    "ascii_lowercase",
    "ascii_uppercase",
    "capwords",
    "digits",
    "hexdigits",
    "octdigits",
    "printable",
    "punctuation",
    "whitespace",
]

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
octdigits = digits[:8]
punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
whitespace = " \t\n\r\x0b\x0c"
printable = digits + ascii_letters + punctuation + whitespace


def capwords(s: str, sep: str | None = None) -> str:
    """Capitalise each word."""
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])


class Template:
    """Text with `$name` and `${name}` placeholders."""

    delimiter = "$"
    idpattern = "[_a-zA-Z][_a-zA-Z0-9]*"
    braceidpattern = None
    flags = 2  # re.IGNORECASE, without importing re before it is needed.
    pattern = None

    def __init__(self, template: str) -> None:
        self.template = template

    def _marks(self) -> object:
        global _usual_pattern
        if (self.pattern, self.delimiter, self.idpattern, self.braceidpattern, self.flags) != _USUAL:
            return self._compiled().finditer(self.template)
        if _usual_pattern is None:
            _usual_pattern = self._compiled()
        return _usual_pattern.finditer(self.template)

    def _compiled(self) -> object:
        import re

        pattern = self.pattern
        if pattern is None:
            mark, braced = re.escape(self.delimiter), self.braceidpattern or self.idpattern
            choices = [
                f"(?P<escaped>{mark})",
                f"(?P<named>{self.idpattern})",
                f"\\{{(?P<braced>{braced})\\}}",
                "(?P<invalid>)",
            ]
            pattern = f"{mark}(?:{'|'.join(choices)})"
        return re.compile(pattern, self.flags | re.VERBOSE) if isinstance(pattern, str) else pattern

    def _fill(self, mapping: dict | None, named: dict, strict: bool) -> str:
        parts, done = [], 0
        for mark in self._marks():
            name, text = mark["named"] or mark["braced"], mark[0]
            if name:
                try:
                    text = str((named if mapping is None or name in named else mapping)[name])
                except KeyError:
                    if strict:
                        raise
            elif mark["escaped"] is not None:
                text = self.delimiter
            elif strict:
                lines = self.template[: mark.start("invalid")].splitlines(True) or [" "]
                raise ValueError(f"Invalid placeholder in string: line {len(lines)}, col {len(lines[-1])}")
            parts += (self.template[done : mark.start()], text)
            done = mark.end()
        return "".join(parts) + self.template[done:]

    def substitute(self, mapping: dict | None = None, /, **named: object) -> str:
        """Fill every placeholder, or raise."""
        return self._fill(mapping, named, True)

    def safe_substitute(self, mapping: dict | None = None, /, **named: object) -> str:
        """Fill the placeholders that have values, and leave the rest."""
        return self._fill(mapping, named, False)

    def is_valid(self) -> bool:
        """Tell whether every delimiter starts a placeholder or an escape."""
        return all(mark["invalid"] is None for mark in self._marks())

    def get_identifiers(self) -> list[str]:
        """List the placeholders' names, each once."""
        names = [mark["named"] or mark["braced"] for mark in self._marks()]
        return [name for name in dict.fromkeys(names) if name]


_USUAL = (None, Template.delimiter, Template.idpattern, None, Template.flags)
_usual_pattern = None


def _find_any(text: str, characters: str, start: int) -> int:
    while start < len(text) and text[start] not in characters:
        start += 1
    return start


class Formatter:
    """`str.format`, in steps that a subclass can replace."""

    def format(self, format_string: str, /, *args: object, **kwargs: object) -> str:
        """Format with these arguments."""
        return self.vformat(format_string, args, kwargs)

    def vformat(self, format_string: str, args: tuple, kwargs: dict) -> str:
        """Format with a sequence and a mapping of arguments."""
        used, automatic = set(), []

        def expand(text: str, depth: int) -> str:
            if depth > 2:
                raise ValueError("Max string recursion exceeded")
            parts = []
            for literal, name, spec, conversion in self.parse(text):
                parts.append(literal)
                if name is None:
                    continue
                if name == "" or name.isdigit():
                    if automatic and automatic[0] != (name == ""):
                        raise ValueError(
                            "cannot switch from manual field specification to automatic field numbering"
                        )
                    automatic.append(name == "")
                value, key = self.get_field(name or str(len(automatic) - 1), args, kwargs)
                used.add(key)
                parts.append(
                    self.format_field(self.convert_field(value, conversion), expand(spec, depth + 1))
                )
            return "".join(parts)

        result = expand(format_string, 0)
        self.check_unused_args(used, args, kwargs)
        return result

    def parse(self, format_string: str) -> object:
        """Iterate over (literal text, field name, format spec, conversion)."""
        return pieces(format_string)

    def get_field(self, field_name: str, args: tuple, kwargs: dict) -> tuple[object, int | str]:
        """Follow a field's name, and give the value with the key of its argument."""
        at = _find_any(field_name, ".[", 0)
        key = int(field_name[:at]) if field_name[:at].isdigit() else field_name[:at]
        value = self.get_value(key, args, kwargs)
        while at < len(field_name):
            is_item = field_name[at] == "["
            end = _find_any(field_name, "]" if is_item else ".[", at + 1)
            step, at = field_name[at + 1 : end], end + is_item
            value = value[int(step) if step.isdigit() else step] if is_item else getattr(value, step)
        return value, key

    def get_value(self, key: int | str, args: tuple, kwargs: dict) -> object:
        """Look up one argument."""
        return (args if isinstance(key, int) else kwargs)[key]

    def convert_field(self, value: object, conversion: str | None) -> object:
        """Apply `!s`, `!r` or `!a`."""
        if conversion is None:
            return value
        if conversion not in ("s", "r", "a"):
            raise ValueError(f"Unknown conversion specifier {conversion}")
        return {"s": str, "r": repr, "a": ascii}[conversion](value)

    def format_field(self, value: object, format_spec: str) -> str:
        """Apply a format spec."""
        return format(value, format_spec)

    def check_unused_args(self, used_args: set, args: tuple, kwargs: dict) -> None:
        """Do nothing: a subclass may refuse arguments that no field used."""
