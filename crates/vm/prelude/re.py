"""Regular expressions. Matching is native; this holds the flags, the error and what calls script code."""

import _re

__all__ = [
    "A",
    "ASCII",
    "DOTALL",
    "I",
    "IGNORECASE",
    "M",
    "MULTILINE",
    "NOFLAG",
    "PatternError",
    "RegexFlag",
    "S",
    "U",
    "UNICODE",
    "VERBOSE",
    "X",
    "error",
]


class error(Exception):
    """A pattern or a replacement template is malformed."""

    def __init__(self, msg: str, pattern: str | bytes | None = None, pos: int | None = None) -> None:
        self.msg, self.pattern, self.pos = msg, pattern, pos
        self.lineno = self.colno = None
        if pattern is not None and pos is not None:
            newline = "\n" if isinstance(pattern, str) else b"\n"
            above = pattern[:pos].split(newline)
            self.lineno, self.colno = len(above), len(above[-1]) + 1
            msg += f" at position {pos}"
            if newline in pattern:
                msg += f" (line {self.lineno}, column {self.colno})"
        super().__init__(msg)


class RegexFlag(int):
    """An integer that prints as the names of its flags."""

    def __or__(self, other: int) -> "RegexFlag":
        return RegexFlag(int(self) | int(other))

    def __and__(self, other: int) -> "RegexFlag":
        return RegexFlag(int(self) & int(other))

    def __repr__(self) -> str:
        return _re.flag_names(self) or "re.NOFLAG"

    __ror__ = __or__
    __rand__ = __and__
    __str__ = __repr__

    @property
    def name(self) -> str:
        return repr(self).replace("re.", "")

    @property
    def value(self) -> int:
        return int(self)


PatternError = error
NOFLAG = RegexFlag(0)
I = IGNORECASE = RegexFlag(2)  # noqa: E741
M = MULTILINE = RegexFlag(8)
S = DOTALL = RegexFlag(16)
U = UNICODE = RegexFlag(32)
X = VERBOSE = RegexFlag(64)
A = ASCII = RegexFlag(256)


def _iterate(batch: list) -> object:
    """The rest of `finditer`, when its first batch of matches is not the last."""
    while batch:
        yield from batch
        batch = _re.following(batch[-1], -1)


def _substitute(function: object, batch: list, left: int, counted: bool) -> object:
    """The rest of `sub` with a function, from its first batch of matches. `left` is negative for all."""
    parts = []
    last = None
    total = 0
    while batch:
        parts.append(_re.splice(last, batch, [function(found) for found in batch]))
        last = batch[-1]
        total += len(batch)
        batch = _re.following(last, left - total)
    parts.append(last.string[last.end() :])
    result = parts[0][:0].join(parts)
    return (result, total) if counted else result
