"""Byte order marks, and the encodings of `str.encode` as functions."""

__all__ = [
    "BOM_UTF16",
    "BOM_UTF16_BE",
    "BOM_UTF16_LE",
    "BOM_UTF32",
    "BOM_UTF32_BE",
    "BOM_UTF32_LE",
    "BOM_UTF8",
    "decode",
    "encode",
    "iterdecode",
    "open",
]

BOM_UTF8 = b"\xef\xbb\xbf"
BOM_UTF16 = BOM_UTF16_LE = b"\xff\xfe"
BOM_UTF16_BE = b"\xfe\xff"
BOM_UTF32 = BOM_UTF32_LE = b"\xff\xfe\0\0"
BOM_UTF32_BE = b"\0\0\xfe\xff"


def open(filename: object, mode: str = "r", encoding: str | None = None, errors: str = "strict") -> object:
    """With an encoding, line endings are left as they are."""
    import io

    if encoding is None:
        return io.open(filename, mode)
    return io.open(filename, mode.replace("b", ""), -1, encoding, errors, "")


def iterdecode(iterator: object, encoding: str, errors: str = "strict") -> object:
    from io import _Decoder

    decoder = _Decoder(encoding, errors)
    for data in iterator:
        if text := decoder.decode(data, False):
            yield text
    if text := decoder.decode(b"", True):
        yield text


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
