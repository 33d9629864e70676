"""`open`, over the governed file primitives.

A small file is read whole when it is opened, and a large one a piece at a time. What is written waits here,
and goes out when the file is flushed or closed, before any other effect, at the end of the run, and when
there is more of it than a small file holds.
"""

from io import SEEK_SET, BufferedIOBase, TextIOWrapper, UnsupportedOperation, _as_bytes, _check_whence

import _host
from _tape import Tape

__all__ = ["open"]

# The files that hold writes, oldest first.
_unflushed = []
# Those that are being flushed.
_sending = []


def _flush_all() -> None:
    """Flush every file, even if one is refused; then raise the first failure."""
    global _unflushed
    files, _unflushed = _unflushed, []
    _sending.append(files)
    _host.set_unflushed(False)
    failure = None
    for file in files:
        try:
            file._send()
        except OSError as error:
            if failure is None:
                failure = error
    _sent()
    if failure is not None:
        raise failure


def _sent() -> None:
    _sending.clear()


def _recover() -> None:
    """Close the files whose writes a run did not get to send, so that no later run sends half of them."""
    global _unflushed
    batches, _unflushed = [_unflushed, *_sending], []
    _sending.clear()
    _host.set_unflushed(False)
    for files in batches:
        for file in files:
            file.closed, file._waiting, file._tape, file._tail = True, False, None, []


def _requests(path: str) -> tuple:
    """Functions that replace the file at `path`, extend it, and read a piece of it.

    What decides a branch labels all that leaves its frame. These frames have no branch, so the
    path keeps the labels that it was opened with, and gains none from what is written.
    """
    return (
        lambda content: write_file(path, content),
        lambda content: append_file(path, content),
        lambda start: read_bytes(path, _start=_host.unlabelled(start)),
    )


# The path behind each number that `mkstemp` has given out. No other file has a descriptor that does anything.
_descriptors = {}
_FIRST_DESCRIPTOR = 4


def new_descriptor(path: str) -> int:
    number = max(_descriptors, default=_FIRST_DESCRIPTOR - 1) + 1
    _descriptors[number] = path
    return number


def path_behind(descriptor: int, close: bool) -> str:
    if descriptor not in _descriptors:
        raise OSError(9, "Bad file descriptor")
    return _descriptors.pop(descriptor) if close else _descriptors[descriptor]


def fspath(path: object) -> str:
    if isinstance(path, str):
        return path
    if hasattr(path, "__fspath__"):
        return path.__fspath__()
    if isinstance(path, bytes):
        return path.decode()
    raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")


def _too_large_to_change() -> OSError:
    return UnsupportedOperation(
        "a file this large can only be added to: write a new one, and os.replace() it"
    )


