"""`open`, over the governed file primitives.

A file is read whole when it is opened. What is written waits here, and goes out when the file is
flushed or closed, before any other effect, and at the end of the run.
"""

from io import SEEK_SET, BufferedIOBase, TextIOWrapper, UnsupportedOperation, _as_bytes, _check_whence, _Tape

import _host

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


def _writers(path: str) -> tuple:
    """Functions that replace and extend the file at `path`.

    What decides a branch labels all that leaves its frame. These frames have no branch, so the
    path keeps the labels that it was opened with, and gains none from what is written.
    """
    return lambda content: write_file(path, content), lambda content: append_file(path, content)


def fspath(path: object) -> str:
    if isinstance(path, str):
        return path
    if hasattr(path, "__fspath__"):
        return path.__fspath__()
    if isinstance(path, bytes):
        return path.decode()
    raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")


class _File(BufferedIOBase):
    def __init__(self, path: str, kind: str, updating: bool) -> None:
        self.name = path
        self._write_whole, self._write_more = _writers(path)
        self.mode = ("r" if kind == "w" and updating else kind) + ("b+" if updating else "b")
        self._reads = kind == "r" or updating
        self._writes = kind != "r" or updating
        self._appends = kind == "a"
        # What the next flush appends, unless `_replace` says that it must write the whole file.
        self._tail = []
        self._replace = kind in "wx"
        self._waiting = False
        # The bytes on disk that precede the tape: appending needs no right to read them.
        self._skipped = 0
        size = _host.open_write(path, "a" if kind == "r" else kind) if self._writes else 0
        known = kind == "r" or (self._appends and updating and size)
        self._tape = _Tape(read_bytes(path) if known else b"", b"\0")
        if self._appends:
            self._skipped = 0 if known else size
            self._tape.seek(self._tape.size)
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
        self._tail = []
        self._waiting = False
        if self._replace:
            self._write_whole(self._tape.contents())
            self._replace = False
        else:
            self._write_more(b"".join(tail))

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
                self._tape = None

    def read(self, size: int | None = -1) -> bytes:
        self._check(self._reads, "read")
        return self._tape.read(size)

    def read1(self, size: int | None = -1) -> bytes:
        return self.read(size)

    def readline(self, size: int | None = -1) -> bytes:
        self._check(self._reads, "readline")
        return self._tape.read_line(b"\n", size)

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
            else:
                self._replace = True
        tape.write(data)
        self._tail.append(data)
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
        if self._skipped:
            self._tape = _Tape(read_bytes(self.name) if size else b"", b"\0")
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
    path = fspath(file)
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
