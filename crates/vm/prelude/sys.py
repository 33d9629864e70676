"""The interpreter, as far as a script may know it."""

from __future__ import annotations

import _host
import _objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import NoReturn

__all__ = [
    "__stderr__",
    "__stdout__",
    "argv",
    "byteorder",
    "exc_info",
    "exception",
    "executable",
    "exit",
    "float_info",
    "getdefaultencoding",
    "getfilesystemencoding",
    "getrecursionlimit",
    "intern",
    "maxsize",
    "maxunicode",
    "platform",
    "setrecursionlimit",
    "stderr",
    "stdin",
    "stdout",
    "version",
    "version_info",
]


class _Output:
    encoding = "utf-8"
    closed = False

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        return _host.write(text, self.name == "<stderr>")

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        """Nothing is held back."""

    def isatty(self) -> bool:
        return False

    def reconfigure(self, *, encoding: str = "utf-8", line_buffering: bool = True) -> None:
        if encoding.lower().replace("-", "") != "utf8":
            raise ValueError("output is always UTF-8")


class _NoInput:
    def isatty(self) -> bool:
        return False

    def read(self, size: int = -1) -> NoReturn:
        raise OSError("there is no standard input: the host passes inputs as variables, or use a file")

    readline = readlines = __iter__ = read


class _VersionInfo(tuple):
    major = 3
    minor = 11
    micro = 0
    releaselevel = "final"
    serial = 0


class _FloatInfo:
    max = 1.7976931348623157e308
    min = 2.2250738585072014e-308
    epsilon = 2.220446049250313e-16
    dig = 15
    mant_dig = 53
    radix = 2
    max_exp = 1024
    min_exp = -1021
    max_10_exp = 308
    min_10_exp = -307


argv = ["<script>"]
byteorder = "little"
executable = ""
float_info = _FloatInfo()
maxsize = 2**63 - 1
maxunicode = 0x10FFFF
platform = "tidegate"
version = "3.11.0 (Tidegate)"
version_info = _VersionInfo((3, 11, 0, "final", 0))
stdin = _NoInput()
stdout = __stdout__ = _Output("<stdout>")
stderr = __stderr__ = _Output("<stderr>")


def _recover() -> None:
    global stdout, stderr
    stdout, stderr = __stdout__, __stderr__


def exit(status: object = None, /) -> NoReturn:
    raise SystemExit if status is None else SystemExit(status)


def exception() -> BaseException | None:
    return _objects.handled_exception()


def exc_info() -> tuple:
    error = exception()
    return (None, None, None) if error is None else (type(error), error, error.__traceback__)


def getdefaultencoding() -> str:
    return "utf-8"


getfilesystemencoding = getdefaultencoding


def intern(text: str, /) -> str:
    if not isinstance(text, str):
        raise TypeError(f"intern() argument must be str, not {type(text).__name__}")
    return text


def getrecursionlimit() -> int:
    return _host.recursion_limit()


def setrecursionlimit(limit: int, /) -> None:
    """The host's own limit on call depth stays the ceiling."""
    if limit < 1:
        raise ValueError("recursion limit must be greater or equal than 1")
    _host.recursion_limit(limit)
