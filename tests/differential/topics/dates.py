"""Dates, durations and zones: arithmetic, and text in both directions."""

SETUP = """
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo
"""

ZONES = [
    "timezone.utc",
    "timezone(timedelta(minutes=-210))",
    "ZoneInfo('America/New_York')",
    "ZoneInfo('Europe/Paris')",
]
FORMATS = [
    "%Y-%m-%d",
    "%Y%m%d%H%M%S",
    "%d/%m/%y %I:%M %p",
    "%b %d, %Y",
    "%A %d %B",
    "%Y %j",
    "%H:%M:%S.%f%z",
    "%c",
]
FORMATS += ["%G-W%V-%u", "%Y %U %a", "%Y %W %w", "%m%d"]
ISO = [
    "2024-02-29T23:59:07.25+05:30",
    "20240229T235907Z",
    "2020-W53-7 08:15",
    "1999-12-31",
    "2021-03-04 05:06:07,123456789",
]


def moment(rng, zones=(None, *ZONES)):
    changeover = rng.choice([(2024, 3, 10), (2024, 3, 31), (2024, 10, 27), (2024, 11, 3)])
    day = rng.choice([changeover, (rng.randint(1990, 2022), rng.choice([1, 2, 7, 12]), rng.randint(1, 31))])
    clock = (
        rng.choice([1, 2, rng.randint(0, 23)]),
        rng.randint(0, 59),
        rng.choice([0, 7]),
        rng.choice([0, 1500]),
    )
    return f"datetime(*{day + clock}, {rng.choice(zones)}, fold={rng.randint(0, 1)})"


def duration(rng):
    units = rng.sample(["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"], 2)
    amounts = [0, 0.5, rng.randint(-500, 500), rng.uniform(-9, 9), rng.randint(-(10**7), 10**7)]
    return f"timedelta({', '.join(f'{unit}={rng.choice(amounts)}' for unit in units)})"


def damaged(rng, text):
    at = rng.randrange(len(text))
    return rng.choice(
        [text, text, text[:at], text[:at] + rng.choice("0139") * text[at].isdigit() + text[at + 1 :]]
    )


def case(rng):
    from datetime import UTC, datetime

    a, b, d, e, form = moment(rng), moment(rng), duration(rng), duration(rng), rng.choice(FORMATS)
    written = datetime.fromtimestamp(rng.uniform(0, 2e9), UTC).strftime(form)
    directives = " ".join(
        f"%{rng.choice(['', '', '-'])}{c}" for c in rng.sample("aAbBcCdDeFgGHIjmMpRSTuUVwWyY", 4)
    )
    values = rng.choice(
        [
            f"(x := {a}, str(x), x.isoformat(timespec='milliseconds'), x.utcoffset(), x.dst(), x.tzname(), x.timetz())",
            f"(x := {a}).isocalendar(), x.weekday(), x.toordinal(), x.timetuple(), x.ctime()",
            f"(x := {moment(rng, ZONES)}).timestamp(), x.astimezone({rng.choice(ZONES)})",
            f"datetime.fromtimestamp({rng.uniform(0, 2e9) * rng.choice([1, 1, 1000])}, {rng.choice(ZONES)})",
            f"{a} {rng.choice(['-', '<', '==', '>='])} {b}",
            f"{a} {rng.choice('+-')} {d}",
            f"{a}.date() {rng.choice('+-')} {rng.choice([d, b + '.date()'])}",
            f"(x := {d}, str(x), x.total_seconds(), abs(x), bool(x))",
            f"{d} {rng.choice(['+', '-', '/', '//', '%', '<'])} {e}",
            f"{d} {rng.choice(['*', '/', '//'])} {rng.choice([0, 2, -7, 0.5, 1.1])}",
            f"{a}.strftime({directives + ' %f %z %Z %%'!r})",
            f"datetime.strptime({damaged(rng, written)!r}, {form!r})",
            f"datetime.fromisoformat({rng.choice(ISO)!r}), date.fromisoformat({damaged(rng, ISO[3])!r})",
            f"time.fromisoformat({rng.choice(['07', '24:00', 'T0708', '07:8', '07:08:09.5Z', '07:08-0130'])!r})",
            f"date.fromisocalendar({rng.randint(2019, 2021)}, {rng.choice([0, 1, 53])}, {rng.randint(1, 8)})",
        ]
    )
    return f"({values})"
