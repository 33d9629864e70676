import calendar
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from email.utils import format_datetime, formataddr, getaddresses, parseaddr, parsedate_to_datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


class Summer(tzinfo):
    def utcoffset(self, dt):
        return timedelta(hours=1) + self.dst(dt)

    def dst(self, dt):
        return timedelta(hours=4 <= dt.month <= 9)

    def tzname(self, dt):
        return "SUM"


noon = datetime(2024, 7, 1, 12, tzinfo=UTC)
local = noon.astimezone(Summer())
print(local, f"{local:%H:%M %Z%z}", local == noon, len({local, noon}), local - noon)
print(UTC is timezone.utc, datetime.fromisoformat("2024-01-01T00:00Z").tzinfo is UTC, timezone(timedelta(0), "Z"))
york = ZoneInfo("America/New_York")
print(york is ZoneInfo("America/New_York"), york.key, repr(datetime(2024, 11, 3, 6, 30, tzinfo=UTC).astimezone(york)))
try:
    ZoneInfo("Mars/Olympus")
except ZoneInfoNotFoundError as error:
    print(error)
print(date.min, datetime.max, timedelta.max, isinstance(noon, date), sorted({date(2024, 1, 2), date(2023, 5, 6)}))
print(datetime.now(UTC) > noon, date.today().year >= 2024, time.time() > 1e9, time.monotonic() <= time.monotonic())
print(time.gmtime(86400), time.strftime("%F %T", time.gmtime(1e9)), time.strptime("2024-03-01", "%Y-%m-%d").tm_yday)
print(calendar.monthrange(2024, 2), calendar.leapdays(1900, 2025), calendar.timegm(noon.timetuple()))
print(calendar.month(2024, 2), calendar.monthcalendar(2021, 2), list(calendar.day_abbr), calendar.month_name[9])
print(calendar.Calendar(6).monthdatescalendar(2024, 3)[0][0], list(calendar.Calendar().itermonthdays2(2024, 3))[:6])
for header in ("Tue, 5 Mar 2024 09:07:01 -0330", "5 Mar 24 09:07 EST (x)", "Mon, 01 Jan 2024 00:00:00 -0000"):
    print(repr(parsedate_to_datetime(header)), format_datetime(parsedate_to_datetime(header)))
for header in ('"Doe, J." <j@x.org>', "j@x.org (Jo)", "Jo  Doe <j@x.org>", "<j@x.org>", "", "nobody"):
    print(parseaddr(header), formataddr(parseaddr(header)))
print(getaddresses(['a@x.org, "B, b" <b@x.org>', "c@x.org"]), formataddr(("Zoë Doe", "z@x.org")))
