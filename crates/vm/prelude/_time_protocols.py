"""What the natives of `datetime` hand over: reading the clock, and zones that a script defines."""

from __future__ import annotations

from datetime import date, datetime, timedelta, tzinfo

from _host import time_ns
from _time import from_micros


def now(zone: tzinfo | None) -> datetime:
    return from_micros(time_ns() // 1000, zone)


def today() -> date:
    return now(None).date()


def consult_zone(zone: tzinfo, wanted: int, micros: int | None, fold: int) -> tuple:
    """`wanted`, `fold`, and the zone's offset, daylight saving or name at a reading of its clocks."""
    moment = None if micros is None else from_micros(micros, None).replace(tzinfo=zone, fold=fold)
    method, kind = [("utcoffset", timedelta), ("dst", timedelta), ("tzname", str)][wanted]
    answer = getattr(zone, method)(moment)
    if answer is not None and not isinstance(answer, kind):
        raise TypeError(
            f"tzinfo.{method}() must return None or {kind.__name__}, not '{type(answer).__name__}'"
        )
    if isinstance(answer, timedelta) and abs(answer).days:
        raise ValueError(
            "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)."
        )
    return wanted, fold, answer


def localize(moment: datetime) -> datetime:
    return moment.tzinfo.fromutc(moment)


def default_fromutc(moment: datetime) -> datetime:
    """Moves to standard time, then adds the daylight saving that is in force there."""
    offset, saving = moment.utcoffset(), moment.dst()
    if offset is None or saving is None:
        raise ValueError(f"fromutc: non-None {'utcoffset' if offset is None else 'dst'}() result required")
    standard = moment + (offset - saving)
    return standard + standard.dst()


class IsoCalendarDate(tuple):
    @property
    def year(self) -> int:
        return self[0]

    @property
    def week(self) -> int:
        return self[1]

    @property
    def weekday(self) -> int:
        return self[2]

    def __repr__(self) -> str:
        return f"datetime.IsoCalendarDate(year={self[0]}, week={self[1]}, weekday={self[2]})"