class _File(BufferedIOBase):
    """The tape holds the file's end, or all of a small one. Its position is negative in the part before."""

    def __init__(self, path: str, kind: str, updating: bool) -> None:
        self.name = path
        self._write_whole, self._write_more, self._read_piece = _requests(path)
        self._most = _host.largest_small_file()
        self._piece, self._piece_start = b"", 0
        self.mode = ("r" if kind == "w" and updating else kind) + ("b+" if updating else "b")
        self._reads = kind == "r" or updating
        self._writes = kind != "r" or updating
        self._appends = kind == "a"
        # What the next flush appends, unless `_replace` says that it must write the whole file.
        self._tail = []
        self._packed = 0
        self._replace = kind in "wx"
        self._waiting = False
        size = _host.open_write(path, "a" if kind == "r" else kind) if self._writes else 0
        known = kind == "r" or (self._appends and updating and size)
        content = read_bytes(path, _unless_large=True) if known else b""
        if isinstance(content, dict):
            content, size, known = b"", content["size"], False
        # The bytes on disk that precede the tape: appending needs no right to read them.
        self._skipped = 0 if known else size
        self._tape = Tape(content, b"\0")
        self._tape.seek(self._tape.size if self._appends else -self._skipped)
        if kind != "r" and not (self._appends and size):
            self._hold()

    def __repr__(self) -> str:
        return f"<_io.{type(self).__name__} name={self.name!r}>"

    def _hold(self) -> None:
        self._waiting = True
        _unflushed.append(self)
        _host.set_unflushed(True)

    def _send(self) -> None:
        tail = self._tail
        self._tail, self._packed = [], 0
        self._waiting = False
        content, most = self._tape.contents() if self._replace else b"".join(tail), self._most
        (self._write_whole if self._replace else self._write_more)(content[:most])
        self._replace = False
        for start in range(most, len(content), most):
            self._write_more(content[start : start + most])

    def _pack(self) -> None:
        """Many short writes take far more room than their bytes do."""
        self._tail[self._packed :] = [b"".join(self._tail[self._packed :])]
        self._packed += 1
        self._tape.pack()

    def _let_go(self) -> None:
        """Send what waits, and keep nothing."""
        self.flush()
        self._skipped += self._tape.size
        self._tape = Tape(b"", b"\0")

    def _read_before_tape(self, size: int | None, is_line: bool) -> bytes:
        tape, parts, left = self._tape, [], 1 << 62 if size is None or size < 0 else size
        while left and tape.position < 0:
            at = self._skipped + tape.position - self._piece_start
            if not 0 <= at < len(self._piece):
                self._fetch(at + self._piece_start)
                at = self._skipped + tape.position - self._piece_start
            end = at + min(left, -tape.position)
            line_end = self._piece.find(b"\n", at, end) + 1 if is_line else 0
            parts.append(part := self._piece[at : line_end or end])
            tape.position += len(part)
            left = 0 if line_end or not part else left - len(part)
        if left:
            parts.append(tape.read_line(b"\n", left) if is_line else tape.read(left))
        return b"".join(parts)

    def _fetch(self, position: int) -> None:
        """A reader that is going backwards gets what comes before `position` too."""
        back = min(position, self._most // 8, 1 << 22) // 2 if position < self._piece_start else 0
        self._piece = b""
        self._piece, self._piece_start = self._read_piece(position - back), position - back

    def _check(self, able: bool, action: str) -> None:
        if self.closed:
            raise ValueError(f"{action} of closed file")
        if not able:
            raise UnsupportedOperation(action)

    def readable(self) -> bool:
        return self._reads

    def writable(self) -> bool:
        return self._writes

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        """A number that serves only for `os.fsync`."""
        return _FIRST_DESCRIPTOR - 1

    def flush(self) -> None:
        self._check(True, "flush")
        if self._waiting:
            _flush_all()

    def close(self) -> None:
        if not self.closed:
            try:
                self.flush()
            finally:
                self.closed = True
                self._tape, self._piece = None, b""

    def read(self, size: int | None = -1) -> bytes:
        self._check(self._reads, "read")
        return self._read_before_tape(size, False) if self._tape.position < 0 else self._tape.read(size)

    def read1(self, size: int | None = -1) -> bytes:
        return self.read(size)

    def readline(self, size: int | None = -1) -> bytes:
        self._check(self._reads, "readline")
        tape = self._tape
        return self._read_before_tape(size, True) if tape.position < 0 else tape.read_line(b"\n", size)

    def write(self, data: bytes) -> int:
        if self.closed:
            raise ValueError("write to closed file")
        if not self._writes:
            raise UnsupportedOperation("write")
        if not isinstance(data, bytes):
            data = _as_bytes(data)
        if not data:
            return 0
        tape = self._tape
        if tape.position != tape.size:
            if self._appends:
                tape.seek(tape.size)
            elif self._skipped:
                raise _too_large_to_change()
            else:
                self._replace = True
        if tape.position == tape.size > 0 and tape.size + len(data) > self._most:
            self._let_go()
        self._tape.write(data)
        self._tail.append(data)
        if len(self._tail) - self._packed > 1000:
            self._pack()
        if not self._waiting:
            self._hold()
        return len(data)

    def tell(self) -> int:
        self._check_open()
        return self._skipped + self._tape.position

    def seek(self, position: int, whence: int = SEEK_SET) -> int:
        self._check(True, "seek")
        _check_whence(whence)
        position += (0, self.tell(), self._skipped + self._tape.size)[whence]
        if position < 0:
            raise OSError(22, "Invalid argument")
        self._tape.seek(position - self._skipped)
        return position

    def truncate(self, size: int | None = None) -> int:
        self._check(self._writes, "truncate")
        position = self.tell()
        if size is None:
            size = position
        if size < 0:
            raise OSError(22, "Invalid argument")
        if self._skipped + self._tape.size == size > self._most:
            return size
        if self._skipped:
            if size > self._most:
                raise _too_large_to_change()
            content = read_bytes(self.name, _unless_large=True) if size else b""
            self.seek(0)
            self._tape = Tape(
                self._read_before_tape(size, False) if isinstance(content, dict) else content, b"\0"
            )
            self._piece = b""
            self._tape.seek(position)
            self._skipped = 0
        self._tape.resize(size)
        self._replace = True
        if not self._waiting:
            self._hold()
        return size


class BufferedReader(_File):
    pass


class BufferedWriter(_File):
    pass


class BufferedRandom(_File):
    pass


def _kind_of(mode: str) -> str:
    if not isinstance(mode, str):
        raise TypeError(f"open() argument 'mode' must be str, not {type(mode).__name__}")
    if mode.strip("rwxabt+") or len(set(mode)) != len(mode):
        raise ValueError(f"invalid mode: {mode!r}")
    if "b" in mode and "t" in mode:
        raise ValueError("can't have text and binary mode at once")
    kind = mode.strip("bt+")
    if len(kind) > 1:
        raise ValueError("must have exactly one of create/read/write/append mode")
    if not kind:
        raise ValueError("Must have exactly one of create/read/write/append mode and at most one plus")
    return kind


def open(
    file: object,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> BufferedIOBase | TextIOWrapper:
    path = path_behind(file, True) if type(file) is int else fspath(file)
    kind = _kind_of(mode)
    binary = "b" in mode
    if binary:
        for name, value in (("an encoding", encoding), ("an errors", errors), ("a newline", newline)):
            if value is not None:
                raise ValueError(f"binary mode doesn't take {name} argument")
    elif buffering == 0:
        raise ValueError("can't have unbuffered text I/O")
    if not path:
        raise FileNotFoundError(2, "No such file or directory", path)
    # The text layer comes first, so that a bad encoding is refused before the file is truncated.
    text = None if binary else TextIOWrapper(None, encoding, errors, newline, buffering == 1)
    updating = "+" in mode
    try:
        stream = (BufferedRandom if updating else BufferedReader if kind == "r" else BufferedWriter)(
            path, kind, updating
        )
    except OSError as error:
        from os.path import _respell

        _respell(error, path)
        raise
    if binary:
        return stream
    text.buffer = stream
    text.mode = mode
    return text
