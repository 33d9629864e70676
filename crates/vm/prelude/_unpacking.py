"""What the readers of gzip, zip and tar files share."""

from __future__ import annotations

from io import BufferedIOBase, UnsupportedOperation, _check_whence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

__all__ = []

PIECE = 1 << 16


class PieceReader(BufferedIOBase):
    """A binary file whose content comes in pieces, of which it holds one. Going back starts them again."""

    def __init__(self, pieces: Callable[[], Iterator[bytes]] | None, name: str) -> None:
        self.name = name
        self._start = pieces
        self._rewind()

    def _rewind(self) -> None:
        self._pieces, self._piece = None, b""
        # How much came before the piece, and how much of it has been read.
        self._before = self._at = 0

    def _has_more(self) -> bool:
        self._check_open()
        if self._start is None:
            raise UnsupportedOperation("read")
        while self._at >= len(self._piece):
            if self._pieces is None:
                self._pieces = self._start()
            piece = next(self._pieces, None)
            if piece is None:
                return False
            self._before, self._piece, self._at = self._before + len(self._piece), piece, 0
        return True

    def _take(self, size: int | None, is_line: bool) -> bytes:
        parts, left = [], 1 << 62 if size is None or size < 0 else size
        while left and self._has_more():
            line_end = self._piece.find(b"\n", self._at, self._at + left) + 1 if is_line else 0
            part = self._piece[self._at : line_end or self._at + left]
            parts.append(part)
            self._at += len(part)
            left = 0 if line_end else left - len(part)
        return b"".join(parts)

    def readable(self) -> bool:
        return self._start is not None

    def seekable(self) -> bool:
        return self._start is not None

    def read(self, size: int | None = -1) -> bytes:
        return self._take(size, False)

    read1 = read

    def readline(self, size: int | None = -1) -> bytes:
        return self._take(size, True)

    def peek(self, size: int = 1) -> bytes:
        return self._piece[self._at :] if self._has_more() else b""

    def tell(self) -> int:
        return self._before + self._at

    def seek(self, offset: int, whence: int = 0) -> int:
        _check_whence(whence)
        offset += self.seek(1 << 62) if whence == 2 else self.tell() * whence
        if offset < self._before:
            self._rewind()
        self._at = min(max(offset - self._before, 0), len(self._piece))
        while self.tell() < offset and self._has_more():
            self._at = min(offset - self._before, len(self._piece))
        return self.tell()


def stretch(file: BufferedIOBase, start: int, length: int) -> Iterator[bytes]:
    """Part of a file that others may be reading too. It ends early if the file does."""
    end = start + length
    while start < end:
        file.seek(start)
        if not (piece := file.read(min(PIECE, end - start))):
            return
        start += len(piece)
        yield piece


def write_out(source: BufferedIOBase | None, target: str) -> None:
    """Make a file from `source`, or with None a folder, and the folders above it."""
    import os
    from shutil import copyfileobj

    if folder := target if source is None else os.path.dirname(target):
        os.makedirs(folder, exist_ok=True)
    if source is not None:
        with open(target, "wb") as file:
            copyfileobj(source, file)
