"""How a message gives its headers: as they were written (`compat32`), or decoded (`default`).

`SMTP` is `default`, but ends the lines that it writes with CRLF.
"""

__all__ = ["SMTP", "compat32", "default"]

compat32 = "compat32"
default = "default"
SMTP = "SMTP"
