"""The headers of a tar file: ustar, with the long names of pax and GNU."""

from __future__ import annotations

__all__ = []

BLOCK = 512
REGTYPE = b"0"
LNKTYPE = b"1"
SYMTYPE = b"2"
DIRTYPE = b"5"

# Each field with its offset and width.
_TEXTS = (("name", 0, 100), ("linkname", 157, 100), ("uname", 265, 32), ("gname", 297, 32))
_NUMBERS = (("mode", 100, 8), ("uid", 108, 8), ("gid", 116, 8), ("size", 124, 12), ("mtime", 136, 12))
_PAX_KEYS = {"name": "path", "linkname": "linkpath"}


class TarError(Exception):
    pass


class ReadError(TarError):
    pass


class TarInfo:
    """What a header says of one member."""

    def __init__(self, name: str = "") -> None:
        self.name, self.mode, self.type = name, 0o644, REGTYPE
        self.uid = self.gid = self.size = self.mtime = self.offset = self.offset_data = 0
        self.linkname = self.uname = self.gname = ""
        self.pax_headers = {}

    def __repr__(self) -> str:
        return f"<TarInfo {self.name!r}>"

    @property
    def path(self) -> str:
        return self.name

    def isfile(self) -> bool:
        return self.type in (REGTYPE, b"\0", b"7")

    isreg = isfile

    def isdir(self) -> bool:
        return self.type == DIRTYPE

    def issym(self) -> bool:
        return self.type == SYMTYPE

    def islnk(self) -> bool:
        return self.type == LNKTYPE

    def isdev(self) -> bool:
        return self.type in (b"3", b"4", b"6")


def padding(size: int) -> int:
    return -size % BLOCK


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")


def _number(data: bytes) -> int:
    if data[0] & 0x80:
        return int.from_bytes(data[1:], "big", signed=data[0] == 0xFF)
    return int(_text(data).strip() or "0", 8)


def _checksum(block: bytes) -> int:
    return sum(block[:148]) + 8 * ord(" ") + sum(block[156:])


def _parse(block: bytes) -> TarInfo:
    if len(block) < BLOCK:
        raise ReadError("truncated header")
    if _number(block[148:156]) != _checksum(block):
        raise ReadError("bad checksum")
    info = TarInfo()
    info.type = block[156:157]
    for field, at, width in _TEXTS:
        setattr(info, field, _text(block[at : at + width]))
    for field, at, width in _NUMBERS:
        setattr(info, field, _number(block[at : at + width]))
    if block.startswith(b"ustar\0", 257) and block[345]:
        info.name = f"{_text(block[345:500])}/{info.name}"
    return info


def _pax_records(data: bytes) -> dict[str, str]:
    records, at = {}, 0
    while at < len(data) and data[at]:
        space = data.index(b" ", at)
        end = at + int(data[at:space])
        if end <= space:
            raise ReadError("invalid header")
        key, _, value = data[space + 1 : end - 1].decode(errors="replace").partition("=")
        records[key], at = value, end
    return records


def read_header(file: object, offset: int) -> TarInfo | None:
    """The member at `offset`, or None at the end of the archive."""
    at, extended = offset, {}
    try:
        while True:
            if file.seek(at) < at:
                raise ReadError("unexpected end of data")
            block = file.read(BLOCK)
            if not block.strip(b"\0"):
                return None
            info, at = _parse(block), at + BLOCK
            if info.size < 0:
                raise ReadError("invalid header")
            if info.type in b"xg":
                extended.update(_pax_records(file.read(info.size)))
            elif info.type in b"LK":
                extended["path" if info.type == b"L" else "linkpath"] = _text(file.read(info.size))
            else:
                break
            at += info.size + padding(info.size)
        for field, _, _ in _TEXTS + _NUMBERS:
            if (value := extended.get(_PAX_KEYS.get(field, field))) is not None:
                setattr(info, field, (float if field == "mtime" else type(getattr(info, field)))(value))
    except ValueError:
        raise ReadError("invalid header") from None
    if info.size < 0:
        raise ReadError("invalid header")
    if info.isdir() or (info.type == b"\0" and info.name.endswith("/")):
        info.type, info.name = DIRTYPE, info.name.rstrip("/")
    info.offset, info.offset_data, info.pax_headers = offset, at, extended
    return info


def _pax_record(key: str, value: object) -> bytes:
    """A record starts with its own length, digits included."""
    rest = f" {key}={value}\n".encode()
    return str(len(rest) + len(str(len(rest) + len(str(len(rest)))))).encode() + rest


def header(info: TarInfo) -> bytes:
    block, records = bytearray(BLOCK), b""
    for field, at, width in _TEXTS:
        value = getattr(info, field)
        if field == "name" and info.isdir():
            value = value.removesuffix("/") + "/"
        if len(value) > width or not value.isascii():
            records += _pax_record(_PAX_KEYS.get(field, field), value)
        block[at : at + width] = value.encode("ascii", "replace")[:width].ljust(width, b"\0")
    for field, at, width in _NUMBERS:
        value = getattr(info, field) & 0o7777 if field == "mode" else getattr(info, field)
        fits = 0 <= round(value) < 8 ** (width - 1)
        if not fits or isinstance(value, float):
            records += _pax_record(field, value)
        block[at : at + width - 1] = f"{round(value) * fits:0{width - 1}o}".encode()
    block[156:157], block[257:265] = info.type, b"ustar\x0000"
    block[148:156] = f"{_checksum(block):06o}\0 ".encode()
    if not records:
        return bytes(block)
    extension = TarInfo("././@PaxHeader")
    extension.type, extension.size, extension.mode = b"x", len(records), 0
    return header(extension) + records + bytes(padding(len(records))) + bytes(block)
