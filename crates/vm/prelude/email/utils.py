"""The addresses and dates of mail headers (RFC 5322)."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone

__all__ = [
    "format_datetime",
    "formataddr",
    "formatdate",
    "getaddresses",
    "make_msgid",
    "mktime_tz",
    "parseaddr",
    "parsedate",
    "parsedate_to_datetime",
    "parsedate_tz",
    "quote",
    "unquote",
]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONE_HOURS = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "AST": -4, "EST": -5, "CST": -6, "MST": -7, "PST": -8}
_ZONE_HOURS.update({"ADT": -3, "EDT": -4, "CDT": -5, "MDT": -6, "PDT": -7})
_DATE = (
    r"(?i)\s*(?:[a-z]+,\s*|(?:mon|tue|wed|thu|fri|sat|sun)\s+)?"
    r"(?:(?P<day>\d+)[\s-]+(?P<month>[a-z]+)|(?P<month_first>[a-z]+)\s+(?P<day_second>\d+)),?[\s-]+"
    r"(?:(?P<year>\d+),?\s+)?(?P<hour>\d+)[:.](?P<minute>\d+)(?:[:.](?P<second>\d+))?"
    r"\s*(?P<zone>[+-]\d+(?=\s|$)|[a-z]+)?(?:\s*(?P<year_last>\d+))?"
)
_ADDRESS_TOKEN = r'"(?:[^"\\]|\\.)*"?|\((?:[^()\\]|\\.|\([^()]*\))*\)?|<[^>]*>?|[,;:]|[^\s"(<,;:]+'


def quote(str: str) -> str:
    return str.replace("\\", "\\\\").replace('"', '\\"')


def unquote(str: str) -> str:
    if len(str) > 1 and str[0] + str[-1] == '""':
        return re.sub(r'\\([\\"])', r"\1", str[1:-1])
    return str[1:-1] if str[:1] + str[-1:] == "<>" else str


def _mailbox(tokens: list[str]) -> tuple[str, str]:
    comments = " ".join(token[1:].removesuffix(")") for token in tokens if token[0] == "(")
    words = [token for token in tokens if token[0] not in "(<"]
    bracketed = [token for token in tokens if token[0] == "<"]
    if bracketed:
        name = " ".join(unquote(word) for word in words)
        return f"{name} ({comments})" if comments else name, bracketed[0].strip("<> \t")
    if "@" not in "".join(words):
        return comments, words[0] if words else ""
    local, _, domain = " ".join(words).partition("@")
    return comments, f"{local.strip()}@{domain.strip()}"


def _mailboxes(header: str) -> list[tuple[str, str]]:
    groups = [[]]
    for token in re.findall(_ADDRESS_TOKEN, header):
        if token == ":":
            groups[-1] = []  # what came before was the name of a group
        elif token in (",", ";"):
            groups.append([])
        else:
            groups[-1].append(token)
    return [_mailbox(tokens) for tokens in groups if tokens]


def getaddresses(fieldvalues: list[str]) -> list[tuple[str, str]]:
    return _mailboxes(", ".join(str(value) for value in fieldvalues))


def parseaddr(addr: str) -> tuple[str, str]:
    """The name and address, or two empty strings unless the text holds exactly one mailbox."""
    found = _mailboxes(addr or "")
    return found[0] if len(found) == 1 and found[0][1].count("@") < 2 else ("", "")


def formataddr(pair: tuple[str, str], charset: str = "utf-8") -> str:
    name, address = pair
    address.encode("ascii")
    if not name:
        return address
    if not name.isascii():
        name = _encoded_word(name.encode(charset), charset)
    elif any(char in '()<>[]@,:;.\\"' for char in name):
        name = f'"{quote(name)}"'
    return f"{name} <{address}>"


def make_msgid(idstring: str | None = None, domain: str | None = None) -> str:
    from secrets import randbits

    return f"<{randbits(64)}.{randbits(64)}{f'.{idstring}' if idstring else ''}@{domain or 'localhost'}>"


def _encoded_word(data: bytes, charset: str, slack: int = 0) -> str:
    """The shorter of the two encodings of RFC 2047. The legible one may be longer by `slack`."""
    from base64 import b64encode

    plain = [byte < 128 and (chr(byte).isalnum() or chr(byte) in "-!*+/ ") for byte in data]
    quoted = "".join(chr(byte) if keep else f"={byte:02X}" for byte, keep in zip(data, plain)).replace(
        " ", "_"
    )
    packed = b64encode(data).decode()
    return f"=?{charset}?b?{packed}?=" if len(packed) + slack < len(quoted) else f"=?{charset}?q?{quoted}?="


def _read_date(text: str | None) -> tuple[tuple, int | None] | None:
    """Six calendar fields, and the zone's offset in seconds if it is known."""
    found = re.match(_DATE, text or "")
    if not found:
        return None
    month, year = (found["month"] or found["month_first"])[:3].lower(), found["year"] or found["year_last"]
    if month not in _MONTHS or not year:
        return None
    year, zone = int(year), (found["zone"] or "").upper()
    if year < 100:
        year += 2000 if year < 69 else 1900
    offset = _ZONE_HOURS[zone] * 3600 if zone in _ZONE_HOURS else None
    if zone[1:].isdigit() and zone != "-0000":
        hours, minutes = divmod(int(zone[1:]), 100)
        offset = (hours * 60 + minutes) * (-60 if zone[0] == "-" else 60)
    rest = found["day"] or found["day_second"], found["hour"], found["minute"], found["second"] or 0
    return (year, _MONTHS.index(month) + 1, *[int(field) for field in rest]), offset


def parsedate_tz(data: str) -> tuple | None:
    found = _read_date(data)
    return found and (*found[0], 0, 1, -1, found[1] or 0)


def parsedate(data: str) -> tuple | None:
    found = parsedate_tz(data)
    return found and found[:9]


def parsedate_to_datetime(data: str) -> datetime:
    found = _read_date(data)
    if not found:
        raise ValueError(f'Invalid date value or format "{data}"')
    fields, offset = found
    return datetime(*fields, tzinfo=None if offset is None else timezone(timedelta(seconds=offset)))


def mktime_tz(data: tuple) -> int:
    from calendar import timegm

    return timegm(data) - (data[9] or 0)


def format_datetime(dt: datetime, usegmt: bool = False) -> str:
    if usegmt and dt.tzinfo != timezone.utc:
        raise ValueError("usegmt option requires a UTC datetime")
    return f"{dt:%a, %d %b %4Y %T} {'GMT' if usegmt else dt.strftime('%z') or '-0000'}"


def formatdate(timeval: float | None = None, localtime: bool = False, usegmt: bool = False) -> str:
    zone = timezone.utc if localtime or usegmt else None
    moment = datetime.now(zone) if timeval is None else datetime.fromtimestamp(timeval, zone)
    return format_datetime(moment, usegmt and not localtime)
