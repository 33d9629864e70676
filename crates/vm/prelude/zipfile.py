"""Zip archives whose members are stored or deflated. Extracting a member is an ordinary write."""

from __future__ import annotations

import os
import zlib
from io import BufferedIOBase
from time import localtime

from _unpacking import PIECE, PieceReader, stretch, write_out
from _zip_records import (
    MEMBER,
    ZIP_DEFLATED,
    ZIP_STORED,
    BadZipFile,
    LargeZipFile,
    ZipInfo,
    directory,
    find_directory,
    member_header,
    numbers,
    read_directory,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

__all__ = [
    "ZIP_DEFLATED",
    "ZIP_STORED",
    "BadZipFile",
    "BadZipfile",
    "LargeZipFile",
    "ZipFile",
    "ZipInfo",
    "is_zipfile",
]

BadZipfile = BadZipFile


def _is_path(file: object) -> bool:
    return isinstance(file, str) or hasattr(file, "__fspath__")


def is_zipfile(filename: object) -> bool:
    try:
        ZipFile(filename).close()
    except (BadZipFile, FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return False
    return True


def _check_method(method: int) -> None:
    if method not in (ZIP_STORED, ZIP_DEFLATED):
        raise NotImplementedError("That compression method is not supported: only stored and deflated are")


def _inflated(pieces: Iterator[bytes]) -> Iterator[bytes]:
    unpacker = zlib.decompressobj(-15)
    for data in pieces:
        while not unpacker.eof and (piece := unpacker.decompress(data, PIECE)):
            data = unpacker.unconsumed_tail
            yield piece


def _content(file: BufferedIOBase, info: ZipInfo) -> Iterator[bytes]:
    file.seek(info.header_offset)
    header = file.read(30)
    if not header.startswith(MEMBER):
        raise BadZipFile("Bad magic number for file header")
    pieces = stretch(file, info.header_offset + 30 + sum(numbers(header, 26, "22")), info.compress_size)
    crc, left = 0, info.file_size
    # A member never gives more than the size that it declares, which a script may have checked.
    for piece in _inflated(pieces) if info.compress_type == ZIP_DEFLATED else pieces:
        piece = piece[:left]
        crc, left = zlib.crc32(piece, crc), left - len(piece)
        if not left:
            break
        yield piece
    else:
        piece = b""
    if crc != info.CRC:
        raise BadZipFile(f"Bad CRC-32 for file {info.filename!r}")
    yield piece


class ZipExtFile(PieceReader):
    mode = "rb"


class _MemberWriter(BufferedIOBase):
    """Holds a member, compressed, until its size is known. So an archive is only ever appended to."""

    mode = "wb"

    def __init__(self, archive: ZipFile, info: ZipInfo, level: int | None) -> None:
        _check_method(info.compress_type)
        self._archive, self._info, self._pieces = archive, info, []
        self.name = info.filename
        is_deflated = info.compress_type == ZIP_DEFLATED
        self._packer = zlib.compressobj(-1 if level is None else level, wbits=-15) if is_deflated else None
        info.CRC = info.file_size = info.flag_bits = 0
        info.external_attr = info.external_attr or 0o600 << 16

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._info.file_size

    def write(self, data: bytes) -> int:
        self._check_open()
        info = self._info
        info.CRC, info.file_size = zlib.crc32(data, info.CRC), info.file_size + len(data)
        self._pieces.append(self._packer.compress(data) if self._packer else bytes(data))
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._archive._add(self._info, [*self._pieces, self._packer.flush() if self._packer else b""])
            self._pieces = None


class ZipFile:
    def __init__(
        self,
        file: object,
        mode: str = "r",
        compression: int = ZIP_STORED,
        allowZip64: bool = True,
        compresslevel: int | None = None,
        *,
        strict_timestamps: bool = True,
        metadata_encoding: str | None = None,
    ) -> None:
        if mode not in ("r", "w", "x", "a"):
            raise ValueError("ZipFile requires mode 'r', 'w', 'x', or 'a'")
        _check_method(compression)
        self.mode, self.compression, self.compresslevel = mode, compression, compresslevel
        self.filelist, self.NameToInfo, self.comment = [], {}, b""
        self._owns_file, self._now = _is_path(file), None
        if self._owns_file:
            adds = mode == "a" and os.path.exists(file)
            file = open(file, "rb" if mode == "r" else "r+b" if adds else "xb" if mode == "x" else "wb")
        self.fp, self.filename = file, getattr(file, "name", None)
        # Where the next member goes.
        self._end = file.seek(0, 2) if mode == "a" else 0 if mode == "r" else file.tell()
        if mode == "r" or (mode == "a" and self._end):
            self._end, length, shift, self.comment = find_directory(file)
            file.seek(self._end)
            self.filelist = read_directory(file.read(length), shift, metadata_encoding)
            self.NameToInfo = {info.filename: info for info in self.filelist}

    def __enter__(self) -> ZipFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "[closed]" if self.fp is None else f"filename={self.filename!r} mode={self.mode!r}"
        return f"<zipfile.ZipFile {state}>"

    def close(self) -> None:
        file, self.fp = self.fp, None
        if file is None:
            return
        try:
            if self.mode != "r":
                file.seek(self._end)
                file.write(directory(self.filelist, self._end, self.comment))
            if self.mode == "a":
                file.truncate()
        finally:
            if self._owns_file:
                file.close()

    def namelist(self) -> list[str]:
        return [info.filename for info in self.filelist]

    def infolist(self) -> list[ZipInfo]:
        return self.filelist

    def getinfo(self, name: str) -> ZipInfo:
        if name not in self.NameToInfo:
            raise KeyError(f"There is no item named {name!r} in the archive")
        return self.NameToInfo[name]

    def printdir(self, file: object = None) -> None:
        print(f"{'File Name':<46} {'Modified    ':>19} {'Size':>12}", file=file)
        for info in self.filelist:
            moment = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time)
            print(f"{info.filename:<46} {moment} {info.file_size:>12}", file=file)

    def open(
        self, name: str | ZipInfo, mode: str = "r", pwd: bytes | None = None, *, force_zip64: bool = False
    ) -> BufferedIOBase:
        if mode not in ("r", "w"):
            raise ValueError('open() requires mode "r" or "w"')
        if mode == "w":
            return self._writer(name, None, None)
        self._check_open()
        info, file = name if isinstance(name, ZipInfo) else self.getinfo(name), self.fp
        if info.flag_bits & 1:
            raise NotImplementedError(f"File {info.filename!r} is encrypted, and can't be read here")
        _check_method(info.compress_type)
        return ZipExtFile(lambda: _content(file, info), info.filename)

    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        return self.open(name).read()

    def testzip(self) -> str | None:
        for info in self.filelist:
            try:
                self.open(info).seek(0, 2)
            except BadZipFile:
                return info.filename
        return None

    def extract(self, member: str | ZipInfo, path: object = None, pwd: bytes | None = None) -> str:
        """Whatever its name, a member lands below `path`."""
        info = member if isinstance(member, ZipInfo) else self.getinfo(member)
        names = [name for name in info.filename.split("/") if name not in ("", ".", "..")]
        if not names and not info.is_dir():
            raise ValueError("Empty filename.")
        target = os.path.normpath(os.path.join(os.getcwd() if path is None else path, *names))
        write_out(None if info.is_dir() else self.open(info), target)
        return target

    def extractall(
        self, path: object = None, members: Iterable | None = None, pwd: bytes | None = None
    ) -> None:
        for member in self.filelist if members is None else members:
            self.extract(member, path)

    def _check_open(self) -> None:
        if self.fp is None:
            raise ValueError("Attempt to use ZIP archive that was already closed")

    def _writer(self, info: str | ZipInfo, method: int | None, level: int | None) -> _MemberWriter:
        self._check_open()
        if self.mode == "r":
            raise ValueError("write() requires mode 'w', 'x', or 'a'")
        if not isinstance(info, ZipInfo):
            self._now = self._now or tuple(localtime()[:6])
            info = ZipInfo(info, self._now)
            info.compress_type = self.compression
            info.external_attr = 0o40775 << 16 | 0x10 if info.is_dir() else 0
        if method is not None:
            info.compress_type = method
        return _MemberWriter(self, info, self.compresslevel if level is None else level)

    def _add(self, info: ZipInfo, pieces: list[bytes]) -> None:
        self._check_open()
        info.header_offset, info.compress_size = self._end, sum([len(piece) for piece in pieces])
        self.fp.seek(self._end)
        for piece in (member_header(info), *pieces):
            self.fp.write(piece)
            self._end += len(piece)
        self.filelist.append(info)
        self.NameToInfo[info.filename] = info

    def writestr(
        self,
        zinfo_or_arcname: str | ZipInfo,
        data: str | bytes,
        compress_type: int | None = None,
        compresslevel: int | None = None,
    ) -> None:
        member = self._writer(zinfo_or_arcname, compress_type, compresslevel)
        member.write(data.encode() if isinstance(data, str) else data)
        member.close()

    def write(
        self,
        filename: object,
        arcname: object = None,
        compress_type: int | None = None,
        compresslevel: int | None = None,
    ) -> None:
        from shutil import copyfileobj

        info = ZipInfo.from_file(filename, arcname)
        if info.is_dir():
            return self.writestr(info, b"")
        info.compress_type = self.compression
        member = self._writer(info, compress_type, compresslevel)
        with open(filename, "rb") as source:
            copyfileobj(source, member)
        member.close()

    def mkdir(self, zinfo_or_directory_name: str | ZipInfo, mode: int = 0o777) -> None:
        info = zinfo_or_directory_name
        if not isinstance(info, ZipInfo):
            info = ZipInfo(info.removesuffix("/") + "/")
            info.external_attr = (0o40000 | mode) << 16 | 0x10
        self.writestr(info, b"")
