"""Warnings, written to standard error."""

from __future__ import annotations

import sys

__all__ = ["catch_warnings", "filterwarnings", "resetwarnings", "simplefilter", "warn"]

# The first filter that matches decides. Each is an action, a pattern for the text, and a class.
_filters = []
_shown = set()
_recorded = None
# The `catch_warnings` blocks that have been entered and not left.
_open = []


class WarningMessage:
    def __init__(self, message: Warning) -> None:
        self.message = message
        self.category = type(message)


def filterwarnings(action: str, message: str = "", category: type = Warning, *, append: bool = False) -> None:
    if action not in ("always", "default", "error", "ignore", "module", "once"):
        raise ValueError(f"invalid action: {action!r}")
    _filters.insert(len(_filters) if append else 0, (action, message, category))
    _shown.clear()


def simplefilter(action: str, category: type = Warning, *, append: bool = False) -> None:
    filterwarnings(action, "", category, append=append)


def resetwarnings() -> None:
    _filters.clear()


def _action(warning: Warning) -> str:
    import re

    for action, pattern, category in _filters:
        if isinstance(warning, category) and re.match(pattern, str(warning), re.IGNORECASE):
            return action
    return "default"


def warn(message: str | Warning, category: type | None = None, stacklevel: int = 1) -> None:
    """Reports a warning. No source position is shown, whatever the `stacklevel`."""
    warning = message if isinstance(message, Warning) else (category or UserWarning)(message)
    action = _action(warning)
    text = f"{type(warning).__name__}: {warning}"
    if action == "error":
        raise warning
    if action == "ignore" or (action != "always" and text in _shown):
        return
    _shown.add(text)
    if _recorded is None:
        print(text, file=sys.stderr)
    else:
        _recorded.append(WarningMessage(warning))


class catch_warnings:
    """Restores the filters on leaving. With `record`, collects the warnings in a list."""

    def __init__(self, *, record: bool = False, action: str | None = None, category: type = Warning) -> None:
        self._record, self._action, self._category = record, action, category

    def __enter__(self) -> list | None:
        global _recorded
        self._saved = list(_filters), _recorded
        _open.append(self._saved)
        _shown.clear()
        if self._action is not None:
            simplefilter(self._action, self._category)
        if not self._record:
            return None
        _recorded = []
        return _recorded

    def __exit__(self, *failure: object) -> None:
        global _recorded
        _filters[:], _recorded = self._saved
        del _open[-1:]


def _recover() -> None:
    global _recorded
    if _open:
        _filters[:], _recorded = _open[0]
        _open.clear()
