"""The encoded words of mail headers (RFC 2047)."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Iterable

__all__ = ["Header", "decode_header", "make_header"]

_WORD = re.compile(r"=\?([^?]*)\?([qQbB])\?(.*?)\?=")


def _unquoted(data: bytes) -> bytes:
    """Undo the quoted-printable encoding."""
    return re.sub(rb"=([0-9A-Fa-f]{2})|=\r?\n", lambda found: bytes.fromhex((found[1] or b"").decode()), data)


def _unpacked(data: bytes) -> bytes:
    """Undo base64, whatever its padding."""
    return b64decode(data + b"===")


def decode_header(header: str) -> list[tuple[str | bytes, str | None]]:
    if not _WORD.search(header):
        return [(header, None)]
    pieces, runs = _WORD.split(" ".join(line.lstrip() for line in header.splitlines())), []
    for at in range(0, len(pieces), 4):
        plain, word = pieces[at], pieces[at + 1 : at + 4]
        if plain.strip() or plain and not word:
            runs.append((plain.encode("latin-1", "backslashreplace"), None))
        if word:
            charset, data = word[0].lower(), word[2].encode()
            data = _unpacked(data) if word[1] in "bB" else _unquoted(data.replace(b"_", b" "))
            runs.append((runs.pop()[0] + data if runs and runs[-1][1] == charset else data, charset))
    return runs


def Header(s: str | bytes = "", charset: str | None = None) -> str:
    """The text itself, which a message encodes when it is written out."""
    return s if isinstance(s, str) else s.decode(charset or "ascii")


def make_header(decoded_seq: Iterable[tuple[str | bytes, str | None]]) -> str:
    """The decoded text itself, where CPython gives an object that converts to it."""
    return "".join(
        part if isinstance(part, str) else part.decode(charset or "latin-1") for part, charset in decoded_seq
    )
