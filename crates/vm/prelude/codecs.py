"""Byte order marks, and the encodings of `str.encode` as functions."""

__all__ = ["BOM_UTF8", "BOM_UTF16", "BOM_UTF16_BE", "BOM_UTF16_LE", "decode", "encode"]

BOM_UTF8 = b"\xef\xbb\xbf"
BOM_UTF16 = BOM_UTF16_LE = b"\xff\xfe"
BOM_UTF16_BE = b"\xfe\xff"


def encode(obj: object, encoding: str = "utf-8", errors: str = "strict") -> object:
    if encoding in ("rot13", "rot_13"):
        return _rotate(obj)
    return obj.hex().encode() if encoding == "hex" else obj.encode(encoding, errors)


def decode(obj: object, encoding: str = "utf-8", errors: str = "strict") -> object:
    if encoding in ("rot13", "rot_13"):
        return _rotate(obj)
    data = (
        obj.encode()
        if isinstance(obj, str) and encoding in ("hex", "unicode_escape", "unicode-escape")
        else obj
    )
    return bytes.fromhex(data.decode()) if encoding == "hex" else str(data, encoding, errors)


def _rotate(text: str) -> str:
    return text.translate({first + at: first + (at + 13) % 26 for first in b"Aa" for at in range(26)})
