"""Streams in memory, and the text layer that `open` puts over a file's bytes."""

import _lines
from _tape import Tape

__all__ = [
    "DEFAULT_BUFFER_SIZE",
    "SEEK_CUR",
    "SEEK_END",
    "SEEK_SET",
    "BufferedIOBase",
    "BytesIO",
    "IOBase",
    "StringIO",
    "TextIOBase",
    "TextIOWrapper",
    "UnsupportedOperation",
    "open",
]

SEEK_SET = 0
SEEK_CUR = 1
SEEK_END = 2
DEFAULT_BUFFER_SIZE = 8192

_NEWLINES = (None, "", "\n", "\r", "\r\n")


class UnsupportedOperation(OSError, ValueError):
    pass


def open(file: object, mode: str = "r", *args: object, **kwargs: object) -> object:
    import _files

    return _files.open(file, mode, *args, **kwargs)


def _next_line(stream: "IOBase") -> str | bytes:
    line = stream.readline()
    if not line:
        raise StopIteration
    return line


# The natives of `_lines` do the common cases of a text stream, and leave the others to these.


def _read_line(stream: "TextIOBase", size: int | None) -> str:
    return stream._read_line(size)


def _write_text(stream: "StringIO", text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"string argument expected, got '{type(text).__name__}'")
    stream._check_open()
    if text:
        stream._ahead.pack_if_many()
        stream._ahead.write(stream._translated(text))
    return len(text)


class IOBase:
    closed = False

    def close(self) -> None:
        self.closed = True

    def flush(self) -> None:
        self._check_open()

    def isatty(self) -> bool:
        return False

    def readable(self) -> bool:
        return False

    def writable(self) -> bool:
        return False

    def seekable(self) -> bool:
        return False

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")

    def readlines(self, hint: int | None = -1) -> list:
        lines = []
        total = 0
        while line := self.readline():
            lines.append(line)
            total += len(line)
            if hint is not None and 0 < hint < total:
                break
        return lines

    def writelines(self, lines: object) -> None:
        self._check_open()
        for line in lines:
            self.write(line)

    def __enter__(self) -> "IOBase":
        self._check_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> "IOBase":
        self._check_open()
        return self

    def __next__(self) -> str | bytes:
        return _next_line(self)

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file.")


class TextIOBase(IOBase):
    encoding = None
    errors = None


class BufferedIOBase(IOBase):
    def readinto(self, buffer: bytearray) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _to_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_bytes(data: object) -> bytes:
    if type(data).__name__ not in ("bytearray", "memoryview"):
        raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'")
    return bytes(data)


def _check_whence(whence: int) -> None:
    if whence not in (0, 1, 2):
        raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")


class StringIO(TextIOBase):
    def __init__(self, initial_value: str | None = "", newline: str | None = "\n") -> None:
        if newline not in _NEWLINES:
            raise ValueError(f"illegal newline value: {newline!r}")
        if initial_value is None:
            initial_value = ""
        elif not isinstance(initial_value, str):
            raise TypeError(f"initial_value must be str or None, not {type(initial_value).__name__}")
        self._newline = newline
        self._ending = "\n" if newline is None else newline or None
        self._ahead = Tape(self._translated(initial_value), "\0")

    def _translated(self, text: str) -> str:
        if self._newline is None:
            return _to_line_feeds(text)
        return text.replace("\n", self._newline) if "\r" in self._newline else text

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def getvalue(self) -> str:
        self._check_open()
        return self._ahead.contents()

    write, readline, __next__ = _lines.write, _lines.readline, _lines.next_line

    def read(self, size: int | None = -1) -> str:
        self._check_open()
        return self._ahead.read(size)

    def _read_line(self, size: int | None) -> str:
        self._check_open()
        return self._ahead.read_line(self._ending, size)

    def tell(self) -> int:
        self._check_open()
        return self._ahead.position

    def seek(self, position: int, whence: int = 0) -> int:
        self._check_open()
        _check_whence(whence)
        if whence == SEEK_SET:
            if position < 0:
                raise ValueError(f"Negative seek position {position}")
            return self._ahead.seek(position)
        if position != 0:
            raise OSError("Can't do nonzero cur-relative seeks")
        return self._ahead.seek(self._ahead.size if whence == SEEK_END else self._ahead.position)

    def truncate(self, size: int | None = None) -> int:
        self._check_open()
        return _shorten(self._ahead, size, "Negative size value")


def _shorten(tape: Tape, size: int | None, complaint: str) -> int:
    if size is None:
        size = tape.position
    if size < 0:
        raise ValueError(f"{complaint} {size}")
    if size < tape.size:
        tape.resize(size)
    return size


