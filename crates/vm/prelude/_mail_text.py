"""Writing a message out: folded headers, encoded bodies and boundaries."""

from __future__ import annotations

import re
from base64 import encodebytes
from email import utils
from hashlib import sha256
from urllib.parse import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from email.message import Message

__all__ = []

WIDTH = 78
# An encoded word of this many bytes fits a line.
_WORD_BYTES = 42


def parameter(name: str, value: str | None, in_ascii: bool) -> str:
    if value is None:
        return name
    if in_ascii and not value.isascii():
        return f"{name}*=utf-8''{quote(value, safe='')}"
    return f'{name}="{utils.quote(value)}"'


def _quoted_line(line: bytes) -> str:
    text = re.sub(rb"[^\t -<>-~]|[\t ]\Z", lambda found: b"=%02X" % found[0][0], line).decode()
    lines, at = [], 0
    while len(text) - at > WIDTH:
        # An escape is never split.
        escape = text.rfind("=", at + WIDTH - 3, at + WIDTH - 1)
        end = at + WIDTH - 1 if escape < 0 else escape
        lines.append(text[at:end] + "=\n")
        at = end
    return "".join(lines) + text[at:] + "\n"


def encode_body(data: bytes, transfer: str) -> str:
    """With `7bit` and `8bit`, each character of the result is one byte."""
    if transfer == "base64":
        return encodebytes(data).decode()
    if transfer == "quoted-printable":
        return "".join([_quoted_line(line) for line in data.splitlines()])
    if transfer not in ("7bit", "8bit"):
        raise ValueError(f"Unknown content transfer encoding {transfer}")
    return data.decode("ascii" if transfer == "7bit" else "latin-1")


def best_transfer(text: bytes) -> str:
    lines = text.splitlines(True)
    if all(len(line) <= WIDTH + 1 for line in lines):
        return "7bit" if text.isascii() else "8bit"
    sample = b"".join(lines[:10])
    is_shorter = len(encode_body(sample, "quoted-printable")) > -(-len(sample) // 3) * 4 + 1
    return "base64" if is_shorter else "quoted-printable"


def _encoded_words(text: str, slack: int) -> str:
    pieces = [b""]
    for character in text:
        if len(pieces[-1]) + len(character.encode()) > _WORD_BYTES:
            pieces.append(b"")
        pieces[-1] += character.encode()
    return " ".join([utils._encoded_word(piece, "utf-8", slack) for piece in pieces])


def _ascii_phrase(text: str) -> str:
    """Encodes from the first word that needs it to the last."""
    words = text.split(" ")
    places = [place for place, word in enumerate(words) if not word.isascii()]
    if places:
        span = slice(places[0], places[-1] + 1)
        words[span] = [_encoded_words(" ".join(words[span]), 4)]
    return " ".join(words)


def _ascii_address(address: object) -> str:
    name = address.display_name
    if name.isascii():
        return str(address)
    encoded = _ascii_phrase(name) if str(address).startswith(name) else _encoded_words(name, 4)
    return f"{encoded} <{address.addr_spec}>"


def _in_ascii(value: str) -> str:
    if hasattr(value, "addresses"):
        return ", ".join([_ascii_address(address) for address in value.addresses])
    if hasattr(value, "params"):
        return "; ".join(
            [value.partition(";")[0], *[parameter(*pair, True) for pair in value.params.items()]]
        )
    return _ascii_phrase(value) if hasattr(value, "name") else _encoded_words(value, 0)


def _header(name: str, value: str, width: int, in_ascii: bool) -> str:
    if re.search(r"[\r\n](?![ \t\n])|\n\n", value) or not re.fullmatch("[!-9;-~]+", name):
        raise ValueError(f"the header {name!r} holds a line break or a character that would start another")
    text = _in_ascii(value) if in_ascii and not value.isascii() else value
    if not width or "\n" in text:
        return f"{name}: {text}\n"
    lines = [f"{name}:"]
    for place, word in enumerate(re.findall(r' +(?:"[^"]*"|[^ ])*', f" {text}")):
        if place and word.strip() and len(lines[-1]) + len(word) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(lines) + "\n"


def _multipart(message: Message, parts: list[str]) -> str:
    boundary = message.get_boundary()
    if not boundary:
        # It is made from the parts, so none of them can hold it.
        digest = int.from_bytes(sha256("\0".join(parts).encode()).digest()[:8]) % 10**19
        message.set_boundary(boundary := f"{'=' * 15}{digest:019}==")
    before = "" if message.preamble is None else message.preamble + "\n"
    inner = "".join([f"--{boundary}\n{part}\n" for part in parts or [""]])
    return f"{before}{inner}--{boundary}--\n{message.epilogue or ''}"


def flatten(message: Message, width: int, in_ascii: bool, as_bytes: bool) -> str:
    """With `as_bytes`, each character of the result is one byte."""
    body, transfer = message._payload or "", None
    if message.is_multipart():
        parts = [flatten(part, width, in_ascii, as_bytes) for part in message._payload]
        body = _multipart(message, parts) if message.get_content_maintype() == "multipart" else "".join(parts)
    elif as_bytes:
        body = body.encode(message._encoding).decode("latin-1")
    elif message._encoding == "latin-1" and not body.isascii():
        body, transfer = encode_body(body.encode("latin-1"), "base64"), "base64"
    headers = [(name, value) for name, value in message.items() if not (transfer and _is_transfer(name))]
    if transfer:
        place = [_is_transfer(name) for name in message.keys()] + [True]
        headers.insert(place.index(True), ("Content-Transfer-Encoding", transfer))
    head = "".join([_header(name, value, width, in_ascii) for name, value in headers])
    head = head.encode().decode("latin-1") if as_bytes else head
    return f"{head}\n{body}".replace("\r\n", "\n")


def _is_transfer(name: str) -> bool:
    return name.lower() == "content-transfer-encoding"
