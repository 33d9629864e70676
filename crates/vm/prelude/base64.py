"""The encodings of RFC 4648."""

import binascii

__all__ = [
    "b16decode",
    "b16encode",
    "b32decode",
    "b32encode",
    "b64decode",
    "b64encode",
    "decodebytes",
    "encodebytes",
    "standard_b64decode",
    "standard_b64encode",
    "urlsafe_b64decode",
    "urlsafe_b64encode",
]

_BASE32 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"


def _as_bytes(data: str | bytes) -> bytes:
    if isinstance(data, str):
        if not data.isascii():
            raise ValueError("string argument should contain only ASCII characters")
        return data.encode()
    if not isinstance(data, (bytes, bytearray)):
        raise TypeError(
            f"argument should be a bytes-like object or ASCII string, not {type(data).__name__!r}"
        )
    return data


def b64encode(s: bytes, altchars: bytes | None = None) -> bytes:
    text = binascii.b2a_base64(s, newline=False)
    return text if altchars is None else text.translate(bytes.maketrans(b"+/", altchars))


def b64decode(s: str | bytes, altchars: str | bytes | None = None, validate: bool = False) -> bytes:
    text = _as_bytes(s)
    if altchars is not None:
        text = text.translate(bytes.maketrans(_as_bytes(altchars), b"+/"))
    return binascii.a2b_base64(text, strict_mode=validate)


standard_b64encode = b64encode
standard_b64decode = decodebytes = b64decode


def urlsafe_b64encode(s: bytes) -> bytes:
    return b64encode(s, b"-_")


def urlsafe_b64decode(s: str | bytes) -> bytes:
    return b64decode(s, b"-_")


def encodebytes(s: bytes) -> bytes:
    text = b64encode(s)
    return b"".join([text[at : at + 76] + b"\n" for at in range(0, len(text), 76)])


def b32encode(s: bytes) -> bytes:
    digits = []
    for at in range(0, len(s), 5):
        group = int.from_bytes(s[at : at + 5].ljust(5, b"\0"), "big")
        digits += [_BASE32[group >> shift & 31] for shift in range(35, -1, -5)]
    return bytes(digits[: (len(s) * 8 + 4) // 5]).ljust(len(digits), b"=")


def b32decode(s: str | bytes, casefold: bool = False, map01: str | bytes | None = None) -> bytes:
    text = _as_bytes(s)
    if map01 is not None:
        text = text.replace(b"0", b"O").replace(b"1", _as_bytes(map01))
    digits = (text.upper() if casefold else text).rstrip(b"=")
    if len(text) % 8 or len(text) - len(digits) not in (0, 1, 3, 4, 6):
        raise binascii.Error("Incorrect padding")
    if digits.translate(None, _BASE32):
        raise binascii.Error("Non-base32 digit found")
    values = digits.translate(bytes.maketrans(_BASE32, b"0123456789abcdefghijklmnopqrstuv")).decode()
    groups = [
        int(values[at : at + 8].ljust(8, "0"), 32).to_bytes(5, "big") for at in range(0, len(values), 8)
    ]
    return b"".join(groups)[: len(digits) * 5 // 8]


def b16encode(s: bytes) -> bytes:
    return binascii.hexlify(s).upper()


def b16decode(s: str | bytes, casefold: bool = False) -> bytes:
    text = _as_bytes(s).upper() if casefold else _as_bytes(s)
    if text.translate(None, b"0123456789ABCDEF"):
        raise binascii.Error("Non-base16 digit found")
    return binascii.unhexlify(text)
