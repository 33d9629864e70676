"""Months and weeks of the Gregorian calendar, with English names."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta

__all__ = [
    "APRIL",
    "AUGUST",
    "DECEMBER",
    "FEBRUARY",
    "FRIDAY",
    "JANUARY",
    "JULY",
    "JUNE",
    "MARCH",
    "MAY",
    "MONDAY",
    "NOVEMBER",
    "OCTOBER",
    "SATURDAY",
    "SEPTEMBER",
    "SUNDAY",
    "THURSDAY",
    "TUESDAY",
    "WEDNESDAY",
    "Calendar",
    "IllegalMonthError",
    "IllegalWeekdayError",
    "TextCalendar",
    "day_abbr",
    "day_name",
    "firstweekday",
    "isleap",
    "leapdays",
    "mdays",
    "month",
    "month_abbr",
    "month_name",
    "monthcalendar",
    "monthrange",
    "prmonth",
    "setfirstweekday",
    "timegm",
    "weekday",
    "weekheader",
]

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
JANUARY, FEBRUARY, MARCH, APRIL, MAY, JUNE = range(1, 7)
JULY, AUGUST, SEPTEMBER, OCTOBER, NOVEMBER, DECEMBER = range(7, 13)
day_name = [date(2001, 1, day).strftime("%A") for day in range(1, 8)]
day_abbr = [name[:3] for name in day_name]
month_name = [""] + [date(2001, number, 1).strftime("%B") for number in range(1, 13)]
month_abbr = [name[:3] for name in month_name]
mdays = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


class IllegalMonthError(ValueError):
    """A month outside 1 to 12."""


class IllegalWeekdayError(ValueError):
    """A weekday outside 0 to 6."""


def isleap(year: int) -> bool:
    return year % (400 if year % 100 == 0 else 4) == 0


def leapdays(y1: int, y2: int) -> int:
    """How many leap years there are in `range(y1, y2)`."""
    return sum(
        sign * ((y2 - 1) // period - (y1 - 1) // period) for sign, period in ((1, 4), (-1, 100), (1, 400))
    )


def weekday(year: int, month: int, day: int) -> int:
    # The calendar repeats every 400 years.
    return date(2000 + year % 400, month, day).weekday()


def monthrange(year: int, month: int) -> tuple[int, int]:
    if not 1 <= month <= 12:
        raise IllegalMonthError(f"bad month number {month!r}; must be 1-12")
    return weekday(year, month, 1), 29 if month == 2 and isleap(year) else mdays[month]


def timegm(tuple: tuple) -> int:
    days = (date(tuple[0], tuple[1], 1) - date(1970, 1, 1)).days + tuple[2] - 1
    return days * 86400 + tuple[3] * 3600 + tuple[4] * 60 + tuple[5]


def _groups(items: Iterator, size: int) -> list[list]:
    items = list(items)
    return [items[start : start + size] for start in range(0, len(items), size)]


class Calendar:
    """Lays months out in whole weeks."""

    def __init__(self, firstweekday: int = 0) -> None:
        self.firstweekday = firstweekday % 7

    def getfirstweekday(self) -> int:
        return self.firstweekday

    def setfirstweekday(self, firstweekday: int) -> None:
        self.firstweekday = firstweekday % 7

    def iterweekdays(self) -> Iterator[int]:
        return ((self.firstweekday + offset) % 7 for offset in range(7))

    def _days(self, year: int, month: int) -> range:
        """The month's day numbers, run on at both ends to fill its weeks."""
        first, length = monthrange(year, month)
        start = 1 - (first - self.firstweekday) % 7
        return range(start, length + 1 + (start - length - 1) % 7)

    def itermonthdates(self, year: int, month: int) -> Iterator[date]:
        return (date(year, month, 1) + timedelta(day - 1) for day in self._days(year, month))

    def itermonthdays(self, year: int, month: int) -> Iterator[int]:
        length = monthrange(year, month)[1]
        return (day if 1 <= day <= length else 0 for day in self._days(year, month))

    def itermonthdays2(self, year: int, month: int) -> Iterator[tuple]:
        return (
            (day, place % 7) for place, day in enumerate(self.itermonthdays(year, month), self.firstweekday)
        )

    def itermonthdays3(self, year: int, month: int) -> Iterator[tuple]:
        return ((day.year, day.month, day.day) for day in self.itermonthdates(year, month))

    def itermonthdays4(self, year: int, month: int) -> Iterator[tuple]:
        return ((day.year, day.month, day.day, day.weekday()) for day in self.itermonthdates(year, month))

    def monthdatescalendar(self, year: int, month: int) -> list[list]:
        return _groups(self.itermonthdates(year, month), 7)

    def monthdayscalendar(self, year: int, month: int) -> list[list]:
        return _groups(self.itermonthdays(year, month), 7)

    def monthdays2calendar(self, year: int, month: int) -> list[list]:
        return _groups(self.itermonthdays2(year, month), 7)

    def yeardatescalendar(self, year: int, width: int = 3) -> list[list]:
        return _groups((self.monthdatescalendar(year, month) for month in range(1, 13)), width)

    def yeardayscalendar(self, year: int, width: int = 3) -> list[list]:
        return _groups((self.monthdayscalendar(year, month) for month in range(1, 13)), width)


class TextCalendar(Calendar):
    """Writes months as plain text."""

    def formatweekheader(self, width: int) -> str:
        names = day_abbr if width < 9 else day_name
        return " ".join(names[day][:width].center(width) for day in self.iterweekdays())

    def formatmonth(self, theyear: int, themonth: int, w: int = 0, l: int = 0) -> str:  # noqa: E741
        width = max(w, 2)
        weeks = self.monthdayscalendar(theyear, themonth)
        lines = [f"{month_name[themonth]} {theyear}".center(7 * width + 6), self.formatweekheader(width)]
        lines += [" ".join(f"{day or '':>2}".center(width) for day in week) for week in weeks]
        return "".join(line.rstrip() + "\n" * max(l, 1) for line in lines)

    def prmonth(self, theyear: int, themonth: int, w: int = 0, l: int = 0) -> None:  # noqa: E741
        print(self.formatmonth(theyear, themonth, w, l), end="")


_shared = TextCalendar()
firstweekday = _shared.getfirstweekday
month = _shared.formatmonth
monthcalendar = _shared.monthdayscalendar
prmonth = _shared.prmonth
weekheader = _shared.formatweekheader


def setfirstweekday(firstweekday: int) -> None:
    if not 0 <= firstweekday <= 6:
        raise IllegalWeekdayError(f"bad weekday number {firstweekday!r}; must be 0 (Monday) to 6 (Sunday)")
    _shared.setfirstweekday(firstweekday)
