"""Splitting and quoting of words as a POSIX shell does it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

__all__ = ["join", "quote", "split"]


def quote(s: str) -> str:
    if s and s.isascii() and all(char.isalnum() or char in "_@%+=:,./-" for char in s):
        return s
    return "'" + s.replace("'", "'\"'\"'") + "'"


def join(split_command: Iterable[str]) -> str:
    return " ".join([quote(word) for word in split_command])


def _escaped(chars: Iterator[str]) -> str:
    char = next(chars, None)
    if char is None:
        raise ValueError("No escaped character")
    return char


def _quoted(chars: Iterator[str], mark: str, escapes: bool) -> str:
    parts = []
    for char in chars:
        if char == mark:
            return "".join(parts)
        if char == "\\" and escapes:
            following = _escaped(chars)
            parts.append(following if following in '"\\' else char + following)
        else:
            parts.append(char)
    raise ValueError("No closing quotation")


def split(s: str, comments: bool = False, posix: bool = True) -> list[str]:
    if not isinstance(s, str):
        raise TypeError(f"split() takes a str, not {type(s).__name__}")
    words, chars = [[]], iter(s)
    for char in chars:
        if char in " \t\r\n":
            words.append([])
        elif char == "#" and comments:
            while next(chars, "\n") != "\n":
                pass
            if posix:
                words.append([])
        elif char in "'\"" and posix:
            words[-1].append(_quoted(chars, char, char == '"'))
        elif char in "'\"" and not words[-1]:
            words += [[char, _quoted(chars, char, False), char], []]
        else:
            words[-1].append(_escaped(chars) if char == "\\" and posix else char)
    return ["".join(parts) for parts in words if parts]
