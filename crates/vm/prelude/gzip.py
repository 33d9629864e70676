"""Files compressed with gzip (RFC 1952), read and written in pieces."""

from __future__ import annotations

import builtins
import zlib
from io import BytesIO, TextIOWrapper, UnsupportedOperation
from time import time

from _unpacking import PIECE, PieceReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

__all__ = ["BadGzipFile", "GzipFile", "compress", "decompress", "open"]


class BadGzipFile(OSError):
    pass


class GzipFile(PieceReader):
    def __init__(
        self,
        filename: object = None,
        mode: str | None = None,
        compresslevel: int = 9,
        fileobj: object = None,
        mtime: float | None = None,
    ) -> None:
        kind = (mode or getattr(fileobj, "mode", "r"))[:1]
        if kind not in ("r", "w", "a", "x") or "t" in (mode or ""):
            raise ValueError(f"Invalid mode: {mode!r}")
        self._owns_file = fileobj is None
        self.fileobj = builtins.open(filename, kind + "b") if fileobj is None else fileobj
        self.mode = "rb" if kind == "r" else "wb"
        self.mtime = self._packer = self._origin = None
        name = getattr(self.fileobj, "name", "") if filename is None or fileobj is None else str(filename)
        super().__init__(self._content if kind == "r" else None, name)
        if kind != "r":
            self._packer, self._checksum = zlib.compressobj(compresslevel, wbits=-15), zlib._Checksum()
            inner_name = str(name).rpartition("/")[2].removesuffix(".gz").encode("latin-1", "ignore")
            self.fileobj.write(
                zlib._gzip_header(compresslevel, int(time() if mtime is None else mtime), inner_name, 255)
            )

    def _content(self) -> Iterator[bytes]:
        """The members, one after the other."""
        file = self.fileobj
        if self._origin is not None:
            file.seek(self._origin)
        elif hasattr(file, "tell"):
            self._origin = file.tell()
        data = file.read(PIECE)
        while data:
            if not b"\x1f\x8b".startswith(data[:2]):
                raise BadGzipFile(f"Not a gzipped file ({data[:2]!r})")
            self.mtime = int.from_bytes(data[4:8], "little")
            unpacker = zlib.decompressobj(31)
            while not unpacker.eof:
                piece = _unpack(unpacker, data)
                data = unpacker.unconsumed_tail
                if piece:
                    yield piece
                elif not (data or unpacker.eof or (data := file.read(PIECE))):
                    raise EOFError("Compressed file ended before the end-of-stream marker was reached")
            # Tapes pad a file with zeros.
            data = unpacker.unused_data.lstrip(b"\0")
            while not data and (more := file.read(PIECE)):
                data = more.lstrip(b"\0")

    def writable(self) -> bool:
        return self._packer is not None

    def write(self, data: bytes) -> int:
        self._check_open()
        if self._packer is None:
            raise UnsupportedOperation("write() on read-only GzipFile object")
        self._checksum.add(data)
        self.fileobj.write(self._packer.compress(data))
        self._before += len(data)
        return len(data)

    def flush(self) -> None:
        self._check_open()
        if self._packer is not None:
            self.fileobj.write(self._packer.flush(zlib.Z_SYNC_FLUSH))
            self.fileobj.flush()

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        try:
            if self._packer is not None:
                self.fileobj.write(self._packer.flush() + self._checksum.trailer())
        finally:
            if self._owns_file:
                self.fileobj.close()


def _unpack(unpacker: zlib.Decompress, data: bytes) -> bytes:
    try:
        return unpacker.decompress(data, PIECE)
    except zlib.error:
        if unpacker._in_trailer:
            raise BadGzipFile("CRC check failed") from None
        raise


def open(
    filename: object,
    mode: str = "rb",
    compresslevel: int = 9,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> GzipFile | TextIOWrapper:
    if "t" in mode and "b" in mode:
        raise ValueError(f"Invalid mode: {mode!r}")
    for name, value in (("encoding", encoding), ("errors", errors), ("newline", newline)):
        if value is not None and "t" not in mode:
            raise ValueError(f"Argument '{name}' not supported in binary mode")
    if isinstance(filename, str) or hasattr(filename, "__fspath__"):
        file = GzipFile(filename, mode.replace("t", ""), compresslevel)
    elif hasattr(filename, "read") or hasattr(filename, "write"):
        file = GzipFile(None, mode.replace("t", ""), compresslevel, filename)
    else:
        raise TypeError("filename must be a str or bytes object, or a file")
    return TextIOWrapper(file, encoding, errors, newline) if "t" in mode else file


def compress(data: bytes, compresslevel: int = 9, *, mtime: float | None = 0) -> bytes:
    packed = BytesIO()
    with GzipFile(None, "wb", compresslevel, packed, mtime) as file:
        file.write(data)
    return packed.getvalue()


def decompress(data: bytes) -> bytes:
    return GzipFile(None, "rb", fileobj=BytesIO(data)).read()
