"""Loggers, handlers and formatters. Only a format that shows the time reads the clock."""

from __future__ import annotations

import sys

__all__ = [
    "CRITICAL",
    "DEBUG",
    "ERROR",
    "FATAL",
    "INFO",
    "NOTSET",
    "WARN",
    "WARNING",
    "FileHandler",
    "Filter",
    "Formatter",
    "Handler",
    "LogRecord",
    "Logger",
    "LoggerAdapter",
    "NullHandler",
    "StreamHandler",
    "addLevelName",
    "basicConfig",
    "critical",
    "debug",
    "disable",
    "error",
    "exception",
    "getLevelName",
    "getLevelNamesMapping",
    "getLogger",
    "info",
    "log",
    "root",
    "shutdown",
    "warning",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = 0, 10, 20, 30, 40, 50
WARN, FATAL = WARNING, CRITICAL

_names = {0: "NOTSET", 10: "DEBUG", 20: "INFO", 30: "WARNING", 40: "ERROR", 50: "CRITICAL"}
_levels = {name: level for level, name in _names.items()} | {"WARN": WARN, "FATAL": FATAL}
_disabled = NOTSET


def addLevelName(level: int, levelName: str) -> None:
    _names[level] = levelName
    _levels[levelName] = level


def getLevelName(level: int | str) -> str | int:
    return _names.get(level, _levels.get(level, f"Level {level}"))


def getLevelNamesMapping() -> dict[str, int]:
    return dict(_levels)


def disable(level: int = CRITICAL) -> None:
    global _disabled
    _disabled = level


class LogRecord:
    """One event."""

    def __init__(
        self, name: str, level: int, pathname: str, lineno: int, msg: object, args: tuple, exc_info: object
    ) -> None:
        self.name, self.msg, self.exc_info = name, msg, exc_info
        self.args = args[0] if args and len(args) == 1 and isinstance(args[0], dict) and args[0] else args
        self.levelno, self.levelname = level, getLevelName(level)
        self.pathname = self.filename = pathname
        self.lineno, self.module, self.funcName = lineno, "__main__", "(unknown function)"
        self.threadName, self.processName = "MainThread", "MainProcess"

    def __getattr__(self, name: str) -> float:
        if name not in ("created", "msecs"):
            raise AttributeError(f"'LogRecord' object has no attribute {name!r}")
        import time

        self.created = time.time()
        self.msecs = self.created % 1 * 1000 // 1
        return getattr(self, name)

    def getMessage(self) -> str:
        return str(self.msg) % self.args if self.args else str(self.msg)


class Formatter:
    """Turns a record into text."""

    def __init__(self, fmt: str | None = None, datefmt: str | None = None, style: str = "%") -> None:
        if style not in ("%", "{"):
            raise ValueError("Style must be one of: %,{")
        self._fmt = fmt or ("%(message)s" if style == "%" else "{message}")
        self.datefmt = datefmt
        self._braces = style == "{"

    def formatTime(self, record: LogRecord, datefmt: str | None = None) -> str:
        from datetime import datetime

        moment = datetime.fromtimestamp(record.created)
        return moment.strftime(datefmt) if datefmt else f"{moment:%Y-%m-%d %H:%M:%S},{record.msecs:03.0f}"

    def formatException(self, ei: tuple) -> str:
        import traceback

        return "".join(traceback.format_exception(ei[1])).removesuffix("\n")

    def formatMessage(self, record: LogRecord) -> str:
        values = dict(vars(record))
        return self._fmt.format(**values) if self._braces else self._fmt % values

    def format(self, record: LogRecord) -> str:
        record.message = record.getMessage()
        if "asctime" in self._fmt or "created" in self._fmt or "msecs" in self._fmt:
            record.asctime = self.formatTime(record, self.datefmt)
        text = self.formatMessage(record)
        return f"{text}\n{self.formatException(record.exc_info)}" if record.exc_info else text


class Filter:
    """Passes the records of one logger and of those below it."""

    def __init__(self, name: str = "") -> None:
        self.name = name

    def filter(self, record: LogRecord) -> bool:
        return not self.name or f"{record.name}.".startswith(f"{self.name}.")


class _Stage:
    """What loggers and handlers share: a level and filters."""

    def __init__(self, level: int | str = NOTSET) -> None:
        self.filters = []
        self.setLevel(level)

    def setLevel(self, level: int | str) -> None:
        if not isinstance(level, int) and level not in _levels:
            raise ValueError(f"Unknown level: {level!r}")
        self.level = _levels.get(level, level)

    def addFilter(self, filter: object) -> None:
        self.filters.append(filter)

    def removeFilter(self, filter: object) -> None:
        self.filters = [kept for kept in self.filters if kept is not filter]

    def filter(self, record: LogRecord) -> bool:
        return all(getattr(test, "filter", test)(record) for test in self.filters)


class Handler(_Stage):
    """A base for destinations. A subclass defines `emit`."""

    formatter = None

    def setFormatter(self, fmt: Formatter) -> None:
        self.formatter = fmt

    def format(self, record: LogRecord) -> str:
        return (self.formatter or Formatter()).format(record)

    def handle(self, record: LogRecord) -> None:
        if self.filter(record):
            self.emit(record)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


class NullHandler(Handler):
    def emit(self, record: LogRecord) -> None:
        pass


class StreamHandler(Handler):
    terminator = "\n"

    def __init__(self, stream: object = None) -> None:
        super().__init__()
        self.stream = sys.stderr if stream is None else stream

    def emit(self, record: LogRecord) -> None:
        self.stream.write(self.format(record) + self.terminator)
        self.flush()

    def flush(self) -> None:
        if hasattr(self.stream, "flush"):
            self.stream.flush()


class FileHandler(StreamHandler):
    def __init__(self, filename: str, mode: str = "a", encoding: str | None = None) -> None:
        super().__init__(open(filename, mode, encoding=encoding))

    def close(self) -> None:
        self.stream.close()


def _at_level(level: int) -> Callable:
    return lambda self, msg, *args, **options: self.log(level, msg, *args, **options)


class Logger(_Stage):
    """A named source of records. Dots in the name place it below other loggers."""

    def __init__(self, name: str, level: int | str = NOTSET) -> None:
        super().__init__(level)
        self.name, self.handlers, self.propagate, self.disabled = name, [], True, False

    def __repr__(self) -> str:
        kind = "RootLogger" if self is root else "Logger"
        return f"<{kind} {self.name} ({getLevelName(self.getEffectiveLevel())})>"

    @property
    def parent(self) -> Logger | None:
        name = self.name
        while "." in name:
            name = name.rpartition(".")[0]
            if name in _loggers:
                return _loggers[name]
        return None if self is root else root

    def getChild(self, suffix: str) -> Logger:
        return getLogger(suffix if self is root else f"{self.name}.{suffix}")

    def getEffectiveLevel(self) -> int:
        return self.level if self.level or self is root else self.parent.getEffectiveLevel()

    def isEnabledFor(self, level: int) -> bool:
        return not self.disabled and level > _disabled and level >= self.getEffectiveLevel()

    def addHandler(self, hdlr: Handler) -> None:
        if hdlr not in self.handlers:
            self.handlers.append(hdlr)

    def removeHandler(self, hdlr: Handler) -> None:
        if hdlr in self.handlers:
            self.handlers.remove(hdlr)

    def _reachable_handlers(self) -> list:
        inherited = self.parent._reachable_handlers() if self.propagate and self is not root else []
        return self.handlers + inherited

    def hasHandlers(self) -> bool:
        return bool(self._reachable_handlers())

    def log(
        self, level: int, msg: object, *args: object, exc_info: object = None, extra: dict = None
    ) -> None:
        if not self.isEnabledFor(level):
            return
        if isinstance(exc_info, BaseException):
            exc_info = type(exc_info), exc_info, None
        elif exc_info and not isinstance(exc_info, tuple):
            exc_info = sys.exc_info()
        record = LogRecord(self.name, level, "(unknown file)", 0, msg, args, exc_info)
        for name, value in (extra or {}).items():
            if name in ("message", "asctime") or name in vars(record):
                raise KeyError(f"Attempt to overwrite {name!r} in LogRecord")
            setattr(record, name, value)
        self.handle(record)

    def handle(self, record: LogRecord) -> None:
        if not self.filter(record):
            return
        fallback = [StreamHandler()] if record.levelno >= WARNING else []
        for handler in self._reachable_handlers() or fallback:
            if record.levelno >= handler.level:
                handler.handle(record)

    debug, info, warning = _at_level(DEBUG), _at_level(INFO), _at_level(WARNING)
    error, critical, warn = _at_level(ERROR), _at_level(CRITICAL), warning

    def exception(
        self, msg: object, *args: object, exc_info: object = True, extra: dict | None = None
    ) -> None:
        self.error(msg, *args, exc_info=exc_info, extra=extra)


class LoggerAdapter:
    """Logs through a logger, with the same `extra` on every record."""

    def __init__(self, logger: Logger, extra: dict | None = None, merge_extra: bool = False) -> None:
        self.logger, self.extra, self.merge_extra = logger, extra, merge_extra

    def __getattr__(self, name: str) -> object:
        return getattr(self.logger, name)

    def process(self, msg: object, kwargs: dict) -> tuple[object, dict]:
        own = kwargs.get("extra") if self.merge_extra else None
        return msg, kwargs | {"extra": {**(self.extra or {}), **(own or {})}}

    def log(self, level: int, msg: object, *args: object, **options: object) -> None:
        if self.logger.isEnabledFor(level):
            msg, options = self.process(msg, options)
            self.logger.log(level, msg, *args, **options)

    debug, info, warning = _at_level(DEBUG), _at_level(INFO), _at_level(WARNING)
    error, critical = _at_level(ERROR), _at_level(CRITICAL)

    def exception(self, msg: object, *args: object, exc_info: object = True, **options: object) -> None:
        self.error(msg, *args, exc_info=exc_info, **options)


root = Logger("root", WARNING)
_loggers = {"root": root}


def getLogger(name: str | None = None) -> Logger:
    name = name or "root"
    if name not in _loggers:
        _loggers[name] = Logger(name)
    return _loggers[name]


def shutdown() -> None:
    for logger in _loggers.values():
        for handler in logger.handlers:
            handler.close()


def basicConfig(
    *,
    level: int | str | None = None,
    format: str | None = None,
    datefmt: str | None = None,
    style: str = "%",
    stream: object = None,
    handlers: list | None = None,
    filename: str | None = None,
    filemode: str = "a",
    encoding: str | None = None,
    force: bool = False,
) -> None:
    """Gives the root logger its handlers, unless it has some."""
    if root.handlers and not force:
        return
    if handlers is None:
        handlers = [FileHandler(filename, filemode, encoding) if filename else StreamHandler(stream)]
    standard = "%(levelname)s:%(name)s:%(message)s" if style == "%" else "{levelname}:{name}:{message}"
    formatter = Formatter(format or standard, datefmt, style)
    for handler in handlers:
        handler.setFormatter(handler.formatter or formatter)
    root.handlers = list(handlers)
    if level is not None:
        root.setLevel(level)


def _through_root(method: Callable) -> Callable:
    def send(*args: object, **options: object) -> None:
        basicConfig()
        method(*args, **options)

    return send


debug, info, warning, error, critical, exception, log = map(
    _through_root, (root.debug, root.info, root.warning, root.error, root.critical, root.exception, root.log)
)
