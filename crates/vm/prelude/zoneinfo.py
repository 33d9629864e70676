"""The zones of the IANA database, from a copy that is built in. `ZoneInfo` itself is native."""

from __future__ import annotations

from _time import zone_names

__all__ = ["ZoneInfoNotFoundError", "available_timezones"]


class ZoneInfoNotFoundError(KeyError):
    """The database has no zone of that name."""


def _not_found(key: str) -> ZoneInfoNotFoundError:
    return ZoneInfoNotFoundError(f"No time zone found with key {key}")


def available_timezones() -> set[str]:
    return set(zone_names())