class BytesIO(BufferedIOBase):
    def __init__(self, initial_bytes: bytes | None = b"") -> None:
        if not isinstance(initial_bytes, bytes):
            initial_bytes = b"" if initial_bytes is None else _as_bytes(initial_bytes)
        self._tape = Tape(initial_bytes, b"\0")

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def getvalue(self) -> bytes:
        self._check_open()
        return self._tape.contents()

    def write(self, data: bytes) -> int:
        self._check_open()
        if not isinstance(data, bytes):
            data = _as_bytes(data)
        if data:
            self._tape.write(data)
        return len(data)

    def read(self, size: int | None = -1) -> bytes:
        self._check_open()
        return self._tape.read(size)

    def read1(self, size: int | None = -1) -> bytes:
        return self.read(size)

    def readline(self, size: int | None = -1) -> bytes:
        self._check_open()
        return self._tape.read_line(b"\n", size)

    def readlines(self, hint: int | None = -1) -> list:
        # Unlike every other stream, this one stops on reaching the hint and not on passing it.
        if hint == 1:
            return [line] if (line := self.readline()) else []
        return IOBase.readlines(self, hint and hint - 1)

    def tell(self) -> int:
        self._check_open()
        return self._tape.position

    def seek(self, position: int, whence: int = 0) -> int:
        self._check_open()
        _check_whence(whence)
        if whence == SEEK_SET and position < 0:
            raise ValueError(f"negative seek value {position}")
        return self._tape.seek(max(0, (0, self._tape.position, self._tape.size)[whence] + position))

    def truncate(self, size: int | None = None) -> int:
        self._check_open()
        return _shorten(self._tape, size, "negative size value")


class _Decoder:
    """Decodes a stream in blocks. The bytes of a character that a block splits are held for the next."""

    def __init__(self, encoding: str, errors: str) -> None:
        self.encoding, self._errors, self.held = encoding, errors, b""
        self._mark = "".encode(encoding)
        self._unit = len("\n".encode(encoding)) - len(self._mark)
        self._is_utf8 = "\u0800".encode(encoding, "ignore").endswith(b"\xe0\xa0\x80")

    def _pass_mark(self, data: bytes) -> bytes:
        """Drop the byte order mark, and go on in the encoding that it names."""
        mark, self._mark = self._mark, b""
        if self._unit == 1:
            self.encoding = "utf-8"
            return data.removeprefix(mark)
        is_big = data.startswith(mark[::-1])
        self.encoding = f"utf-{8 * self._unit}-{'be' if is_big else 'le'}"
        return data.removeprefix(mark[::-1] if is_big else mark)

    def _whole_part(self, data: bytes) -> int:
        end = len(data) - len(data) % self._unit
        if self._is_utf8:
            for back, least_lead in ((1, 0xC0), (2, 0xE0), (3, 0xF0)):
                if back <= end and data[end - back] >= 0xC0:
                    return end - back if data[end - back] >= least_lead else end
        elif self._unit == 1:
            # In every other encoding, a line's end is a character's end.
            return max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        elif self._unit == 2 and end and 0xD8 <= data[end - 1 - "\n".encode(self.encoding).index(10)] < 0xDC:
            return end - 2
        return end

    def decode(self, data: bytes, is_last: bool) -> str:
        data, self.held = self.held + data, b""
        if self._mark and len(data) >= len(self._mark):
            data = self._pass_mark(data)
        if not is_last:
            end = 0 if self._mark else self._whole_part(data)
            data, self.held = data[:end], data[end:]
        return data.decode(self.encoding, self._errors)


