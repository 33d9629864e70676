"""From the text of a mail to a tree of messages."""

from __future__ import annotations

import re
from email.message import EmailMessage, Message
from typing import Any

__all__ = ["BytesParser", "Parser"]

_HEADER = re.compile(r"([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)(?:\n|\Z)")
_ENVELOPE = re.compile(r"(?:From .*\n)?")


def _parts(body: str, boundary: str) -> list[str]:
    pieces = re.split(rf"(?:\r?\n|\A)--{re.escape(boundary)}(--)?[ \t]*\r?(?:\n|\Z)", body)
    closers, parts = pieces[1::2], pieces[2::2]
    return parts[: closers.index("--")] if "--" in closers else parts


def _read(text: str, kind: type, encoding: str, headersonly: bool) -> Message:
    message, at = kind(), _ENVELOPE.match(text).end()
    while found := _HEADER.match(text, at):
        message._headers.append((found[1], found[2].rstrip("\r").encode(encoding).decode(errors="replace")))
        at = found.end()
    body = text[at:].removeprefix("\r\n" if text.startswith("\r\n", at) else "\n")
    boundary = message.get_content_maintype() == "multipart" and message.get_boundary()
    parts = _parts(body, boundary) if boundary else [body] * (message.get_content_type() == "message/rfc822")
    message._encoding, message._payload = encoding, body
    if parts and not headersonly:
        message._payload = [_read(part, kind, encoding, False) for part in parts]
    return message


class _Parser:
    def __init__(self, *, policy: str | None = None) -> None:
        self._kind = {None: Message, "compat32": Message, "default": EmailMessage, "SMTP": EmailMessage}[
            policy
        ]


class Parser(_Parser):
    def parsestr(self, text: str, headersonly: bool = False) -> Message:
        return _read(text, self._kind, "utf-8", headersonly)

    def parse(self, fp: Any, headersonly: bool = False) -> Message:
        return self.parsestr(fp.read(), headersonly)


class BytesParser(_Parser):
    def parsebytes(self, text: bytes, headersonly: bool = False) -> Message:
        # Latin-1 keeps every byte, until a part says what its own character set is.
        return _read(text.decode("latin-1"), self._kind, "latin-1", headersonly)

    def parse(self, fp: Any, headersonly: bool = False) -> Message:
        return self.parsebytes(re.sub(rb"\r\n?", b"\n", fp.read()), headersonly)
