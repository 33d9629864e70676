"""Tar archives, plain or gzipped. Extracting is ordinary writes, and always goes through `data_filter`."""

from __future__ import annotations

import builtins
import gzip
import os

from _tar_records import (
    BLOCK,
    DIRTYPE,
    LNKTYPE,
    REGTYPE,
    SYMTYPE,
    ReadError,
    TarError,
    TarInfo,
    header,
    padding,
    read_header,
)
from _unpacking import PIECE, PieceReader, stretch, write_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

__all__ = [
    "DIRTYPE",
    "LNKTYPE",
    "PAX_FORMAT",
    "REGTYPE",
    "SYMTYPE",
    "CompressionError",
    "FilterError",
    "OutsideDestinationError",
    "ReadError",
    "SpecialFileError",
    "TarError",
    "TarFile",
    "TarInfo",
    "data_filter",
    "is_tarfile",
    "open",
]

PAX_FORMAT = 2


class CompressionError(TarError):
    pass


class FilterError(TarError):
    pass


class OutsideDestinationError(FilterError):
    pass


class SpecialFileError(FilterError):
    pass


def _target(member: TarInfo, folder: object) -> str:
    return os.path.normpath(os.path.join(folder, member.name.lstrip("/")))


def data_filter(member: TarInfo, dest_path: object) -> TarInfo:
    """Refuse a member that would land outside `dest_path`, or that is neither a file nor a folder."""
    folder = os.path.abspath(dest_path)
    if os.path.commonpath([folder, target := _target(member, folder)]) != folder:
        raise OutsideDestinationError(
            f"{member.name!r} would be extracted to {target!r}, which is outside the destination"
        )
    if not (member.isfile() or member.isdir()):
        raise SpecialFileError(f"{member.name!r} is a link or a special file: leave it out of `members`")
    return member


