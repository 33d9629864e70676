"""The records of a zip file: what describes each member, and the directory of them at the end."""

from __future__ import annotations

import os

__all__ = []

ZIP_STORED = 0
ZIP_DEFLATED = 8

MEMBER = b"PK\x03\x04"
_ENTRY = b"PK\x01\x02"
_END = b"PK\x05\x06"
_WIDE_END = b"PK\x06\x06"
_WIDE_LOCATOR = b"PK\x06\x07"
_IS_UTF8 = 0x800
# A field with this value has its true one in a ZIP64 record.
_TOO_WIDE = 0xFFFFFFFF
# A name that is not marked as UTF-8 is in code page 437.
_PAGE_437 = (
    "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
    "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0"
)


class BadZipFile(Exception):
    pass


class LargeZipFile(Exception):
    pass


def numbers(data: bytes, at: int, widths: str) -> list[int]:
    """Little-endian numbers, each as many bytes wide as its digit says."""
    found = []
    for width in widths:
        found.append(int.from_bytes(data[at : at + int(width)], "little"))
        at += int(width)
    return found


def _packed(widths: str, *values: int) -> bytes:
    try:
        return b"".join([value.to_bytes(int(width), "little") for width, value in zip(widths, values)])
    except OverflowError:
        raise LargeZipFile("an archive can be written with at most 65,535 members and 4 GiB") from None


class ZipInfo:
    """What the directory says of one member."""

    def __init__(self, filename: str = "NoName", date_time: tuple = (1980, 1, 1, 0, 0, 0)) -> None:
        if date_time[0] < 1980:
            raise ValueError("ZIP does not support timestamps before 1980")
        self.filename = self.orig_filename = filename.partition("\0")[0]
        self.date_time = date_time
        self.compress_type = ZIP_STORED
        self.comment = self.extra = b""
        self.create_system = 3
        self.create_version = self.extract_version = 20
        self.flag_bits = self.internal_attr = self.external_attr = 0
        self.CRC = self.compress_size = self.file_size = self.header_offset = 0

    @classmethod
    def from_file(
        cls, filename: object, arcname: object = None, *, strict_timestamps: bool = True
    ) -> ZipInfo:
        from time import gmtime

        status = os.stat(filename)
        name = os.path.normpath(filename if arcname is None else arcname).lstrip("/")
        is_folder = status.st_mode >> 12 == 4
        info = cls(name + "/" * is_folder, max(tuple(gmtime(status.st_mtime)[:6]), (1980, 1, 1, 0, 0, 0)))
        info.external_attr = status.st_mode << 16 | 0x10 * is_folder
        info.file_size = 0 if is_folder else status.st_size
        return info

    def is_dir(self) -> bool:
        return self.filename.endswith("/")

    def __repr__(self) -> str:
        return f"<ZipInfo filename={self.filename!r} file_size={self.file_size}>"


def _shared_fields(info: ZipInfo) -> bytes:
    year, month, day, hour, minute, second = info.date_time
    clock, date = hour << 11 | minute << 5 | second // 2, year - 1980 << 9 | month << 5 | day
    flags = info.flag_bits | (0 if info.filename.isascii() else _IS_UTF8)
    sizes = info.compress_size, info.file_size, len(info.filename.encode()), len(info.extra)
    return _packed(
        "2222244422", info.extract_version, flags, info.compress_type, clock, date, info.CRC, *sizes
    )


def member_header(info: ZipInfo) -> bytes:
    return MEMBER + _shared_fields(info) + info.filename.encode() + info.extra


def directory(members: list[ZipInfo], offset: int, comment: bytes) -> bytes:
    parts = []
    for info in members:
        place = _packed(
            "22244", len(info.comment), 0, info.internal_attr, info.external_attr, info.header_offset
        )
        parts += [_ENTRY, bytes([info.create_version, info.create_system]), _shared_fields(info), place]
        parts += [info.filename.encode(), info.extra, info.comment]
    entries = b"".join(parts)
    end = _packed("2222442", 0, 0, len(members), len(members), len(entries), offset, len(comment))
    return entries + _END + end + comment


def find_directory(file: object) -> tuple[int, int, int, bytes]:
    """Where it starts, its length, how much precedes the archive in the file, and the archive's comment."""
    size = file.seek(0, 2)
    start = file.seek(max(0, size - 0xFFFF - 100))
    tail = file.read()
    at = tail.rfind(_END, 0, max(0, len(tail) - 18))
    if at < 0:
        raise BadZipFile("File is not a zip file")
    length, offset, comment_length = numbers(tail, at + 12, "442")
    comment = tail[at + 22 : at + 22 + comment_length]
    if at >= 76 and tail.startswith(_WIDE_LOCATOR, at - 20) and tail.startswith(_WIDE_END, at - 76):
        at -= 76
        length, offset = numbers(tail, at + 40, "88")
    if start + at < length + offset:
        raise BadZipFile("Bad offset for central directory")
    return start + at - length, length, start + at - length - offset, comment


def _name(data: bytes, flags: int, encoding: str | None) -> str:
    if flags & _IS_UTF8 or data.isascii() or encoding:
        return data.decode("utf-8" if flags & _IS_UTF8 else encoding or "ascii")
    return "".join([chr(byte) if byte < 128 else _PAGE_437[byte - 128] for byte in data])


def _widen(info: ZipInfo) -> None:
    at = 0
    while at + 4 <= len(info.extra):
        kind, length = numbers(info.extra, at, "22")
        if kind == 1:
            wide = numbers(info.extra, at + 4, "888")
            for field in ("file_size", "compress_size", "header_offset"):
                if getattr(info, field) == _TOO_WIDE:
                    setattr(info, field, wide.pop(0))
        at += 4 + length


def read_directory(data: bytes, shift: int, encoding: str | None) -> list[ZipInfo]:
    members, at = [], 0
    while at < len(data):
        if not data.startswith(_ENTRY, at) or at + 46 > len(data):
            raise BadZipFile("Bad magic number for central directory")
        made_by, system, needs, flags, method, clock, date = numbers(data, at + 4, "1122222")
        name_length, extra_length, comment_length = numbers(data, at + 28, "222")
        extra_at = at + 46 + name_length
        day = 1980 + (date >> 9), date >> 5 & 15, date & 31
        time = clock >> 11, clock >> 5 & 63, (clock & 31) * 2
        info = ZipInfo(_name(data[at + 46 : extra_at], flags, encoding), day + time)
        info.create_version, info.create_system, info.extract_version = made_by, system, needs
        info.flag_bits, info.compress_type = flags, method
        info.CRC, info.compress_size, info.file_size = numbers(data, at + 16, "444")
        info.internal_attr, info.external_attr, info.header_offset = numbers(data, at + 36, "244")
        at = extra_at + extra_length + comment_length
        info.extra, info.comment = data[extra_at : at - comment_length], data[at - comment_length : at]
        _widen(info)
        info.header_offset += shift
        members.append(info)
    return members
