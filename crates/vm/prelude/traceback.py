"""Exceptions as text. Scripts cannot see frames, so these give the heading and the exception alone."""

from __future__ import annotations

import sys

__all__ = ["format_exc", "format_exception", "format_exception_only", "print_exc", "print_exception"]


def format_exception_only(exc: object, /, value: BaseException | None = None) -> list:
    error = exc if value is None else value
    name = type(error).__qualname__
    if type(error).__module__ not in ("builtins", "__main__"):
        name = f"{type(error).__module__}.{name}"
    notes = [f"{note}\n" for note in getattr(error, "__notes__", ())]
    return [f"{name}: {error}\n" if str(error) else f"{name}\n", *notes]


def format_exception(
    exc: object,
    /,
    value: BaseException | None = None,
    tb: object = None,
    limit: int = None,
    chain: bool = True,
) -> list:
    error = exc if value is None else value
    if error is None:
        return format_exception_only(None)
    lines = []
    seen = set()
    while True:
        seen.add(id(error))
        lines += [*format_exception_only(error)[::-1], "Traceback (most recent call last):\n"]
        if error.__cause__ is not None:
            error, link = (
                error.__cause__,
                "The above exception was the direct cause of the following exception",
            )
        else:
            error = None if getattr(error, "__suppress_context__", False) else error.__context__
            link = "During handling of the above exception, another exception occurred"
        if error is None or not chain or id(error) in seen:
            return lines[::-1]
        lines.append(f"\n{link}:\n\n")


def format_exc(limit: int | None = None, chain: bool = True) -> str:
    return "".join(format_exception(sys.exc_info()[1], limit=limit, chain=chain))


def print_exception(exc: object, /, *args: object, file: object = None, **options: object) -> None:
    print(*format_exception(exc, *args, **options), sep="", end="", file=sys.stderr if file is None else file)


def print_exc(limit: int | None = None, file: object = None, chain: bool = True) -> None:
    print_exception(sys.exc_info()[1], limit=limit, file=file, chain=chain)