class TarFile:
    def __init__(
        self,
        name: object = None,
        mode: str = "r",
        fileobj: object = None,
        *,
        compresslevel: int = 9,
        format: int = PAX_FORMAT,
    ) -> None:
        self.mode, _, packing = mode.replace("|", ":").partition(":")
        if self.mode not in ("r", "w", "x", "a") or (self.mode == "a" and packing):
            raise ValueError("mode must be 'r', 'a', 'w' or 'x'")
        if packing not in ("", "*", "tar", "gz"):
            raise CompressionError(f"unknown compression type {packing!r}: only gz is supported")
        if format != PAX_FORMAT:
            raise ValueError("archives are written in PAX_FORMAT only")
        self.name = None if name is None else os.path.abspath(name)
        self.closed, self.members, self._by_name = False, [], {}
        # What to close at the end, innermost first.
        self._owned = []
        if fileobj is None:
            adds = self.mode == "a" and os.path.exists(name)
            fileobj = builtins.open(name, "r+b" if adds else self.mode.replace("a", "w") + "b")
            self._owned.append(fileobj)
        if self.mode == "r" and mode != "r:":
            packing = _packing_of(fileobj, packing)
        if packing == "gz":
            fileobj = gzip.GzipFile(None, self.mode + "b", compresslevel, fileobj)
            self._owned.insert(0, fileobj)
        self.fileobj, self._offset = fileobj, fileobj.tell()
        self._has_all = not (self.mode in "ra" and fileobj.readable())
        self._given = 0
        if self.mode == "a":
            self.getmembers()
        elif self.mode == "r" and not self._read_next() and fileobj.tell() == self._offset:
            raise ReadError("empty file")

    @classmethod
    def open(
        cls, name: object = None, mode: str = "r", fileobj: object = None, bufsize: int = 0, **options: int
    ) -> TarFile:
        if name is None and fileobj is None:
            raise ValueError("nothing to open")
        return cls(name, mode, fileobj, **options)

    def __enter__(self) -> TarFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.closed:
            return
        if self.mode != "r":
            self._write(bytes(2 * BLOCK + -(self._offset + 2 * BLOCK) % (20 * BLOCK)))
        self.closed = True
        for file in self._owned:
            file.close()

    def _check(self, modes: str) -> None:
        if self.closed:
            raise OSError("TarFile is closed")
        if self.mode not in modes:
            raise OSError(f"bad operation for mode {self.mode!r}")

    def _read_next(self) -> bool:
        info = None if self._has_all else read_header(self.fileobj, self._offset)
        self._has_all = info is None
        if info is not None:
            size = 0 if info.isdir() or info.issym() or info.islnk() else info.size
            self._offset = info.offset_data + size + padding(size)
            self._remember(info)
        return info is not None

    def _remember(self, info: TarInfo) -> None:
        self.members.append(info)
        self._by_name[info.name] = info

    def __iter__(self) -> Iterator[TarInfo]:
        index = 0
        while index < len(self.members) or self._read_next():
            yield self.members[index]
            index += 1

    def next(self) -> TarInfo | None:
        if self._given == len(self.members) and not self._read_next():
            return None
        self._given += 1
        return self.members[self._given - 1]

    def getmembers(self) -> list[TarInfo]:
        while self._read_next():
            pass
        return self.members

    def getnames(self) -> list[str]:
        return [info.name for info in self.getmembers()]

    def getmember(self, name: str) -> TarInfo:
        self.getmembers()
        if name.rstrip("/") not in self._by_name:
            raise KeyError(f"filename {name!r} not found")
        return self._by_name[name.rstrip("/")]

    def _content(self, info: TarInfo) -> Iterator[bytes]:
        left = info.size
        for piece in stretch(self.fileobj, info.offset_data, info.size):
            left -= len(piece)
            yield piece
        if left:
            raise ReadError("unexpected end of data")

    def extractfile(self, member: str | TarInfo) -> PieceReader | None:
        self._check("r")
        info = self.getmember(member) if isinstance(member, str) else member
        if info.issym() or info.islnk():
            folder = os.path.dirname(info.name) if info.issym() else ""
            return self.extractfile(os.path.normpath(os.path.join(folder, info.linkname)))
        return PieceReader(lambda: self._content(info), info.name) if info.isfile() else None

    def extract(
        self, member: str | TarInfo, path: object = "", set_attrs: bool = True, *, filter: object = None
    ) -> None:
        self._check("r")
        info = self.getmember(member) if isinstance(member, str) else member
        if callable(filter):
            info = filter(info, os.fspath(path))
        elif filter not in (None, "data", "tar", "fully_trusted"):
            raise ValueError(f"filter {filter!r} not found")
        if info is not None:
            write_out(self.extractfile(data_filter(info, path)), _target(info, path))

    def extractall(
        self, path: object = ".", members: Iterable | None = None, *, filter: object = None
    ) -> None:
        for member in self if members is None else members:
            self.extract(member, path, filter=filter)

    def gettarinfo(self, name: object, arcname: object = None) -> TarInfo:
        status = os.stat(name)
        info = TarInfo(os.fspath(name if arcname is None else arcname).lstrip("/"))
        info.mode, info.mtime = status.st_mode, status.st_mtime
        info.type, info.size = (DIRTYPE, 0) if status.st_mode >> 12 == 4 else (REGTYPE, status.st_size)
        return info

    def add(
        self, name: object, arcname: object = None, recursive: bool = True, *, filter: Callable | None = None
    ) -> None:
        self._check("wxa")
        if os.path.abspath(name) == self.name:
            return
        info = self.gettarinfo(name, arcname)
        inner_name, info = info.name, info if filter is None else filter(info)
        if info is not None and info.isdir():
            self.addfile(info)
            for entry in os.listdir(name) if recursive else ():
                self.add(os.path.join(name, entry), os.path.join(inner_name, entry), filter=filter)
        elif info is not None:
            with builtins.open(name, "rb") as source:
                self.addfile(info, source)

    def addfile(self, tarinfo: TarInfo, fileobj: object = None) -> None:
        self._check("wxa")
        if fileobj is None and tarinfo.isfile() and tarinfo.size:
            raise ValueError("fileobj not provided for non zero-size regular file")
        self._write(header(tarinfo))
        left = 0 if fileobj is None else tarinfo.size
        while left > 0:
            if not (piece := fileobj.read(min(left, PIECE))):
                raise OSError("unexpected end of data")
            self._write(piece)
            left -= len(piece)
        self._write(bytes(0 if fileobj is None else padding(tarinfo.size)))
        self._remember(tarinfo)

    def _write(self, data: bytes) -> None:
        if self.mode == "a":
            self.fileobj.seek(self._offset)
        self.fileobj.write(data)
        self._offset += len(data)


def _packing_of(file: object, expected: str) -> str:
    start = file.tell()
    mark = file.read(6)
    file.seek(start)
    if mark.startswith((b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")):
        raise CompressionError("the archive is packed with bzip2, xz or zstd: only gz is supported")
    if expected == "gz" and not mark.startswith(b"\x1f\x8b"):
        raise ReadError("not a gzip file")
    return "gz" if mark.startswith(b"\x1f\x8b") else ""


def open(
    name: object = None, mode: str = "r", fileobj: object = None, bufsize: int = 0, **options: int
) -> TarFile:
    return TarFile.open(name, mode, fileobj, **options)


def is_tarfile(name: object) -> bool:
    start = name.tell() if hasattr(name, "read") else None
    try:
        (TarFile(name) if start is None else TarFile(fileobj=name)).close()
    except ReadError:
        return False
    finally:
        if start is not None:
            name.seek(start)
    return True
