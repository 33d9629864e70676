"""How a message gives its headers: as they were written (`compat32`), or decoded (`default`)."""

__all__ = ["compat32", "default"]

compat32 = "compat32"
default = "default"
