"""Deflate: bare, or in the frame of zlib or gzip. Each step of the work is native."""

from __future__ import annotations

from binascii import crc32 as _crc32

import _zlib

__all__ = [
    "DEFLATED",
    "DEF_MEM_LEVEL",
    "MAX_WBITS",
    "Z_BEST_COMPRESSION",
    "Z_BEST_SPEED",
    "Z_DEFAULT_COMPRESSION",
    "Z_DEFAULT_STRATEGY",
    "Z_FINISH",
    "Z_FULL_FLUSH",
    "Z_NO_COMPRESSION",
    "Z_NO_FLUSH",
    "Z_SYNC_FLUSH",
    "adler32",
    "compress",
    "compressobj",
    "crc32",
    "decompress",
    "decompressobj",
    "error",
]

DEFLATED = 8
DEF_MEM_LEVEL = 8
MAX_WBITS = 15
Z_BEST_COMPRESSION = 9
Z_BEST_SPEED = 1
Z_DEFAULT_COMPRESSION = -1
Z_DEFAULT_STRATEGY = 0
Z_NO_COMPRESSION = 0
Z_NO_FLUSH = 0
Z_SYNC_FLUSH = 2
Z_FULL_FLUSH = 3
Z_FINISH = 4

_STEP = 1 << 16


class error(Exception):
    """The data is not what the format requires."""


def crc32(data: bytes, value: int = 0, /) -> int:
    return _crc32(data, value)


def adler32(data: bytes, value: int = 1, /) -> int:
    return _zlib.adler32(data, value)


def _frame(wbits: int) -> str:
    if -15 <= wbits <= -8:
        return "bare"
    if not 0 <= wbits < 48 or 0 < wbits % 16 < 8:
        raise ValueError("Invalid initialization option")
    return ("zlib", "gzip", "either")[wbits // 16]


def _gzip_header(level: int, mtime: int, name: bytes, system: int) -> bytes:
    start = b"\x1f\x8b\x08" + bytes([8 if name else 0]) + mtime.to_bytes(4, "little")
    return start + bytes([{9: 2, 1: 4}.get(level, 0), system]) + (name + b"\0" if name else b"")


def _gzip_header_length(data: bytes) -> int | None:
    """None if the header goes on past the data."""
    if not b"\x1f\x8b\x08".startswith(data[:3]):
        raise error("Error -3 while decompressing data: incorrect header check")
    if len(data) < 10:
        return None
    flags, length = data[3], 10
    if flags & 4:
        length += 2 + int.from_bytes(data[10:12], "little")
    for has_text in (flags & 8, flags & 16):
        if has_text and not (length := data.find(b"\0", length) + 1):
            return None
    length += flags & 2
    return length if length <= len(data) else None


class _Checksum:
    """What ends a gzip member: the CRC and the length of its content."""

    def __init__(self) -> None:
        self.crc = self.length = 0

    def add(self, data: bytes) -> None:
        self.crc, self.length = _crc32(data, self.crc), self.length + len(data)

    def trailer(self) -> bytes:
        return self.crc.to_bytes(4, "little") + (self.length & 0xFFFFFFFF).to_bytes(4, "little")


class Compress:
    def __init__(self, level: int, wbits: int) -> None:
        frame = _frame(wbits)
        if not -1 <= level <= 9 or frame == "either":
            raise ValueError("Invalid initialization option")
        self._state = _zlib.deflater(6 if level < 0 else level, frame == "zlib")
        self._checksum = _Checksum() if frame == "gzip" else None
        self._header = _gzip_header(level, 0, b"", 3) if frame == "gzip" else b""

    def _run(self, data: bytes, mode: int) -> bytes:
        if self._state is None:
            raise error("Error -2 while compressing data: inconsistent stream state")
        pieces, at, self._header = [self._header], 0, b""
        while True:
            piece, used, ended = _zlib.deflate(self._state, data, at, mode)
            pieces.append(piece)
            at += used
            if ended is not False or (at >= len(data) and len(piece) < _STEP and mode != Z_FINISH):
                return b"".join(pieces)

    def compress(self, data: bytes, /) -> bytes:
        if self._checksum:
            self._checksum.add(data)
        return self._run(data, Z_NO_FLUSH)

    def flush(self, mode: int = Z_FINISH, /) -> bytes:
        rest = self._run(b"", mode)
        if mode != Z_FINISH:
            return rest
        self._state = None
        return rest + self._checksum.trailer() if self._checksum else rest


class Decompress:
    def __init__(self, wbits: int) -> None:
        self._frame = _frame(wbits)
        self._state = self._checksum = None
        # The part of a header or a trailer that has come so far.
        self._held = b""
        self._in_trailer = self.eof = False
        self.unused_data = self.unconsumed_tail = b""

    def _begin(self, data: bytes) -> bytes:
        """Read the header, and give what follows it."""
        data, self._held = self._held + data, b""
        is_gzip = self._frame == "gzip" or (self._frame == "either" and data[:1] in b"\x1f")
        length = _gzip_header_length(data) if is_gzip else 0
        if length is None:
            self._held = data
            return b""
        self._checksum = _Checksum() if is_gzip else None
        self._state = _zlib.inflater(not is_gzip and self._frame != "bare")
        return data[length:]

    def _end(self, data: bytes) -> None:
        expected, self._held = self._checksum.trailer() if self._checksum else b"", self._held + data
        if len(self._held) >= len(expected):
            if not self._held.startswith(expected):
                raise error("Error -3 while decompressing data: incorrect data check")
            self.eof, self.unused_data = True, self._held[len(expected) :]

    def decompress(self, data: bytes, /, max_length: int = 0) -> bytes:
        if max_length < 0:
            raise ValueError("max_length must be non-negative")
        data = b"" + data if self._state else self._begin(b"".join([data]))
        pieces, at, room = [], 0, max_length or 1 << 62
        while self._state and not self._in_trailer and room:
            piece, used, ended = _zlib.inflate(self._state, data, at, room)
            if ended is None:
                raise error("Error -3 while decompressing data: invalid or damaged stream")
            if self._checksum:
                self._checksum.add(piece)
            pieces.append(piece)
            at, room, self._in_trailer = at + used, room - len(piece), ended
            if not (piece or used):
                break
        self.unconsumed_tail = b"" if self._in_trailer else data[at:]
        if self._in_trailer:
            self._end(data[at:])
        return b"".join(pieces)

    def flush(self, length: int = 0, /) -> bytes:
        return self.decompress(self.unconsumed_tail)


def compressobj(
    level: int = -1, method: int = DEFLATED, wbits: int = MAX_WBITS, memLevel: int = 8, strategy: int = 0
) -> Compress:
    """`memLevel` and `strategy` only tune a compressor, and this one has no use for them."""
    if method != DEFLATED:
        raise ValueError("Invalid initialization option")
    return Compress(level, wbits)


def decompressobj(wbits: int = MAX_WBITS) -> Decompress:
    return Decompress(wbits)


def compress(data: bytes, /, level: int = -1, wbits: int = MAX_WBITS) -> bytes:
    if not -1 <= level <= 9:
        raise error("Bad compression level")
    packer = Compress(level, wbits)
    return packer.compress(data) + packer.flush()


def decompress(data: bytes, /, wbits: int = MAX_WBITS, bufsize: int = 16384) -> bytes:
    unpacker = Decompress(wbits)
    content = unpacker.decompress(data)
    if not unpacker.eof:
        raise error("Error -5 while decompressing data: incomplete or truncated stream")
    return content
