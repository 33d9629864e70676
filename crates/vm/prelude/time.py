"""The host's clock, and conversions of its readings. The local zone is UTC."""

from __future__ import annotations

from datetime import UTC, date, datetime, timedelta

import _host

__all__ = [
    "altzone",
    "asctime",
    "ctime",
    "daylight",
    "gmtime",
    "localtime",
    "mktime",
    "monotonic",
    "monotonic_ns",
    "perf_counter",
    "perf_counter_ns",
    "process_time",
    "sleep",
    "strftime",
    "strptime",
    "struct_time",
    "time",
    "time_ns",
    "timezone",
    "tzname",
]

timezone = altzone = daylight = 0
tzname = ("UTC", "UTC")
_FIELDS = ("tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst")


def time_ns() -> int:
    return _host.time_ns()


def time() -> float:
    return _host.time_ns() / 1_000_000_000


def monotonic_ns() -> int:
    return _host.monotonic_ns()


def monotonic() -> float:
    return _host.monotonic_ns() / 1_000_000_000


perf_counter = process_time = monotonic
perf_counter_ns = monotonic_ns


def sleep(seconds: float, /) -> None:
    if not isinstance(seconds, (int, float)):
        raise TypeError(f"'{type(seconds).__name__}' object cannot be interpreted as an integer")
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _host.sleep(seconds)


class struct_time(tuple):
    """Nine fields of a calendar and a clock."""

    tm_zone = None
    tm_gmtoff = None

    def __getattr__(self, name: str) -> int:
        if name not in _FIELDS:
            raise AttributeError(f"'time.struct_time' object has no attribute '{name}'")
        return self[_FIELDS.index(name)]

    def __repr__(self) -> str:
        return f"time.struct_time({', '.join(f'{name}={value}' for name, value in zip(_FIELDS, self))})"


def _timetuple(day: date, isdst: int = -1) -> struct_time:
    clock = (0, 0, 0)
    if isinstance(day, datetime):
        clock = (day.hour, day.minute, day.second)
        isdst = isdst if day.dst() is None else int(bool(day.dst()))
    day_of_year = day.toordinal() - date(day.year, 1, 1).toordinal() + 1
    return struct_time((day.year, day.month, day.day, *clock, day.weekday(), day_of_year, isdst))


def _split(seconds: float | None, zone: str) -> struct_time:
    fields = _timetuple(datetime.fromtimestamp((time() if seconds is None else seconds) // 1), 0)
    fields.tm_zone, fields.tm_gmtoff = zone, 0
    return fields


def gmtime(seconds: float | None = None, /) -> struct_time:
    return _split(seconds, "GMT")


def localtime(seconds: float | None = None, /) -> struct_time:
    return _split(seconds, "UTC")


def _joined(fields: tuple, caller: str) -> datetime:
    """The moment of the fields. One that is out of its range carries into the next."""
    if not isinstance(fields, tuple):
        raise TypeError("Tuple or struct_time argument required")
    if len(fields) != 9:
        raise TypeError(f"{caller}(): illegal time tuple argument")
    years, month = divmod(fields[1] - 1, 12)
    rest = timedelta(days=fields[2] - 1, hours=fields[3], minutes=fields[4], seconds=fields[5])
    return datetime(fields[0] + years, month + 1, 1, tzinfo=UTC) + rest


def mktime(fields: tuple, /) -> float:
    return _joined(fields, "mktime").timestamp()


def strftime(format: str, fields: tuple | None = None, /) -> str:
    zone = getattr(fields, "tm_zone", None) or "UTC"
    # Unlike `datetime`, this has no microseconds, and leaves `%f` as it is.
    parts = [part.replace("%f", "%%f").replace("%Z", zone) for part in format.split("%%")]
    return _joined(localtime() if fields is None else fields, "strftime").strftime("%%".join(parts))


def strptime(string: str, format: str = "%a %b %d %H:%M:%S %Y", /) -> struct_time:
    try:
        moment = datetime.strptime(string, format)
    except ValueError as error:
        if str(error) != "day is out of range for month" or any(
            mark in format for mark in ("%Y", "%y", "%c", "%x")
        ):
            raise
        # With no year given, the 29th of February stands, though 1900 had none.
        leap = strptime(f"{string} 1904", f"{format} %Y")
        return struct_time((1900, *leap[1:]))
    fields = _timetuple(moment, 0 if "%Z" in format else -1)
    if moment.tzinfo:
        fields.tm_gmtoff = int(moment.utcoffset().total_seconds())
    return fields


def asctime(fields: tuple | None = None, /) -> str:
    return strftime("%c", fields)


def ctime(seconds: float | None = None, /) -> str:
    return asctime(localtime(seconds))