class TextIOWrapper(TextIOBase):
    """Text over a binary stream. Reading decodes a block into `_ahead`, and never splits a CRLF."""

    def __init__(
        self,
        buffer: IOBase,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        line_buffering: bool = False,
        write_through: bool = False,
    ) -> None:
        if newline not in _NEWLINES:
            raise ValueError(f"illegal newline value: {newline}")
        self.buffer = buffer
        self.encoding = "UTF-8" if encoding in (None, "locale") else encoding
        self.errors = errors or "strict"
        self.line_buffering = line_buffering
        self.write_through = write_through
        self._newline = newline
        self._mark = "".encode(self.encoding)
        self._ahead = self._decoder = None
        self._carried = ""
        self._ending = None

    @property
    def closed(self) -> bool:
        return self.buffer.closed

    @property
    def name(self) -> object:
        return self.buffer.name

    def __repr__(self) -> str:
        name = f" name={self.buffer.name!r}" if hasattr(self.buffer, "name") else ""
        mode = f" mode={self.mode!r}" if hasattr(self, "mode") else ""
        return f"<_io.TextIOWrapper{name}{mode} encoding={self.encoding!r}>"

    def close(self) -> None:
        self._ahead = None
        self.buffer.close()

    def flush(self) -> None:
        self._check_open()
        self.buffer.flush()

    def fileno(self) -> int:
        return self.buffer.fileno()

    def detach(self) -> IOBase:
        self.flush()
        return self.buffer

    def readable(self) -> bool:
        return self.buffer.readable()

    def writable(self) -> bool:
        return self.buffer.writable()

    def seekable(self) -> bool:
        return self.buffer.seekable()

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        buffer = self.buffer
        if buffer.closed or not buffer.writable():
            self._check_open()
            raise UnsupportedOperation("not writable")
        if self._ahead is not None:
            self.seek(self.tell())
        newline = self._newline
        data = (text.replace("\n", newline) if newline and newline != "\n" else text).encode(
            self.encoding, self.errors
        )
        buffer.write(data[len(self._mark) :] if self._mark and buffer.tell() else data)
        return len(text)

    def _read_ahead(self, whole: bool) -> Tape:
        """The decoded text that is not yet read; empty only at the end of the stream."""
        ahead = self._ahead
        self._check_open()
        if ahead is not None and ahead.position < ahead.size:
            return ahead
        buffer = self.buffer
        if not buffer.readable():
            raise UnsupportedOperation("not readable")
        if self._decoder is None:
            self._decoder = _Decoder(self.encoding, self.errors)
        decoder, text, is_last = self._decoder, "", False
        while not (text or is_last):
            data = buffer.read() if whole else buffer.read(DEFAULT_BUFFER_SIZE + len(decoder.held))
            is_last = whole or not data
            text, self._carried = self._carried + decoder.decode(data, is_last), ""
            if not is_last and text.endswith("\r"):
                text, self._carried = text[:-1], "\r"
        self._ending = self._newline or (None if "\r" in text else "\n")
        self._ahead = Tape(text, "\0")
        return self._ahead

    def read(self, size: int | None = -1) -> str:
        whole = size is None or size < 0
        pieces = []
        while (ahead := self._read_ahead(whole)).size and (whole or size > 0):
            piece = ahead.read(size)
            if self._newline is None and self._ending is None:
                if piece.endswith("\r") and ahead.contents().startswith("\n", ahead.position):
                    ahead.position += 1
                piece = _to_line_feeds(piece)
            pieces.append(piece)
            if not whole:
                size -= len(piece)
        return "".join(pieces)

    readline, __next__ = _lines.readline, _lines.next_line

    def _read_line(self, size: int | None) -> str:
        ahead = self._ahead
        if ahead is None or ahead.position >= ahead.size:
            ahead = self._read_ahead(False)
        line = ahead.read_line(self._ending, size)
        if self._ending is None or ahead.position >= ahead.size:
            return self._finish_line(line, -1 if size is None else size)
        return line

    def _finish_line(self, part: str, size: int) -> str:
        """Go on with a line that reached the end of its block, and translate its ending."""
        parts, ahead = [part], self._ahead
        while part and (size := size - len(part)) and not part.endswith(self._newline or ("\n", "\r")):
            ahead = self._read_ahead(False)
            parts.append(part := ahead.read_line(self._ending, size))
        if self._newline is not None:
            return "".join(parts)
        if part.endswith("\r") and ahead.contents().startswith("\n", ahead.position):
            ahead.position += 1
        return _to_line_feeds("".join(parts))

    def tell(self) -> int:
        self._check_open()
        if self._ahead is None:
            return self.buffer.tell()
        unread = self._ahead.contents()[self._ahead.position :] + self._carried
        unread = unread.encode(self.encoding, self.errors)[len(self._mark) :]
        return self.buffer.tell() - len(unread) - len(self._decoder.held)

    def seek(self, position: int, whence: int = 0) -> int:
        self._check_open()
        _check_whence(whence)
        if whence != SEEK_SET and position != 0:
            raise UnsupportedOperation(
                f"can't do nonzero {'cur' if whence == SEEK_CUR else 'end'}-relative seeks"
            )
        if position < 0:
            raise ValueError(f"negative seek position {position}")
        if whence == SEEK_CUR:
            position, whence = self.tell(), SEEK_SET
        self._ahead, self._carried = None, ""
        if self._decoder and (position or whence):
            self._decoder.held = b""
        elif whence == SEEK_SET:
            self._decoder = None
        return self.buffer.seek(position, whence)

    def truncate(self, size: int | None = None) -> int:
        position = self.seek(0, SEEK_CUR)
        return self.buffer.truncate(position if size is None else size)
